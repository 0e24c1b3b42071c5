#include "mcpvisor/telemetry/failures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "mcpvisor/base/last_words.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::telemetry {
namespace {

constexpr std::string_view failures_folder = "failures";
constexpr std::size_t most_failures = 100;
constexpr Duration time_failures_count = 24h;

/// Each file with its time, the newest first.
std::vector<std::pair<WallTime, std::string>> failure_files(const Strings& folders) {
    std::vector<std::pair<WallTime, std::string>> files;
    for (const auto& folder : folders) {
        for (const auto& name : io::list_folder(folder)) {
            auto file = path::join(folder, name);
            if (const auto status = io::link_status_of(file); status.kind == Disk::Kind::file) {
                files.emplace_back(status.modified, std::move(file));
            }
        }
    }
    std::ranges::sort(files, std::greater{});
    return files;
}

/// Also if the clock has since been put back by that much.
bool has_expired(WallTime time, WallTime now) {
    return time < now - time_failures_count || time > now + time_failures_count;
}

}  // namespace

std::string FailedStart::age(WallTime now) const {
    return format_duration(
        std::max<Duration>(std::chrono::floor<std::chrono::seconds>(now - time), 1s));
}

std::string FailedStart::occasion(WallTime now) const {
    return fmt::format("{} ago{}{}", age(now), client.empty() ? "" : ", for ", client);
}

std::string failure_path(const std::string& log_path) {
    return path::join(path::join(path::parent(path::parent(log_path)), failures_folder),
                      fmt::format("{}.json", path::stem(log_path)));
}

void store_failure(const std::string& path, FailedStart failed) {
    const std::string folder(path::parent(path));
    if (io::make_folders(folder)) {
        return;
    }
    secrets::Redactor redactor;
    const auto mask = [&](std::string& text) {
        redactor.learn_assignments(text);
        text = redactor.redact(text);
    };
    std::ranges::for_each(failed.output, mask);
    mask(failed.failure.cause);
    std::ignore = io::replace_private_file(path, json::write_bytes({{"id", failed.id},
                                                                    {"name", failed.name},
                                                                    {"workspace", failed.workspace},
                                                                    {"client", failed.client},
                                                                    {"reason", failed.reason},
                                                                    {"cause", failed.failure.cause},
                                                                    {"fix", failed.failure.fix},
                                                                    {"launch", failed.launch},
                                                                    {"output", failed.output}}));
    const WallTime now = std::chrono::system_clock::now();
    std::size_t count = 0;
    for (const auto& [time, file] : failure_files({folder})) {
        if (++count > most_failures || has_expired(time, now)) {
            io::remove_file(file);
        }
    }
}

std::vector<FailedStart> read_failures(const Environment& environment) {
    Strings folders;
    try {
        for (const auto& folder : io::state_folders_in_use(environment)) {
            folders.push_back(path::join(folder, failures_folder));
        }
    } catch (const Error&) {
        return {};  // with no home, none was stored
    }
    const WallTime now = std::chrono::system_clock::now();
    std::vector<FailedStart> failures;
    for (const auto& [time, file] : failure_files(folders)) {
        if (!file.ends_with(".json") || has_expired(time, now) ||
            failures.size() == most_failures) {
            continue;
        }
        const auto text = io::read_file(file, 64 * kib).value_or("");
        const auto field = [&](std::string_view key) {
            return json::unquote(json::member(text, key));
        };
        FailedStart failed{field("id"),
                           field("name"),
                           field("workspace"),
                           field("client"),
                           time,
                           field("reason"),
                           {field("cause"), field("fix")}};
        failed.launch = field("launch");
        failed.file = file;
        for (const auto line : json::elements(json::member(text, "output"))) {
            failed.output.push_back(json::unquote(line));
        }
        if (!failed.name.empty() && !failed.failure.cause.empty()) {
            failures.push_back(std::move(failed));
        }
    }
    return failures;
}

std::vector<FailureGroup> group_failures(const std::vector<FailedStart>& newest_first) {
    Strings keys;
    std::vector<FailureGroup> groups;
    for (const auto& failed : newest_first) {
        // An exit status alone is no cause, and times and pids differ in each.
        auto cause = failed.failure.cause + LastWords(join(failed.output, "\n")).why();
        std::erase_if(cause, [](char letter) { return letter >= '0' && letter <= '9'; });
        const auto key = failed.name + "\n" + cause;
        if (!includes(keys, key)) {
            keys.push_back(key);
            groups.push_back({failed, {}});
        }
        auto& workspaces = groups[std::ranges::find(keys, key) - keys.begin()].workspaces;
        if (!includes(workspaces, failed.workspace)) {
            workspaces.push_back(failed.workspace);
        }
    }
    return groups;
}

}  // namespace mcpvisor::telemetry
