#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <system_error>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/platform/process_tree.hpp"

// From a server's definition to a process that runs it.
namespace mcpvisor::supervisor {

class Watcher;

/// The command as written. Throws an `Error`, with a shell's exit status, if the folder or the
/// program won't do.
platform::Command command_for(const config::Definition& definition);
/// The same, for a command of our own making.
platform::Command command_for(const command::Command& command);
platform::KillPolicy kill_policy_for(const config::Definition& definition);

/// Stands in for the command of a server that lives in another supervisor.
class Remote {
public:
    virtual std::unique_ptr<io::Upstream> connect(io::Scope scope,
                                                  io::Upstream::Observer& observer) = 0;
    /// Returns true if the line is that supervisor's own, and not for a client.
    virtual bool take_own_line(std::string_view line) = 0;

protected:
    ~Remote() = default;
};

/// Starts what is run for one server, and judges a failure to start. It outlasts each process, so
/// what one launch has shown can serve the next.
class Launcher {
public:
    Launcher(const config::Definition& definition, platform::ProcessTrees& trees, Watcher& watcher,
             Remote* remote)
        : definition_(definition), trees_(trees), watcher_(watcher), remote_(remote) {}

    /// The `shortcut` or, with none, the command as written. Throws an `Error` if it can't.
    std::unique_ptr<io::Upstream> launch(io::Scope scope, std::optional<platform::Command> shortcut,
                                         io::Upstream::Observer& observer);
    /// Throws what a launch would, of its folder and its program.
    void check() const { command_for(definition_); }
    void note_started() { has_run_ = true; }
    /// Why a program that was found could still not be run.
    Error explain(std::error_code error) const;
    /// True means that this process is ending because of it.
    bool gives_up_on(const Error& error) const;
    Remote* remote() const { return remote_; }
    void forget_remote() { remote_ = nullptr; }

    /// Asked when the command can't be run and never could. It answers for `gives_up_on`.
    std::function<bool(const Error&)> on_unrunnable;

private:
    platform::TreePlan plan() const;
    bool may_an_edit_fix_command() const;

    const config::Definition& definition_;
    platform::ProcessTrees& trees_;
    Watcher& watcher_;
    Remote* remote_;
    bool has_run_ = false;
};

}  // namespace mcpvisor::supervisor
