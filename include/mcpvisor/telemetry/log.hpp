#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::telemetry {

/// "2026-01-31T09:30:00.123Z"
std::string format_time(WallTime time);

/// Where a server's log lives. The name itself is never trusted as a file name.
std::string log_path(const std::string& state_folder, std::string_view name,
                     std::string_view workspace);

/// The last `count` lines of a log and its older parts.
Strings read_log(const std::string& path, std::size_t count);

/// One server's log: its latest lines in memory, and more of them in a rotated file that other
/// supervisors may be writing too. Trouble with the file is told once, and loses only the file.
class Log : Pinned {
public:
    /// An empty `path` means no file.
    Log(io::Loop& loop, std::string path, std::function<void(std::string)> on_trouble);
    ~Log();

    /// For one that began with no file. Its later lines go there.
    void use_file(std::string path) { path_ = std::move(path); }
    /// Returns the line as it was logged, valid until the next.
    std::string_view append(std::string_view source, std::string_view text);
    Strings last_lines(std::size_t count);

private:
    void flush();
    std::error_code write_file();

    std::string path_;
    std::function<void(std::string)> on_trouble_;
    Buffer ring_;
    Buffer unwritten_;
    io::Task flush_;
    bool has_failed_ = false;
};

}  // namespace mcpvisor::telemetry
