#include "mcpvisor/routing/holdings.hpp"

#include <algorithm>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::routing {
namespace {

constexpr std::size_t most_stateless_tools = 4096;

/// A read-only tool of a closed world may still keep a history.
bool is_stateless(std::string_view tool) {
    const auto hints = json::member(tool, "annotations");
    return json::member(hints, "readOnlyHint") == "true" &&
           json::member(hints, "openWorldHint") != "false";
}

bool listens_to_resources(const Call& call) {
    return call.request.method == mcp::Method::listen &&
           !json::elements(
                json::find(call.request.text, {"params", "notifications", "resourceSubscriptions"}))
                .empty();
}

}  // namespace

void Holdings::launched() {
    holds_ = false;
    called_early_.clear();
}

void Holdings::note_tools(std::string_view page) {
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

bool Holdings::is_stateful(const mcp::Message& call) const {
    return call.method == mcp::Method::call_tool &&
           !stateless_tools_.contains(digest_of(json::unquote(call.name)));
}

bool Holdings::may_await_list() const {
    const auto is_list = [](const Call& call) {
        return call.request.method == mcp::Method::list_tools;
    };
    return called_early_.size() < most_stateless_tools && !calls_.select(is_list).empty();
}

void Holdings::judge(const mcp::Message& call) {
    holds_ = would_hold_after(call);
    if (!holds_ && is_stateful(call)) {
        called_early_.insert(digest_of(json::unquote(call.name)));
    }
}

bool Holdings::any() const {
    return holds_ || !std::ranges::includes(stateless_tools_, called_early_) ||
           tasks_.any_running() || subscriptions_.any() ||
           !calls_.select(listens_to_resources).empty();
}

}  // namespace mcpvisor::routing
