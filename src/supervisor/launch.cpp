#include "mcpvisor/supervisor/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

platform::Command command_for(const config::Definition& definition) {
    const Disk& disk = io::real_disk();
    const auto& command = definition.command;
    auto environment = definition.environment();
    if (disk.kind(definition.cwd) != Disk::Kind::folder) {
        throw Error(fmt::format("its folder {} doesn't exist", definition.cwd),
                    "make it, or change cwd");
    }
    const auto program = find_program(disk, command, definition.cwd, environment);
    const auto* hint =
        contains(command, " ") ? "pass the program and its arguments separately" : nullptr;
    if (!program) {
        throw Error(
            fmt::format("{}: command not found in PATH={}", command, search_path(environment)),
            hint ? hint : "install it, give its full path, or add its folder to PATH",
            ExitStatus::not_found);
    }
    if (disk.kind(*program) == Disk::Kind::missing) {
        throw Error(*program + ": no such file", hint ? hint : "build it, or check the path",
                    ExitStatus::not_found);
    }
    if (disk.kind(*program) != Disk::Kind::file) {
        throw Error(*program + " is not a file", "name the program to run",
                    ExitStatus::cannot_execute);
    }
    if (!disk.is_executable(*program)) {
        throw Error(*program + " is not executable",
                    "run chmod +x on it, or put its interpreter first", ExitStatus::cannot_execute);
    }
    Strings argv = definition.args;
    argv.insert(argv.begin(), command);
    return {path::has_folder(command) ? command : *program, std::move(argv), definition.cwd,
            std::move(environment)};
}

platform::Command command_for(const command::Command& command) {
    const auto& words = command.words;
    return command_for({.name = {},
                        .command = words.front(),
                        .args = {words.begin() + 1, words.end()},
                        .cwd = command.cwd,
                        .env = command.environment});
}

platform::KillPolicy kill_policy_for(const config::Definition& definition) {
    return {.group_only = definition.settings.kill == config::KillMode::group,
            .spare = definition.settings.spare};
}

std::unique_ptr<io::Upstream> Launcher::launch(io::Scope scope,
                                               std::optional<platform::Command> shortcut,
                                               io::Upstream::Observer& observer) {
    if (remote_ != nullptr) {
        return remote_->connect(scope, observer);
    }
    watcher_.prepare_launch();
    return trees_.launch(
        scope,
        shortcut ? platform::TreePlan{std::move(*shortcut), kill_policy_for(definition_)} : plan(),
        observer);
}

/// Only at a launch, as it reads files that a sleeper has no use for.
platform::TreePlan Launcher::plan() const {
    platform::TreePlan plan{command_for(definition_), kill_policy_for(definition_)};
    if (!definition_.settings.keep_launcher) {
        plan.hand_over = command::plan_hand_over(config::command_of(definition_, io::real_disk()));
    }
    return plan;
}

Error Launcher::explain(std::error_code error) const {
    using enum std::errc;
    const auto& command = definition_.command;
    if (error == no_such_file_or_directory) {
        return {command + ": its interpreter doesn't exist",
                "check its #! line, and that it doesn't end in a carriage return",
                ExitStatus::not_found};
    }
    constexpr std::array passing{resource_unavailable_try_again, not_enough_memory,
                                 too_many_files_open, too_many_files_open_in_system,
                                 text_file_busy};
    const bool may_pass =
        std::ranges::any_of(passing, [&](std::errc kind) { return error == kind; });
    return {
        fmt::format("{}: {}", command, error.message()),
        error == executable_format_error ? "give it a #! line, or put its interpreter first" : "",
        may_pass ? ExitStatus::failed : ExitStatus::cannot_execute};
}

bool Launcher::may_an_edit_fix_command() const {
    const auto& settings = definition_.settings;
    if (!path::has_folder(definition_.command)) {
        return false;
    }
    const watch::Selection* const named = settings.watch ? watcher_.selection() : nullptr;
    const auto program = path::resolve(definition_.cwd, definition_.command);
    const bool is_built_or_watched =
        named != nullptr && (!settings.build.empty() || named->covers(program));
    return settings.dev || is_built_or_watched;
}

bool Launcher::gives_up_on(const Error& error) const {
    const bool is_command_at_fault =
        error.status() == ExitStatus::not_found || error.status() == ExitStatus::cannot_execute;
    const bool is_hopeless = is_command_at_fault && !has_run_ && !may_an_edit_fix_command();
    return is_hopeless && on_unrunnable && on_unrunnable(error);
}

}  // namespace mcpvisor::supervisor
