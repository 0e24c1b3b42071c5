#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::routing {

/// What legacy sessions have asked to hear of: resources, and logs from some level up. The server
/// is asked for the union, and a fresh process is asked for it again.
class Interests {
public:
    void subscribe(SessionId session, std::string uri);
    void unsubscribe(SessionId session, const std::string& uri);
    std::size_t subscription_count(SessionId session) const;
    bool has_subscriber(const std::string& uri) const { return subscribers_.contains(uri); }
    /// An update may be of a part of the resource that was subscribed to.
    bool wants_update(SessionId session, std::string_view uri) const;
    Strings subscriptions(SessionId session) const;
    Strings all_subscriptions() const;

    static std::string_view more_verbose(std::string_view level, std::string_view other);
    void set_level(SessionId session, std::string_view level);
    /// The most verbose of `level` and those that other sessions have set.
    std::string_view level_with(SessionId session, std::string_view level) const;
    /// The level that serves everyone, if anyone has set one.
    std::optional<std::string_view> level() const;
    bool wants_log(SessionId session, std::string_view level) const;

    void forget(SessionId session);

private:
    std::map<SessionId, std::set<std::string>> uris_;
    std::map<std::string, unsigned> subscribers_;
    std::map<SessionId, std::string> levels_;
};

}  // namespace mcpvisor::routing
