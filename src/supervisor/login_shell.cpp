#include "mcpvisor/supervisor/login_shell.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"

namespace mcpvisor::supervisor {
namespace {

constexpr Duration shell_patience = 5s;

/// The program, or the interpreter that it asks `env` for, if `PATH` lacks that; or empty.
std::string missing_program(const config::Definition& definition) {
    const Disk& disk = io::real_disk();
    const auto environment = definition.environment();
    const auto program = find_program(disk, definition.command, definition.cwd, environment);
    if (!program) {
        return definition.command;
    }
    const auto name = command::interpreter_of(*program, {disk, {}});
    return name.empty() || find_program(disk, name, definition.cwd, environment) ? "" : name;
}

/// Empty if it doesn't say in time.
std::string ask_login_shell(const std::string& shell, const Environment& environment) {
    // Version managers are set up in a shell's interactive file, which may print anything.
    const auto captured = platform::run_and_capture(
        {shell,
         {shell, "-i", "-l", "-c", "echo; echo mcpvisor-path; printenv PATH"},
         std::string(variable(environment, "HOME")),
         environment},
        {.deadline = std::chrono::steady_clock::now() + shell_patience});
    const auto lines = split(captured.output, "\r\n");
    const auto mark = std::ranges::find(lines, "mcpvisor-path");
    return lines.end() - mark > 1 ? std::string(mark[1]) : "";
}

}  // namespace

std::string use_login_path(config::Definition& definition) {
    static std::map<std::pair<std::string, std::string>, std::string> known;  // by shell and home
    const std::string shell(variable(definition.inherited, "SHELL"));
    auto missing = path::is_absolute(shell) ? missing_program(definition) : "";
    if (missing.empty()) {
        return {};
    }
    const auto [place, is_new] =
        known.try_emplace({shell, std::string(variable(definition.inherited, "HOME"))});
    if (is_new) {
        place->second = ask_login_shell(shell, config::base_environment(definition.inherited, {}));
    }
    auto changed = definition;
    changed.env.erase("PATH");
    changed.inherited["PATH"] = place->second;
    if (!missing_program(changed).empty()) {
        return {};
    }
    definition = std::move(changed);
    return missing;
}

}  // namespace mcpvisor::supervisor
