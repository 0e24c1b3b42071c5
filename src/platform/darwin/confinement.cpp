#include <fmt/core.h>
#include <libproc.h>

#include "mailbox.hpp"

namespace mcpvisor::platform {

/// No public call shows another process's sandbox.
std::string confinement_of(pid_t pid) {
    proc_bsdshortinfo info{};
    proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info);
    return fmt::format("{} {}", info.pbsi_uid, info.pbsi_gid);
}

}  // namespace mcpvisor::platform
