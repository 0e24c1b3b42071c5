#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "checks.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::doctor {
namespace {

using config::Definition;

/// A program in a folder that only a shell's start-up files put on `PATH`.
struct Install {
    std::string_view manager;
    std::string program;
};

struct Place {
    std::string_view manager;
    std::string_view variable;  ///< that moves its root
    std::string_view root;
    std::string_view folder;  ///< beneath the root; `*` is any name
    bool is_in_home = true;   ///< or else at the top of the file system
};

// Installs rather than shims, which may need a shell's variables or a project's version file.
constexpr std::array places{
    Place{"nvm", "NVM_DIR", ".nvm", "versions/node/*/bin"},
    Place{"nvm", "", ".config/nvm", "versions/node/*/bin"},
    Place{"fnm", "FNM_DIR", ".local/share/fnm", "node-versions/*/installation/bin"},
    Place{"fnm", "", ".fnm", "node-versions/*/installation/bin"},
    Place{"Volta", "VOLTA_HOME", ".volta", "bin"},
    Place{"nodenv", "NODENV_ROOT", ".nodenv", "versions/*/bin"},
    Place{"mise", "MISE_DATA_DIR", ".local/share/mise", "installs/*/*/bin"},
    Place{"asdf", "ASDF_DATA_DIR", ".asdf", "installs/*/*/bin"},
    Place{"pyenv", "PYENV_ROOT", ".pyenv", "versions/*/bin"},
    Place{"rbenv", "RBENV_ROOT", ".rbenv", "versions/*/bin"},
    Place{"SDKMAN", "SDKMAN_DIR", ".sdkman", "candidates/*/*/bin"},
    Place{"conda", "", "miniforge3", "bin"},
    Place{"conda", "", "miniconda3", "bin"},
    Place{"conda", "", "anaconda3", "bin"},
    Place{"pnpm", "PNPM_HOME", ".local/share/pnpm", ""},
    Place{"Bun", "BUN_INSTALL", ".bun", "bin"},
    Place{"Deno", "DENO_INSTALL", ".deno", "bin"},
    Place{"Cargo", "CARGO_HOME", ".cargo", "bin"},
    Place{"Go", "GOPATH", "go", "bin"},
    Place{"Go", "GOROOT", "usr/local/go", "bin", false},
    Place{".NET", "DOTNET_ROOT", ".dotnet", ""},
    Place{"Nix", "", ".nix-profile", "bin"},
    Place{"Homebrew", "HOMEBREW_PREFIX", "home/linuxbrew/.linuxbrew", "bin", false},
    Place{"your home", "", ".local", "bin"},
};

Strings folders_of(const Place& place, const Environment& environment, const Disk& disk) {
    const auto home = variable(environment, "HOME");
    const auto moved = variable(environment, place.variable);
    if (!path::is_absolute(moved) && place.is_in_home && !path::is_absolute(home)) {
        return {};
    }
    const auto top = path::root(home);
    const auto base = place.is_in_home ? path::resolve(top, home) : std::string(top);
    const auto root = path::resolve(base, path::is_absolute(moved) ? moved : place.root);
    auto folders = find_paths(root, place.folder, disk);
    std::ranges::sort(folders.rbegin(), folders.rend(), is_older_version);
    return folders;
}

/// Where version managers and installers have a program of that name; each one's newest first.
std::vector<Install> find_installs(std::string_view name, const Environment& environment,
                                   const Disk& disk) {
    std::vector<Install> installs;
    for (const Place& place : places) {
        for (const auto& folder : folders_of(place, environment, disk)) {
            auto program = path::join(folder, name);
            if (disk.kind(program) == Disk::Kind::file && disk.is_executable(program)) {
                installs.push_back({place.manager, std::move(program)});
            }
        }
    }
    return installs;
}

class Examiner {
public:
    Examiner(const Subject& subject, const Environment& environment, const Disk& disk)
        : subject_(subject),
          definition_(subject.entry.definition),
          environment_(environment),
          disk_(disk),
          launch_(command_of(definition_, disk)) {}

    Findings examine(const std::optional<Error>& obstacle) && {
        if (obstacle) {
            explain(*obstacle);
        } else {
            check_program();
            check_script();
            for (const auto& [cause, fix, is_fatal] : watch::infer(definition_, disk_).advice) {
                note(is_fatal ? Weight::problem : Weight::warning, cause, as_command(fix));
            }
        }
        if (!subject_.entry.wrapper.empty()) {
            check_prefix();
        }
        return std::move(findings_);
    }

private:
    void note(Weight weight, std::string cause, std::string fix) {
        findings_.push_back({Kind::command, weight, std::move(cause), std::move(fix)});
    }

    /// For an entry that `adopt` can edit, advice to give it options becomes the command for that.
    std::string as_command(const std::string& fix) const {
        const auto& entry = subject_.entry;
        return fix.starts_with(watch::Advice::give) && !entry.client.empty() && !entry.file.empty()
                   ? adopt_command(entry, {}, fix.substr(watch::Advice::give.size()))
                   : fix;
    }

