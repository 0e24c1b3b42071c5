#include "mcpvisor/platform/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/file_scan.hpp"
#include "mcpvisor/platform/self.hpp"
#include "procfs.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

constexpr std::uint64_t exiting_flag = 0x4;  // the kernel's PF_EXITING
constexpr std::string_view nul{"\0", 1};

template <typename Words>
void append_pids(std::vector<pid_t>& pids, const Words& words) {
    for (const auto& word : words) {
        const auto shown = parse_integer<pid_t>(word);
        if (const pid_t pid = shown ? procfs::own_pid(*shown) : 0; pid > 0) {
            pids.push_back(pid);
        }
    }
}

}  // namespace

void require_process_table() {
    if (access(procfs::path(getpid(), "stat").c_str(), R_OK) != 0) {
        throw Error("/proc doesn't show this process, so none can be supervised",
                    "mount it with mount -t proc proc /proc");
    }
}

std::optional<ProcessInfo> inspect_process(pid_t pid) {
    const auto stat = procfs::read(pid, "stat");
    const auto open = stat.find('(');
    const auto close = stat.rfind(')');  // the name between may hold anything
    if (close == std::string::npos) {
        return std::nullopt;
    }
    const auto fields = split(std::string_view(stat).substr(close + 1), " ");
    const auto field = [&](std::size_t number) {  // as proc(5) numbers them
        return number - 3 < fields.size()
                   ? parse_integer<std::uint64_t>(fields[number - 3]).value_or(0)
                   : 0;
    };
    static const Duration tick = Duration(1s) / sysconf(_SC_CLK_TCK);
    const auto ticks = static_cast<Duration::rep>(field(14) + field(15) + field(16) + field(17));
    const auto id = [&](std::size_t number, std::string_view key) {
        return procfs::is_foreign() ? procfs::own_id(pid, key) : static_cast<pid_t>(field(number));
    };
    // A process whose first thread has exited shows as a zombie while the others run on.
    const bool is_dead = fields.empty() || (contains("ZX", fields[0]) && field(20) <= 1);
    return ProcessInfo{.pid = pid,
                       .parent = procfs::own_pid(static_cast<pid_t>(field(4))),
                       .group = id(5, "NSpgid"),
                       .session = id(6, "NSsid"),
                       .started = field(22),
                       .resident_bytes = field(24) * getpagesize(),
                       .cpu = ticks * tick,
                       .is_dead = is_dead,
                       .is_exiting = is_dead || (field(9) & exiting_flag) != 0,
                       .is_stopped = !fields.empty() && fields[0] == "T",
                       .name = stat.substr(open + 1, close - open - 1)};
}

std::size_t proportional_size(const ProcessInfo& process) {
    const auto text = procfs::read(process.pid, "smaps_rollup");
    const auto words = split(text, " \n");
    const auto label = std::ranges::find(words, "Pss:");
    return words.end() - label > 1 ? parse_integer<std::size_t>(label[1]).value_or(0) * kib
                                   : process.resident_bytes;
}

bool is_traced(pid_t pid) {
    const auto status = procfs::read(pid, "status");
    return contains(status, "\nTracerPid:\t") && !contains(status, "\nTracerPid:\t0\n");
}

std::vector<pid_t> children_of(pid_t pid) {
    static const bool kernel_lists_them = access("/proc/thread-self/children", R_OK) == 0;
    std::vector<pid_t> children;
    if (kernel_lists_them) {
        for (const auto& thread : io::list_folder(procfs::path(pid, "task"))) {
            append_pids(children,
                        split(procfs::read(pid, fmt::format("task/{}/children", thread)), " "));
        }
        return children;
    }
    for (const pid_t other : all_processes()) {
        if (const auto process = inspect_process(other); process && process->parent == pid) {
            children.push_back(other);
        }
    }
    return children;
}

std::vector<pid_t> all_processes() {
    std::vector<pid_t> pids;
    append_pids(pids, io::list_folder("/proc"));
    return pids;
}

Strings arguments_of(pid_t pid) {
    const auto text = procfs::read(pid, "cmdline");
    const auto words = split(text, nul);
    return {words.begin(), words.end()};
}

