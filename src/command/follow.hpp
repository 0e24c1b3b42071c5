#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/command/tool.hpp"

// A command is followed inwards. A launcher (`env`, `uv run`, `npx`) yields another command,
// an interpreter yields a script, and a program that is neither is itself the target. Whatever
// the table in tools.cpp doesn't explain ends the search with nothing. No script is read: what one
// runs is seen once it is running.
namespace mcpvisor::command {

using Follow = Target(const Command&, const Options&);

// launchers.cpp
Follow follow_script, follow_wrapped, follow_past_operand, follow_env, follow_shell, follow_conda,
    follow_container, follow_task, follow_go, follow_cargo, follow_java, follow_watcher,
    follow_nodemon;
// javascript.cpp
Follow follow_javascript, follow_runtime, follow_node_package, follow_package_script;
// python.cpp
Follow follow_python, follow_sdk, follow_project_run, follow_python_package, follow_uv;

/// The last command of a shell's line, as far as that can be told without expanding anything.
Target follow_shell_line(const Command& command, std::string_view line, Words arguments = {});
/// What looks like a command among the arguments of a program that we know too little of.
std::vector<Target> guess_wrapped(const Command& command);

/// The folder of the package with that name or path, in the workspace around `folder`; or empty.
std::string find_member(const std::string& folder, std::string_view name,
                        const ProjectFiles& files);

/// The target for a script that is known to be at `file`.
Target script_at(const std::string& file, const Language* fallback, const ProjectFiles& files);
/// The target for a script that a command names, which may be yet to be built.
Target script_named(std::string_view word, const Command& command, Words arguments = {});
/// The target for a console script, if the Python project in that folder declares it.
Target console_script(std::string_view name, const std::string& project, const ProjectFiles& files);
/// The same for the `stub` that an editable install has put in a Python environment.
Target behind_stub(const std::string& stub, const Command& command);
/// The file that `place` stands for as a JavaScript module; `place` itself if none exists.
std::string resolve_module(const std::string& place, const ProjectFiles& files);

}  // namespace mcpvisor::command
