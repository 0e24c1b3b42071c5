#include "procfs.hpp"

#include <fmt/core.h>

#include <vector>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::platform::procfs {
namespace {

/// The numbers on the line "KEY: 1 2 3" of a file.
std::vector<pid_t> numbers_in(const std::string& file, std::string_view key) {
    const auto text = io::read_file(file, mib).value_or("");
    std::vector<pid_t> numbers;
    for (const auto line : split(text, "\n")) {
        if (const auto words = split(line, ": \t"); !words.empty() && words[0] == key) {
            for (std::size_t at = 1; at < words.size(); ++at) {
                numbers.push_back(parse_integer<pid_t>(words[at]).value_or(0));
            }
        }
    }
    return numbers;
}

/// How many namespaces ours lies beneath that of /proc.
std::size_t depth() {
    static const std::size_t levels = numbers_in("/proc/self/status", "NSpid").size();
    return levels == 0 ? 0 : levels - 1;
}

pid_t at_our_depth(const std::vector<pid_t>& numbers) {
    return depth() < numbers.size() ? numbers[depth()] : 0;
}

pid_t shown_pid(pid_t pid) {
    if (!is_foreign()) {
        return pid;
    }
    const io::Fd pidfd = watch_exit(pid);
    const auto shown = numbers_in(fmt::format("/proc/self/fdinfo/{}", pidfd.get()), "Pid");
    return shown.empty() ? 0 : shown.front();
}

}  // namespace

bool is_foreign() {
    return depth() > 0;
}

std::string path(pid_t pid, std::string_view file) {
    return fmt::format("/proc/{}/{}", shown_pid(pid), file);
}

std::string read(pid_t pid, std::string_view file) {
    return io::read_file(path(pid, file), 8 * mib).value_or("");
}

std::uint64_t inode_of(pid_t pid, std::string_view fd, std::string_view kind) {
    // By the link's text: to follow it could hang on a stranger's dead mount.
    const auto target = io::link_target(path(pid, fmt::format("fd/{}", fd)));
    const auto words = split(target, "[]");
    return words.size() == 2 && words[0] == kind
               ? parse_integer<std::uint64_t>(words[1]).value_or(0)
               : 0;
}

pid_t own_pid(pid_t shown) {
    if (!is_foreign()) {
        return shown;
    }
    // A process of a namespace beside ours has a number at our depth too.
    const pid_t pid = at_our_depth(numbers_in(fmt::format("/proc/{}/status", shown), "NSpid"));
    return shown_pid(pid) == shown ? pid : 0;
}

pid_t own_id(pid_t pid, std::string_view key) {
    return at_our_depth(numbers_in(path(pid, "status"), key));
}

}  // namespace mcpvisor::platform::procfs
