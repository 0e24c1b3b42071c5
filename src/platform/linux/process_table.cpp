#include "mcpvisor/platform/process_table.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/file_scan.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/self.hpp"
#include "procfs.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

bool is_ours(pid_t pid) {
    struct stat status{};
    return stat(procfs::path(pid, "environ").c_str(), &status) == 0 && status.st_uid == geteuid();
}

Duration age_of(const ProcessInfo& process) {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    const std::chrono::milliseconds started(process.started * 1000 / sysconf(_SC_CLK_TCK));
    return std::max<Duration>(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec) - started,
                              0s);
}

void note_descriptors(pid_t pid, ListedProcess& process) {
    const auto folder = procfs::path(pid, "fd");
    for (const auto& number : io::list_folder(folder)) {
        const auto link = path::join(folder, number);
        auto target = io::link_target(link);
        struct stat status{};  // the link's own mode tells how the file is open
        if (target == "anon_inode:inotify") {
            const auto lines =
                io::read_file(procfs::path(pid, "fdinfo/" + number), 256 * mib).value_or("");
            ++process.inotify_instances;
            process.inotify_watches += std::ranges::count_if(
                split(lines, "\n"),
                [](std::string_view line) { return line.starts_with("inotify"); });
        } else if (target.starts_with("pipe:") && lstat(link.c_str(), &status) == 0 &&
                   (status.st_mode & S_IWUSR) != 0) {
            process.written.insert(target);
        }
        if (number == "0") {
            process.input = std::move(target);
        }
    }
}

bool is_program_replaced(pid_t pid) {
    return io::link_target(procfs::path(pid, "exe")).ends_with(" (deleted)");
}

ProgramAge compare_program(pid_t pid) {
    using enum ProgramAge;
    const auto program = procfs::path(pid, "exe");
    struct stat ours{};
    struct stat theirs{};
    if (stat(own_program, &ours) != 0 || stat(program.c_str(), &theirs) != 0) {
        return current;
    }
    if (is_program_replaced(pid)) {
        return replaced;
    }
    FileScan file_scan(nullptr);  // a mere copy, as an extension may bundle, is as good as ours
    return theirs.st_mtime < ours.st_mtime && file_scan.hash(program) != file_scan.hash(own_program)
               ? older
               : current;
}

}  // namespace mcpvisor::platform
