#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "checks.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::doctor {
namespace {

std::string field_of(std::string_view row, std::string_view key) {
    return json::text_of(json::member(row, key));
}

/// Whether a client could have made `value` of `written`. Its variables are not ours to know.
bool could_become(std::string_view written, std::string_view value) {
    const auto first =
        written.starts_with('~')
            ? 0
            : std::min({written.find('$'), written.find("{env:"), written.find("{file:")});
    if (first == std::string_view::npos) {
        return written == value;
    }
    const auto tail = written.substr(written.rfind('}') + 1);
    const bool is_tail_plain = tail.size() < written.size() && !contains(tail, "$");
    return value.starts_with(written.substr(0, first)) && (!is_tail_plain || value.ends_with(tail));
}

bool was_launched_from(const config::Entry& entry, const platform::ListedProcess& process) {
    const auto has_it = [&](const auto& variable) {
        const auto& [name, written] = variable;
        const auto found = process.environment.find(name);
        // A client may put folders of its own before the entry's PATH, and leave out an empty
        // value.
        return found == process.environment.end()
                   ? could_become(written, "")
                   : could_become(written, found->second) ||
                         (name == "PATH" &&
                          (contains(written, "$") || found->second.ends_with(written)));
    };
    const auto& words = entry.written.words;
    return std::equal(words.begin() + 1, words.end(), process.argv.begin() + 1, process.argv.end(),
                      could_become) &&
           std::ranges::all_of(entry.written.env, has_it);
}

/// What `status` would call the server behind that prefix.
std::string name_behind(const config::Prefix& prefix, const config::Definition& definition,
                        const Disk& disk) {
    const auto name = prefix.arguments.last("--name");
    return name ? *name : config::infer_name(definition, disk);
}

/// Whether it is a `connect` for a command, whose server has that name.
bool connects_to(const std::string& name, const platform::ListedProcess& process,
                 const Disk& disk) {
    const auto prefix = config::read_prefix(process.argv);
    return prefix && process.argv[1] == "connect" &&
           name_behind(*prefix, definition_in(process, prefix->arguments.command.value()), disk) ==
               name;
}

/// The `run` behind a row, or the `connect`s that its clients have started for a command.
std::set<int> wrappers_of(std::string_view row, const Socket& socket,
                          const platform::ProcessTable& processes, const Disk& disk) {
    std::set<std::string> clients;
    for (const auto client : json::elements(json::member(row, "clients"))) {
        clients.insert(field_of(client, "pid"));
    }
    const auto name = field_of(row, "name");
    std::set<int> pids;
    for (const auto& [pid, process] : processes) {
        const bool is_rows = socket.is_daemons
                                 ? clients.contains(std::to_string(process.parent)) &&
                                       connects_to(name, process, disk)
                                 : pid == socket.pid && config::read_prefix(process.argv);
        if (is_rows && !is_run_by_hand(process)) {
            pids.insert(pid);
        }
    }
    return pids;
}

/// The adopted entries whose prefix gives that name, as a client here or there would find them.
std::vector<config::Entry> adopted_as(const std::string& name, const std::string& workspace,
                                      SourceFinder& finder, const Disk& disk) {
    const auto is_it = [&](const config::Entry& entry) {
        const auto prefix = config::read_prefix(entry.written.words);
        return prefix && !entry.wrapper.empty() && !entry.problem &&
               disk.real_path(entry.definition.cwd) == workspace &&
               name_behind(*prefix, entry.definition, disk) == name;
    };
    std::vector<config::Entry> found;
    for (const auto& folder : std::set{finder.own_folder(), workspace}) {
        std::ranges::copy_if(finder.seen_from(folder).entries, std::back_inserter(found), is_it);
    }
    return found;
}

Finding edited_entry(const config::Entry& entry, int pid, const platform::ListedProcess& process) {
    return {.kind = Kind::outdated,
            .weight = Weight::warning,
            .cause = fmt::format("mcpvisor {} (pid {}) was launched with other arguments or "
                                 "variables than its entry now has",
                                 process.argv[1], pid),
            .fix = "the client must restart it, since mcpvisor restart keeps the old ones",
            .server = entry.definition.name,
            .file = entry.file};
}

}  // namespace

Findings judge_edited_entries(const std::vector<Socket>& sockets,
                              const platform::ProcessTable& processes, SourceFinder& finder,
                              const Disk& disk) {
    std::map<int, Finding> by_pid;
    for (const Socket& socket : sockets) {
        for (const auto row : json::elements(json::member(socket.status, "servers"))) {
            const auto workspace = disk.real_path(field_of(row, "workspace"));
            for (const int pid : wrappers_of(row, socket, processes, disk)) {
                const auto& process = processes.at(pid);
                const auto entries = adopted_as(field_of(row, "name"), workspace, finder, disk);
                const auto fits = [&](const config::Entry& entry) {
                    return was_launched_from(entry, process);
                };
                if (process.cwd == workspace && !entries.empty() &&
                    std::ranges::none_of(entries, fits)) {
                    by_pid.emplace(pid, edited_entry(entries.back(), pid, process));
                }
            }
        }
    }
    Findings findings;
    for (auto& [pid, finding] : by_pid) {
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace mcpvisor::doctor
