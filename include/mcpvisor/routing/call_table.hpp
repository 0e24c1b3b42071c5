#pragma once

#include <algorithm>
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
        std::size_t calls = 0;  ///< see `mcp::is_call`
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

    void add(const Call& call, bool is_clients) {
        if (!mcp::is_call(call.request.method)) {
            return;
        }
        const Cancelled cancelled{call.request.session, is_clients, call.wants_logs};
        // Past the bound, one entry that no answer names stands for all the rest.
        const auto [entry, is_new] =
            calls_.try_emplace(calls_.size() < most ? call.id : CallId{}, cancelled);
        if (!is_new) {
            const bool is_same_session = entry->second.session == cancelled.session;
            entry->second = {is_same_session ? cancelled.session : SessionId{}, true, true};
        }
        next_review_ = {};
    }

    void note_progress(CallId id) {
        if (const auto found = calls_.find(id); found != calls_.end()) {
            found->second.expires = never;
            next_review_ = {};
        }
    }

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
    void review(Instant now) {
        std::erase_if(calls_, [&](const auto& entry) { return entry.second.expires <= now; });
        next_review_ = never;
        for (auto& [id, call] : calls_) {
            call.expires = std::min(call.expires, now + longest_silence);
            next_review_ = std::min(next_review_, call.expires);
        }
    }

    std::map<CallId, Cancelled> calls_;
    Instant next_review_ = never;
};

}  // namespace mcpvisor::routing
