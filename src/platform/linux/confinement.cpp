#include "mailbox.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/io/files.hpp"
#include "procfs.hpp"

namespace mcpvisor::platform {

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