std::string working_folder_of(pid_t pid) {
    return io::link_target(procfs::path(pid, "cwd"));
}

Environment environment_of(pid_t pid) {
    const auto text = procfs::read(pid, "environ");
    return parse_environment(split(text, nul));
}

std::uint64_t pipe_of(pid_t pid, int fd) {
    return procfs::inode_of(pid, std::to_string(fd), "pipe:");
}

std::string find_in_memory(pid_t pid, std::string_view prefix, std::size_t length,
                           const std::function<bool(std::string_view)>& is_wanted) {
    constexpr std::size_t step = 64 * kib;
    std::size_t steps_left = 256 * mib / step;
    const io::Fd memory(open(procfs::path(pid, "mem").c_str(), O_RDONLY | O_CLOEXEC));
    const auto maps = memory ? procfs::read(pid, "maps") : "";
    std::string buffer(step + length, '\0');  // pieces overlap, lest a match be cut
    for (const auto line : split(maps, "\n")) {
        // Its range, permissions, offset, device and inode. A heap is writable, and no file.
        const auto fields = split(line, " ");
        if (fields.size() < 5 || fields[1] != "rw-p" || fields[4] != "0") {
            continue;
        }
        const auto range = split(fields[0], "-");
        const auto end = parse_integer<std::size_t>(range.back(), 16).value_or(0);
        for (auto at = parse_integer<std::size_t>(range.front(), 16).value_or(end);
             at < end && steps_left > 0; at += step, --steps_left) {
            const auto count = pread(memory.get(), buffer.data(), std::min(buffer.size(), end - at),
                                     static_cast<off_t>(at));
            const std::string_view bytes(buffer.data(), std::max<ssize_t>(count, 0));
            for (auto found = bytes.find(prefix); found != std::string_view::npos;
                 found = bytes.find(prefix, found + 1)) {
                if (const auto text = bytes.substr(found, length); is_wanted(text)) {
                    return std::string(text);
                }
            }
        }
    }
    return "";
}

std::string pid_space() {
    return std::to_string(io::status_of("/proc/self/ns/pid").identity.number);
}

bool is_ours(pid_t pid) {
    return io::status_of(procfs::path(pid, "environ")).is_ours;
}

Duration age_of(const ProcessInfo& process) {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    const std::chrono::milliseconds started(process.started * 1000 / sysconf(_SC_CLK_TCK));
    return std::max<Duration>(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec) - started,
                              0s);
}

bool is_program_replaced(pid_t pid) {
    return io::link_target(procfs::path(pid, "exe")).ends_with(" (deleted)");
}

ProgramAge compare_program(pid_t pid) {
    using enum ProgramAge;
    const auto program = procfs::path(pid, "exe");
    const auto ours = io::status_of(own_program);
    const auto theirs = io::status_of(program);
    if (!ours || !theirs) {
        return current;
    }
    if (is_program_replaced(pid)) {
        return replaced;
    }
    FileScan file_scan(nullptr);  // a mere copy, as an extension may bundle, is as good as ours
    const bool is_earlier =
        theirs.modified < std::chrono::floor<std::chrono::seconds>(ours.modified);
    return is_earlier && file_scan.hash(program) != file_scan.hash(own_program) ? older : current;
}

std::string confinement_of(pid_t pid) {
    constexpr command::WordList inherited{
        "Umask:* Uid:* Gid:* Groups:* Cap* NoNewPrivs:* Seccomp* Cpus_allowed:*"};
    std::string text = procfs::read(pid, "cgroup") + procfs::read(pid, "attr/current") +
                       procfs::read(pid, "oom_score_adj") +
                       io::link_target(procfs::path(pid, "root"));
    const auto status = procfs::read(pid, "status");
    for (const auto line : split(status, "\n")) {
        text += inherited.has(line) ? line : "";
    }
    for (const auto& kind : io::list_folder(procfs::path(pid, "ns"))) {
        text += io::link_target(procfs::path(pid, "ns/" + kind));
    }
    return text;
}

}  // namespace mcpvisor::platform
