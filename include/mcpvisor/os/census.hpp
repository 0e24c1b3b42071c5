#pragma once

#include <sys/types.h>

#include "mcpvisor/doctor/system.hpp"

// The facts about this machine that `doctor` judges. Nothing here disturbs another process.
namespace mcpvisor::os {

doctor::Census take_census();
doctor::InotifyLimits inotify_limits();
doctor::Socket::Program compare_program(pid_t pid);

}  // namespace mcpvisor::os
