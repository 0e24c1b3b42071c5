#include "mcpvisor/platform/process.hpp"

#include <fmt/core.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/proc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <sys/syslimits.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>

#include "mcpvisor/base/error.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

/// Unlike proc_pidinfo, this shows other users' processes too.
std::optional<kinfo_proc> kernel_record_of(pid_t pid) {
    std::array name{CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
    kinfo_proc record{};
    std::size_t size = sizeof record;
    // For a pid that isn't in use it succeeds, and gives nothing.
    const bool is_found = pid > 0 &&
                          sysctl(name.data(), name.size(), &record, &size, nullptr, 0) == 0 &&
                          size == sizeof record;
    return is_found ? std::optional(record) : std::nullopt;
}

/// All zero if it is hidden.
rusage_info_v1 usage_of(pid_t pid) {
    rusage_info_v1 usage{};
    proc_pid_rusage(pid, RUSAGE_INFO_V1, reinterpret_cast<rusage_info_t*>(&usage));
    return usage;
}

Duration cpu_time_in(const rusage_info_v1& usage) {
    mach_timebase_info_data_t tick{};
    mach_timebase_info(&tick);
    const auto ticks = usage.ri_user_time + usage.ri_system_time + usage.ri_child_user_time +
                       usage.ri_child_system_time;
    return std::chrono::nanoseconds(ticks * tick.numer / tick.denom);
}

/// The functions give a count of pids, and fill the buffer without a word if it is too small.
template <typename List>
std::vector<pid_t> list_pids(List list) {
    constexpr std::size_t slack = 256;
    std::vector<pid_t> pids(std::max(list(nullptr, 0), 0) + slack);
    pids.resize(std::max(list(pids.data(), static_cast<int>(pids.size() * sizeof(pid_t))), 0));
    std::erase(pids, 0);  // the kernel
    return pids;
}

struct Launch {
    Strings arguments;
    Environment environment;  ///< the kernel leaves out that of a restricted program
};

/// KERN_PROCARGS2 gives argc, the program's path, padding, and then strings that each end in a NUL.
Launch launch_of(pid_t pid) {
    std::array name{CTL_KERN, KERN_PROCARGS2, pid};
    std::string bytes(ARG_MAX, '\0');
    std::size_t size = bytes.size();
    int count = 0;
    if (sysctl(name.data(), name.size(), bytes.data(), &size, nullptr, 0) != 0 ||
        size < sizeof count) {
        return {};
    }
    std::memcpy(&count, bytes.data(), sizeof count);
    auto rest = std::string_view(bytes).substr(sizeof count, size - sizeof count);
    const auto next = [&] {
        const auto word = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        return word;
    };
    const auto skip_padding = [&] {
        rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    };
    next();
    skip_padding();
    Strings arguments;
    for (; count > 0 && !rest.empty(); --count) {
        arguments.emplace_back(next());
    }
    skip_padding();  // as a process leaves when it sets its title
    std::vector<std::string_view> variables;
    // The kernel's own strings come last, and pfz is the first of them.
    for (auto word = next(); !word.empty() && !word.starts_with("pfz="); word = next()) {
        variables.push_back(word);
    }
    return {std::move(arguments), parse_environment(variables)};
}

}  // namespace

void require_process_table() {
    if (!kernel_record_of(getpid())) {
        throw Error("a sandbox hides the process table, so no process can be supervised");
    }
}

std::optional<ProcessInfo> inspect_process(pid_t pid) {
    const auto record = kernel_record_of(pid);
    if (!record) {
        return std::nullopt;
    }
    const extern_proc& process = record->kp_proc;
    const bool is_dead = process.p_stat == SZOMB;
    const auto usage = usage_of(pid);
    return ProcessInfo{
        .pid = pid,
        .parent = record->kp_eproc.e_ppid,
        .group = record->kp_eproc.e_pgid,
        .session = std::max(getsid(pid), 0),
        .started = (static_cast<std::uint64_t>(process.p_starttime.tv_sec) * 1'000'000) +
                   process.p_starttime.tv_usec,
        .resident_bytes = usage.ri_resident_size,
        .cpu = cpu_time_in(usage),
        .is_dead = is_dead,
        .is_exiting = is_dead || (process.p_flag & P_WEXIT) != 0,
        .is_stopped = process.p_stat == SSTOP,
        .name = process.p_comm};
}

/// There is no PSS. The footprint leaves out clean shared pages, so its sums are fair too.
std::size_t proportional_size(const ProcessInfo& process) {
    const auto footprint = usage_of(process.pid).ri_phys_footprint;
    return footprint == 0 ? process.resident_bytes : footprint;
}

bool is_traced(pid_t pid) {
    const auto record = kernel_record_of(pid);
    return record && (record->kp_proc.p_flag & P_TRACED) != 0;
}

std::vector<pid_t> children_of(pid_t pid) {
    return list_pids([&](void* buffer, int size) { return proc_listchildpids(pid, buffer, size); });
}

std::vector<pid_t> all_processes() {
    return list_pids(proc_listallpids);
}

Strings arguments_of(pid_t pid) {
    return launch_of(pid).arguments;
}

Environment environment_of(pid_t pid) {
    return launch_of(pid).environment;
}

std::string working_folder_of(pid_t pid) {
    proc_vnodepathinfo paths{};
    proc_pidinfo(pid, PROC_PIDVNODEPATHINFO, 0, &paths, sizeof paths);
    return paths.pvi_cdir.vip_path;
}

std::uint64_t pipe_of(pid_t pid, int fd) {
    pipe_fdinfo pipe{};
    proc_pidfdinfo(pid, fd, PROC_PIDFDPIPEINFO, &pipe, sizeof pipe);
    return pipe.pipeinfo.pipe_handle;
}

// That takes a debugger's entitlement.
std::string find_in_memory(pid_t /*pid*/, std::string_view /*prefix*/, std::size_t /*length*/,
                           const std::function<bool(std::string_view)>& /*is_wanted*/) {
    return "";
}

std::string pid_space() {
    return "0";
}

Duration age_of(const ProcessInfo& process) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::max<Duration>(now - std::chrono::microseconds(process.started), 0s);
}

bool is_ours(pid_t pid) {
    proc_bsdshortinfo info{};
    return proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info) > 0 &&
           info.pbsi_uid == geteuid();
}

/// A file that was put in its place is younger than the process.
bool is_program_replaced(pid_t pid) {
    std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
    const auto process = inspect_process(pid);
    struct stat file{};
    const bool is_there =
        proc_pidpath(pid, path.data(), path.size()) > 0 && stat(path.data(), &file) == 0;
    return process && (!is_there || static_cast<std::uint64_t>(file.st_birthtimespec.tv_sec) >
                                        process->started / 1'000'000);
}

/// An older build can't be told.
ProgramAge compare_program(pid_t pid) {
    return is_program_replaced(pid) ? ProgramAge::replaced : ProgramAge::current;
}

/// No public call shows another process's sandbox.
std::string confinement_of(pid_t pid) {
    proc_bsdshortinfo info{};
    proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info);
    return fmt::format("{} {}", info.pbsi_uid, info.pbsi_gid);
}

}  // namespace mcpvisor::platform
