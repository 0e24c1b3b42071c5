#pragma once

#include <algorithm>
#include <cstddef>
#include <map>

#include "mcpvisor/routing/call_table.hpp"

namespace mcpvisor::routing {

/// Calls that the server was told to give up, and may still be at work on. Whatever it says unasked
/// may be about one of them, until it answers that call or has long been silent about it.
class CancelledCalls {
public:
    /// A server that heeds a cancellation need never answer, so nothing else ends the doubt.
    static constexpr Duration longest_silence = 1min;
    static constexpr std::size_t most = 1024;

    struct Cancelled {
        SessionId session{};
        bool is_clients = true;
        bool wants_logs = false;
        Instant expires = never;  ///< set by the next tick
    };

    void add(const Call& call, bool is_clients);
    void note_progress(CallId id);
    void note_answer(CallId id) { calls_.erase(id); }
    /// The process is gone.
    void clear() { calls_.clear(); }
    /// It needs no timer, if this is called before it is asked.
    void tick(Instant now) {
        if (now >= next_review_) {
            review(now);
        }
    }

    /// Whether one that isn't this session's passes the test.
    template <typename Test>
    bool has_anothers(SessionId session, Test test) const {
        return std::ranges::any_of(calls_, [&](const auto& entry) {
            return entry.second.session != session && test(entry.second);
        });
    }

private:
    void review(Instant now);

    std::map<CallId, Cancelled> calls_;
    Instant next_review_ = never;
};

}  // namespace mcpvisor::routing