    void explain(const Error& obstacle) {
        auto [cause, fix] = obstacle.failure();
        const auto installs = find_installs(path::name(definition_.command), environment_, disk_);
        if (obstacle.status() == ExitStatus::not_found && !installs.empty()) {
            fix = path::has_folder(definition_.command)
                      ? fmt::format("{} has {}: make that the command", installs.front().manager,
                                    installs.front().program)
                      : fix_by(installs.front());
        }
        note(Weight::problem, cause, fix.empty() ? "correct its command" : fix);
    }

    /// A full path to `npx` is no cure for a bare `PATH`, since that asks `env` for `node`.
    /// Behind a prefix, mcpvisor finds both by asking the login shell.
    void check_program() {
        const auto interpreter =
            command::interpreter_of(locate(definition_.command), launch_.files);
        if (!interpreter.empty() && !launch_.files.is_file(locate(interpreter))) {
            const auto installs = find_installs(path::name(interpreter), environment_, disk_);
            note(Weight::problem,
                 fmt::format("{} needs {}, which is not found", definition_.command, interpreter),
                 installs.empty() || path::has_folder(interpreter)
                     ? "install it, or correct the #! line, which must not end in a carriage return"
                     : fix_by(installs.front()));
        } else if (subject_.entry.wrapper.empty() && !warn_of_desktop_path(definition_.command)) {
            warn_of_desktop_path(interpreter);
        }
    }

    void check_script() {
        const auto target = follow(launch_);
        const auto& script = target.entry;
        if (script.empty() || target.is_wrapped || contains(script, "${") ||
            disk_.kind(script) != Disk::Kind::missing || !definition_.settings.build.empty()) {
            return;
        }
        const bool is_certain =
            subject_.is_cwd_certain || !path::is_within(script, definition_.cwd);
        note(is_certain ? Weight::problem : Weight::warning,
             fmt::format("its script {} doesn't exist", script),
             "build it, or check the path and cwd");
    }

    /// An adopted entry breaks when mcpvisor moves.
    void check_prefix() {
        const auto& wrapper = subject_.entry.wrapper;
        if (launch_.files.is_file(locate(wrapper))) {
            warn_of_desktop_path(wrapper);
        } else {
            const bool is_certain = path::has_folder(wrapper) || definition_.env.contains("PATH");
            note(is_certain ? Weight::problem : Weight::warning,
                 fmt::format("it is run through {}, which is not found", wrapper),
                 "install mcpvisor there, or make its full path the entry's command");
        }
        const auto prefix = config::read_prefix(subject_.entry.written.words);
        if (prefix && config::runs_mcpvisor(prefix->arguments.command.value(),
                                            {disk_, definition_.cwd, environment_})) {
            note(Weight::warning,
                 "the command behind its prefix runs mcpvisor too, so it has two supervisors",
                 "take one of them out");
        }
    }

    std::string fix_by(const Install& install) const {
        // The new PATH must also have the mcpvisor that an adopted entry starts with.
        const auto& wrapper = subject_.entry.wrapper;
        const std::string top(path::root(definition_.cwd));
        Strings folders{std::string(path::parent(install.program)), std::string(search_path({}))};
        const bool is_out_of_reach = !wrapper.empty() && !path::has_folder(wrapper) &&
                                     !find_program(disk_, wrapper, top, {});
        if (const auto ours =
                is_out_of_reach ? find_program(disk_, wrapper, top, environment_) : std::nullopt) {
            folders.emplace_back(path::parent(*ours));
        }
        return fmt::format(R"({} has {}: set "PATH" in the entry's env to {})", install.manager,
                           install.program, path::join_list(folders));
    }

    /// Empty if it is not found.
    std::string locate(const std::string& command) const {
        return find_program(disk_, command, definition_.cwd, definition_.environment())
            .value_or("");
    }

    /// We were started from a shell, so we find what a client that wasn't may not. Returns whether
    /// that is so of `command`.
    bool warn_of_desktop_path(const std::string& command) {
        constexpr std::array terminal_clients{"Claude Code", "Gemini CLI", "opencode", "Codex"};
        if (command.empty() || path::has_folder(command) || definition_.env.contains("PATH") ||
            std::ranges::count(terminal_clients, subject_.entry.client) > 0 ||
            find_program(disk_, command, definition_.cwd, {})) {
            return false;
        }
        const auto program = disk_.real_path(locate(command));
        const auto installs = find_installs(command, environment_, disk_);
        const auto found = std::ranges::find(installs, program, [&](const Install& install) {
            return disk_.real_path(install.program);
        });
        if (found != installs.end()) {
            note(Weight::warning,
                 command +
                     " is on this shell's PATH, but a client that the desktop or systemd "
                     "starts may not find it",
                 fix_by(*found));
        }
        return found != installs.end();
    }

    const Subject& subject_;
    const Definition& definition_;
    const Environment& environment_;
    const Disk& disk_;
    command::Command launch_;
    Findings findings_;
};

}  // namespace

Findings judge_entry(const Subject& subject, const std::optional<Error>& obstacle,
                     const Environment& environment, const Disk& disk) {
    auto findings = Examiner(subject, environment, disk).examine(obstacle);
    append(findings, judge_container(subject.entry));
    return attribute(std::move(findings), subject.entry);
}

}  // namespace mcpvisor::doctor
