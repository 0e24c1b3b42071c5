#pragma once

#include <vector>

#include "mcpvisor/base/text.hpp"

// What a running process is, as its names, arguments and environment tell.
namespace mcpvisor::command {

/// Whether a process of these names and arguments is a web browser, or the launcher of one.
bool is_browser(const Strings& names, const Strings& arguments);

/// A process for which `is_browser` holds.
struct Browser {
    int pid = 0;
    int parent = 0;
    Strings arguments{};
    Environment environment{};
};

/// The pids of those that are run as a person does: with no sign of automation, and no profile of
/// their own, be that on the browser or on its launcher. They then hold that person's other tabs.
std::vector<int> users_browsers(std::vector<Browser> found);

/// Whether it is the crash reporter that a browser detaches as it starts.
bool is_crash_reporter(const Strings& names);

/// Whether a running process has a debugger's agent in it, which can stop it without tracing it.
bool invites_debugger(const Strings& arguments, const Environment& environment);

}  // namespace mcpvisor::command
