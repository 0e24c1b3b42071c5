#include "mcpvisor/routing/interests.hpp"

#include <algorithm>
#include <array>

namespace mcpvisor::routing {
namespace {

/// A level that we don't know ranks first, so that it hides nothing and reaches the server.
std::ptrdiff_t rank(std::string_view level) {
    constexpr std::array<std::string_view, 8> levels{"debug", "info",     "notice", "warning",
                                                     "error", "critical", "alert",  "emergency"};
    const auto* found = std::ranges::find(levels, level);
    return found == levels.end() ? -1 : found - levels.begin();
}

}  // namespace

void Interests::subscribe(SessionId session, std::string uri) {
    if (uris_[session].insert(uri).second) {
        ++subscribers_[std::move(uri)];
    }
}

void Interests::unsubscribe(SessionId session, const std::string& uri) {
    const auto own = uris_.find(session);
    if (own != uris_.end() && own->second.erase(uri) > 0 && --subscribers_[uri] == 0) {
        subscribers_.erase(uri);
    }
}

std::size_t Interests::subscription_count(SessionId session) const {
    return uris_.contains(session) ? uris_.at(session).size() : 0;
}

bool Interests::wants_update(SessionId session, std::string_view uri) const {
    const auto includes_it = [&](const std::string& whole) {
        return uri.starts_with(whole) && (uri.size() == whole.size() || whole.ends_with('/') ||
                                          contains("/#?", uri.substr(whole.size(), 1)));
    };
    return uris_.contains(session) && std::ranges::any_of(uris_.at(session), includes_it);
}

Strings Interests::subscriptions(SessionId session) const {
    const auto own = uris_.find(session);
    return own == uris_.end() ? Strings{} : Strings(own->second.begin(), own->second.end());
}

Strings Interests::all_subscriptions() const {
    Strings all;
    for (const auto& [uri, count] : subscribers_) {
        all.push_back(uri);
    }
    return all;
}

std::string_view Interests::more_verbose(std::string_view level, std::string_view other) {
    return rank(other) >= 0 && rank(other) < rank(level) ? other : level;
}

void Interests::set_level(SessionId session, std::string_view level) {
    levels_[session] = level;
}

std::string_view Interests::level_with(SessionId session, std::string_view level) const {
    for (const auto& [other, theirs] : levels_) {
        level = other == session ? level : more_verbose(level, theirs);
    }
    return level;
}

std::optional<std::string_view> Interests::level() const {
    if (levels_.empty()) {
        return std::nullopt;
    }
    return level_with({}, levels_.begin()->second);
}

bool Interests::wants_log(SessionId session, std::string_view level) const {
    return !levels_.contains(session) || rank(level) < 0 ||
           rank(level) >= rank(levels_.at(session));
}

void Interests::forget(SessionId session) {
    for (const auto& uri : subscriptions(session)) {
        unsubscribe(session, uri);
    }
    uris_.erase(session);
    levels_.erase(session);
}

}  // namespace mcpvisor::routing
