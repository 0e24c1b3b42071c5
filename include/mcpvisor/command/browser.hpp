#pragma once

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::command {

/// Whether a process of these names and arguments is a web browser as a person runs it: with no
/// flag of automation, and no profile of its own. It then holds that person's other tabs.
bool is_users_browser(const Strings& names, const Strings& arguments);

/// Whether it is the crash reporter that a browser detaches as it starts.
bool is_crash_reporter(const Strings& names);

}  // namespace mcpvisor::command
