#pragma once

#include <map>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::routing {

/// Calls that the server has answered with `input_required`, and whose client has yet to come back.
/// Only the process that gave out a `requestState` is sure to take it, so they count as in flight.
class Continuations {
public:
    /// A person may be filling in a form.
    static constexpr Duration longest_wait = 5min;

    explicit Continuations(std::size_t most) : most_(most) {}

    void open(SessionId session, const mcp::Message& answer, Instant now) {
        if (open_.size() < most_) {
            open_.emplace(key_of(answer), Continuation{session, now + longest_wait});
        }
    }

    bool has(const mcp::Message& request) const {
        return !request.request_state.empty() && open_.contains(key_of(request));
    }

    void close(const mcp::Message& request) {
        if (has(request)) {
            open_.erase(open_.find(key_of(request)));
        }
    }

    void abandon(SessionId session) {
        std::erase_if(open_, [&](const auto& entry) { return entry.second.session == session; });
    }

    void close_all() { open_.clear(); }
    bool empty() const { return open_.empty(); }

    Instant deadline() const { return earliest(open_, &Continuation::expires); }

    void tick(Instant now) {
        std::erase_if(open_, [&](const auto& entry) { return entry.second.expires <= now; });
    }

private:
    struct Continuation {
        SessionId session;
        Instant expires;
    };

    static Digest key_of(const mcp::Message& message) {
        return digest_of(json::text_of(message.request_state));
    }

    std::size_t most_;
    std::multimap<Digest, Continuation> open_;
};

}  // namespace mcpvisor::routing
