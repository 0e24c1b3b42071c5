#pragma once

#include <set>
#include <string_view>

#include "mcpvisor/base/digest.hpp"
#include "mcpvisor/routing/subscriptions.hpp"
#include "mcpvisor/routing/tasks.hpp"

namespace mcpvisor::routing {

/// Whether the current process may hold something that its successor would lack: it has a new
/// child, a subscription or a task, or took a call to a tool that isn't known to leave nothing.
class Holdings {
public:
    Holdings(const CallTable& calls, const Tasks& tasks, const Subscriptions& subscriptions)
        : calls_(calls), tasks_(tasks), subscriptions_(subscriptions) {}

    void launched();
    /// A page of `tools/list`, whoever asked for it. What it says outlasts the process.
    void note_tools(std::string_view page);
    void note_call(const mcp::Message& call) {
        if (!holds_) {
            judge(call);
        }
    }
    void note_new_child() { holds_ = true; }

    bool any() const;
    /// For good, whatever else it has.
    bool would_hold_after(const mcp::Message& call) const {
        return holds_ || (is_stateful(call) && !may_await_list());
    }

private:
    void judge(const mcp::Message& call);
    bool is_stateful(const mcp::Message& call) const;
    bool may_await_list() const;

    const CallTable& calls_;
    const Tasks& tasks_;
    const Subscriptions& subscriptions_;
    std::set<Digest> stateless_tools_;  ///< by name
    std::set<Digest> called_early_;     ///< ahead of a list that may show them to be stateless
    bool holds_ = false;
};

}  // namespace mcpvisor::routing
