#pragma once

#include <algorithm>
#include <set>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/routing/subscriptions.hpp"
#include "mcpvisor/routing/tasks.hpp"

namespace mcpvisor::routing {

/// Whether the current process may hold something that its successor would lack: it has a new
/// child, a subscription or a task, or took a call to a tool that isn't known to leave nothing.
class Holdings {
public:
    Holdings(const CallTable& calls, const Tasks& tasks, const Subscriptions& subscriptions)
        : calls_(calls), tasks_(tasks), subscriptions_(subscriptions) {}

    void launched() {
        holds_ = false;
        called_early_.clear();
    }

    /// A page of `tools/list`, whoever asked for it. What it says outlasts the process.
    void note_tools(std::string_view page) {
        if (stateless_tools_.empty() && !contains(page, "readOnlyHint")) {
            return;
        }
        for (const auto tool : json::elements(json::member(page, "tools"))) {
            const Digest name = digest_of(json::unquote(json::member(tool, "name")));
            if (!is_stateless(tool)) {
                stateless_tools_.erase(name);
            } else if (stateless_tools_.size() < most_stateless_tools) {
                stateless_tools_.insert(name);
            }
        }
    }

    void note_call(const mcp::Message& call) {
        if (!holds_) {
            judge(call);
        }
    }
    void note_new_child() { holds_ = true; }

    bool any() const { return !describe().empty(); }
    /// Why it may, as in "it has a task"; empty if it holds nothing.
    std::string_view describe() const {
        if (holds_ || !std::ranges::includes(stateless_tools_, called_early_)) {
            return "it took a call to a tool that may keep state";
        }
        if (subscriptions_.any() || !calls_.select(listens_to_resources).empty()) {
            return "it has a subscription";
        }
        return tasks_.any_running() ? "it has a task" : "";
    }

    /// For good, whatever else it has.
    bool would_hold_after(const mcp::Message& call) const {
        return holds_ || (is_stateful(call) && !may_await_list());
    }

private:
    static constexpr std::size_t most_stateless_tools = 4096;

    /// A read-only tool of a closed world may still keep a history.
    static bool is_stateless(std::string_view tool) {
        const auto hints = json::member(tool, "annotations");
        return json::member(hints, "readOnlyHint") == "true" &&
               json::member(hints, "openWorldHint") != "false";
    }

    static bool listens_to_resources(const Call& call) {
        return call.request.method == mcp::Method::listen &&
               !json::elements(json::find(call.request.text,
                                          {"params", "notifications", "resourceSubscriptions"}))
                    .empty();
    }

    void judge(const mcp::Message& call) {
        holds_ = would_hold_after(call);
        if (!holds_ && is_stateful(call)) {
            called_early_.insert(digest_of(json::unquote(call.name)));
        }
    }

    bool is_stateful(const mcp::Message& call) const {
        return call.method == mcp::Method::call_tool &&
               !stateless_tools_.contains(digest_of(json::unquote(call.name)));
    }

    bool may_await_list() const {
        const auto is_list = [](const Call& call) {
            return call.request.method == mcp::Method::list_tools;
        };
        return called_early_.size() < most_stateless_tools && !calls_.select(is_list).empty();
    }

    const CallTable& calls_;
    const Tasks& tasks_;
    const Subscriptions& subscriptions_;
    std::set<Digest> stateless_tools_;  ///< by name
    std::set<Digest> called_early_;     ///< ahead of a list that may show them to be stateless
    bool holds_ = false;
};

}  // namespace mcpvisor::routing
