#include "mcpvisor/telemetry/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::telemetry {
namespace {

constexpr std::size_t ring_size = 64 * kib;
constexpr std::size_t file_size = 2 * mib;
constexpr std::chrono::days time_kept{30};

Strings last_of(std::string_view text, std::size_t count) {
    const auto lines = split(text, "\n");
    return {lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size())), lines.end()};
}

void remove_old_logs(const std::string& folder) {
    const WallTime oldest_kept = std::chrono::system_clock::now() - time_kept;
    for (const auto& name : io::list_folder(folder)) {
        const auto file = path::join(folder, name);
        const bool is_log =
            name.ends_with(".log") || name.ends_with(".log.1") || name.ends_with(".log.history");
        const auto status = is_log ? io::link_status_of(file) : io::FileStatus{};
        if (status && status.modified < oldest_kept) {
            io::remove_file(file);
        }
    }
}

}  // namespace

std::string format_time(WallTime time) {
    using namespace std::chrono;
    const auto day = floor<days>(time);
    const year_month_day date(day);
    const hh_mm_ss clock(floor<milliseconds>(time - day));
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int{date.year()},
                       unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count(),
                       clock.subseconds().count());
}

std::string log_path(const std::string& state_folder, std::string_view name,
                     std::string_view workspace) {
    std::string safe_name(name.substr(0, 48));
    std::ranges::replace_if(
        safe_name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; },
        '_');
    const auto whose = static_cast<std::uint32_t>(digest_of(workspace, digest_of(name)));
    return path::join(path::join(state_folder, "logs"),
                      fmt::format("{}-{:08x}.log", safe_name, whose));
}

Strings read_log(const std::string& path, std::size_t count) {
    const auto read = [](const std::string& file) {
        return io::read_file(file, 4 * file_size).value_or("");
    };
    auto lines = last_of(read(path), count);
    if (lines.size() < count) {
        const auto older = last_of(read(path + ".1"), count - lines.size());
        lines.insert(lines.begin(), older.begin(), older.end());
    }
    return lines;
}

Log::Log(io::Loop& loop, std::string path, std::function<void(std::string)> on_trouble)
    : path_(std::move(path)),
      on_trouble_(std::move(on_trouble)),
      flush_(loop, [this] { flush(); }) {}

Log::~Log() {
    if (!unwritten_.empty()) {
        std::ignore = write_file();
    }
}

std::string_view Log::append(std::string_view source, std::string_view text) {
    const auto line =
        fmt::format("{} {} {}\n", format_time(std::chrono::system_clock::now()), source, text);
    while (!ring_.empty() && ring_.size() + line.size() > ring_size) {
        ring_.consume(ring_.view().find('\n') + 1);
    }
    ring_.append(line);
    if (!path_.empty()) {
        unwritten_.append(line);
        flush_.schedule();
    }
    return ring_.view().substr(ring_.size() - line.size(), line.size() - 1);
}

Strings Log::last_lines(std::size_t count) {
    auto lines = last_of(ring_.view(), count);
    flush();
    if (lines.size() < count && !path_.empty() && !has_failed_) {
        auto stored = read_log(path_, count);
        return stored.size() > lines.size() ? stored : lines;
    }
    return lines;
}

void Log::flush() {
    const auto error = unwritten_.empty() ? std::error_code() : write_file();
    unwritten_.clear();
    if (error && !std::exchange(has_failed_, true) && !io::is_uninstalled()) {
        on_trouble_(
            fmt::format("can't write the log {}: {}; fix that, or set XDG_STATE_HOME to a "
                        "folder of your own",
                        path_, error.message()));
    }
}

std::error_code Log::write_file() {
    // It is opened for each batch, so that a rotation by another supervisor needs no care.
    if (const auto status = io::status_of(path_); !status) {
        const std::string folder(path::parent(path_));
        if (const auto error = io::make_folders(folder)) {
            return error;
        }
        remove_old_logs(folder);
    } else if (status.size >= file_size) {
        std::ignore = io::rename_file(path_, path_ + ".1");
    }
    return io::append_to_private_file(path_, unwritten_.view());
}

}  // namespace mcpvisor::telemetry
