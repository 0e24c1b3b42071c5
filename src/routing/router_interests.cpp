// `Interests` has what the server has accepted. What it has been sent and has yet to answer counts
// too, or one session's request would undo another's that is just ahead of it.
#include <utility>

#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

using mcp::Method;

std::set<std::string> Router::unwanted(std::set<std::string> uris) const {
    std::erase_if(uris, [&](const std::string& uri) { return interests_.has_subscriber(uri); });
    for (const auto& [id, call] : calls_) {
        if (call.request.method == Method::subscribe) {
            uris.erase(call.subject);
        }
    }
    return uris;
}

/// Returns whether it was the last subscriber.
bool Router::unsubscribe(SessionId session, const std::string& uri) {
    interests_.unsubscribe(session, uri);
    for (auto& [id, call] : calls_) {
        if (call.request.session == session && call.request.method == Method::subscribe &&
            call.subject == uri) {
            call.subject.clear();
        }
    }
    return !unwanted({uri}).empty();
}

void Router::release(std::set<std::string> uris) {
    if (takes_messages() && !uris.empty()) {
        for (const auto& uri : unwanted(std::move(uris))) {
            tell_privately(Method::unsubscribe, json::object({{"uri", json::quote(uri)}}));
        }
    }
}

/// `unanswered` are the resources that it had only asked for.
void Router::forget_interests(SessionId session, std::set<std::string> unanswered) {
    const auto accepted = interests_.subscriptions(session);
    const std::string old_level(interests_.level().value_or(""));
    interests_.forget(session);
    unanswered.insert(accepted.begin(), accepted.end());
    release(std::move(unanswered));
    if (const auto level = interests_.level(); level && level != old_level && takes_messages()) {
        tell_privately(Method::set_level,
                       json::object({{"level", json::quote(level_for_all({}, *level))}}));
    }
}

std::string Router::level_for_all(SessionId session, std::string_view level) const {
    for (const auto& [id, call] : calls_) {
        if (call.request.method == Method::set_level && call.request.session != session) {
            level = Interests::more_verbose(level, call.subject);
        }
    }
    return std::string(interests_.level_with(session, level));
}

}  // namespace mcpvisor::routing
