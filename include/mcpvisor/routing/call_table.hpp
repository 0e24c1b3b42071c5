#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::routing {

/// A request that the server has been sent.
struct Call {
    Call(CallId number, Request&& sent) : id(number), request(std::move(sent)) {}

    CallId id;
    Request request;
    std::string progress_token{};  ///< as the client spelt it
    std::string subject{};         ///< the task, resource or log level that it is about
    Instant heard_at{};            ///< when it was sent, or last made progress
    bool wants_logs = false;
};

/// Ids come back by value, and some peers turn a number into 7.0 or "7" on the way.
CallId read_call_id(std::string_view text);

/// The requests that await the server's answer, by the ids that we gave them.
class CallTable {
public:
    /// How many of them are a session's, or all sessions'.
    struct Load {
        std::size_t awaited = 0;
        std::size_t streams = 0;  ///< which nobody waits for
        // Among those awaited:
        std::size_t pings = 0;
        std::size_t subscribes = 0;
    };

    Call& open(Request&& request);
    Call close(CallId id);
    /// Keeps a call open as our own, and returns what it was to its client.
    Request disown(CallId id);
    /// It has no calls left, and will make none.
    void forget(SessionId session) { loads_.erase(session); }

    Call* find(CallId id);
    const Call& at(CallId id) const { return calls_.at(id); }
    bool contains(CallId id) const { return calls_.contains(id); }
    bool has_issued(CallId id) const { return id && id <= last_; }
    std::size_t size() const { return calls_.size(); }
    /// Oldest first.
    template <typename Test>
    std::vector<CallId> select(Test test) const {
        std::vector<CallId> chosen;
        for (const auto& [id, call] : calls_) {
            if (test(call)) {
                chosen.push_back(id);
            }
        }
        return chosen;
    }
    /// By the id that the client gave it; none if there is no such call.
    CallId find_own(SessionId session, std::string_view id) const;
    /// Of the request that an unprompted message most likely belongs to: the session's latest.
    StreamId likely_stream(SessionId session) const;

    /// The arrival of the oldest that a client awaits; `never` if there is none.
    Instant oldest() const;
    const Load& load() const { return total_; }
    Load load(SessionId session) const;

private:
    void count(const Request& request, int change);

    std::map<CallId, Call> calls_;
    CallId last_;
    std::map<SessionId, Load> loads_;
    Load total_;
};

}  // namespace mcpvisor::routing
