#include "mcpvisor/supervisor/launch.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::supervisor {

platform::Command command_for(const config::Definition& definition) {
    const Disk& disk = io::real_disk();
    const auto& command = definition.command;
    auto environment = definition.environment();
    if (disk.kind(definition.cwd) != Disk::Kind::folder) {
        throw Error(
            fmt::format("its folder {} doesn't exist; make it, or change cwd", definition.cwd));
    }
    const auto program = find_program(disk, command, definition.cwd, environment);
    const auto* hint =
        contains(command, " ") ? "pass the program and its arguments separately" : nullptr;
    if (!program) {
        throw Error(
            fmt::format("{}: command not found in PATH={}; {}", command, search_path(environment),
                        hint ? hint : "install it, give its full path, or add its folder to PATH"),
            ExitStatus::not_found);
    }
    if (disk.kind(*program) == Disk::Kind::missing) {
        throw Error(fmt::format("{}: no such file; {}", *program,
                                hint ? hint : "build it, or check the path"),
                    ExitStatus::not_found);
    }
    if (disk.kind(*program) != Disk::Kind::file) {
        throw Error(fmt::format("{} is not a file; name the program to run", *program),
                    ExitStatus::cannot_execute);
    }
    if (!disk.is_executable(*program)) {
        throw Error(
            fmt::format("{} is not executable; run chmod +x on it, or put its interpreter first",
                        *program),
            ExitStatus::cannot_execute);
    }
    Strings argv = definition.args;
    argv.insert(argv.begin(), command);
    return {contains(command, "/") ? command : *program, std::move(argv), definition.cwd,
            std::move(environment)};
}

std::optional<command::HandOver> hand_over_for(const config::Definition& definition) {
    return definition.settings.keep_launcher
               ? std::nullopt
               : command::plan_hand_over(config::command_of(definition, io::real_disk()));
}

platform::KillPolicy kill_policy_for(const config::Definition& definition) {
    return {.group_only = definition.settings.kill == config::KillMode::group,
            .spare = definition.settings.spare};
}

secrets::Redactor redactor_for(const config::Definition& definition) {
    secrets::Redactor redactor;
    redactor.learn_inherited(definition.inherited);
    // Under `run`, what a client's entry configures is inherited too.
    for (const auto& [name, value] : definition.inherited) {
        redactor.learn_keys_in(value.starts_with('/') ? "" : value);
    }
    for (const auto& [name, value] : definition.env) {
        redactor.learn_configured(name, value);
    }
    redactor.learn_arguments(definition.args);
    redactor.learn_arguments({definition.command, definition.settings.build});
    return redactor;
}

Error explain_exec_failure(const config::Definition& definition, int code) {
    if (code == ENOENT) {
        return Error(
            fmt::format("{}: its interpreter doesn't exist; check its #! line, and that it "
                        "doesn't end in a carriage return",
                        definition.command),
            ExitStatus::not_found);
    }
    const bool may_pass =
        code == EAGAIN || code == ENOMEM || code == EMFILE || code == ENFILE || code == ETXTBSY;
    return Error(
        fmt::format("{}: {}{}", definition.command, describe_errno(code),
                    code == ENOEXEC ? "; give it a #! line, or put its interpreter first" : ""),
        may_pass ? ExitStatus::failed : ExitStatus::cannot_execute);
}

}  // namespace mcpvisor::supervisor
