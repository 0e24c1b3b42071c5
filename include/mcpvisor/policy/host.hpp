#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/process.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/profile_store.hpp"
#include "mcpvisor/policy/releases.hpp"
#include "mcpvisor/routing/outlet.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::policy {

/// All that a `Relay` needs of the world. Nothing here may call back into it.
class Host : public routing::Outlet {
public:
    /// `launch`, `close_input`, `terminate` or `kill`. Each launch ends in `tree_gone`.
    virtual void perform(lifecycle::Effect effect, Generation generation) = 0;
    /// Whether other servers leave room for a launch now.
    virtual bool may_launch() = 0;
    /// 0 while there is no process.
    virtual Pid pid() const { return 0; }
    /// Whether the process has taken all that was written to it.
    virtual bool has_read_input() const = 0;
    /// Whether the process is not being read, for a slow client's sake.
    virtual bool is_output_paused() const { return false; }
    /// Whether any of its processes is under a debugger. It reads the whole tree.
    virtual bool is_debugged() const { return false; }
    /// Those that its end would take, parents first. It reads the whole tree.
    virtual std::vector<ProcessUse> processes() const { return {}; }
    /// Of the first few of those, in the same order.
    virtual std::vector<ProcessView> views() const { return {}; }
    /// The tree's PSS; or 0, if it is plainly within `limit`.
    virtual std::size_t weigh(std::size_t limit) const = 0;
    virtual const watch::Verdict& verdict() const = 0;
    virtual void hurry_verdict() = 0;
    /// Has the tree looked at for the code that it runs. Returns whether other files are watched
    /// now.
    virtual bool look(bool /*has_answered*/) { return false; }
    virtual ProfileStore& profiles() = 0;
    virtual Releases& releases() {
        static Releases none;
        return none;
    }
    /// The last lines that the process wrote to stderr.
    virtual std::string last_words() = 0;
    /// The process has ended with no result but to a greeting. No client has been told yet.
    virtual void note_failed_start(Reason /*reason*/, const Failure& /*failure*/) {}
    virtual std::string redact(std::string_view text) const = 0;
    /// A session should `leave`: it is a guest sent away, or it was told to `finish` and has had
    /// its answers or its time.
    virtual void finished(SessionId session, std::string why) = 0;
    /// A session should move to a process that suits its roots; see `Sessions::move_out`.
    virtual void misplaced(SessionId /*session*/) {}

protected:
    ~Host() = default;
};

}  // namespace mcpvisor::policy
