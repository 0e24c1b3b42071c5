#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/server_link.hpp"
#include "mcpvisor/routing/shared_roots.hpp"

namespace mcpvisor::routing {

/// Who gets the server's log messages. It is set to the most verbose level that any legacy session
/// wants, and each gets what its own level lets through.
class Logging {
public:
    Logging(Clients& clients, ServerLink& server, const CallTable& calls,
            const CancelledCalls& cancelled, const Handshake& handshake, const SharedRoots& roots)
        : clients_(clients),
          server_(server),
          calls_(calls),
          cancelled_(cancelled),
          handshake_(handshake),
          roots_(roots) {}

    /// A session's `logging/setLevel`, as the server should get it.
    std::string widen(SessionId session, const mcp::Message& request) const {
        const auto own = json::unquote(json::member(request.body, "level"));
        const auto for_all = level_for_all(session, own);
        return for_all == own ? std::string(request.text)
                              : json::with(request.text, {"params", "level"}, json::quote(for_all));
    }

    /// The server has accepted it.
    void set_level(SessionId session, std::string level) { levels_[session] = std::move(level); }

    /// Empty if it has set none.
    std::string level_of(SessionId session) const {
        return levels_.contains(session) ? levels_.at(session) : "";
    }

    /// Another process had accepted it.
    void adopt(SessionId session, std::string level) {
        if (level.empty()) {
            return;
        }
        if (server_.takes_messages()) {
            server_.tell(mcp::Method::set_level, level_params(level_for_all(session, level)));
        }
        set_level(session, std::move(level));
    }

    void forget(SessionId session) {
        if (!levels_.contains(session)) {
            return;
        }
        const std::string before(widest_accepted());
        levels_.erase(session);
        if (levels_.empty() || !server_.takes_messages()) {
            return;
        }
        if (const auto level = widest_accepted(); level != before) {
            server_.tell(mcp::Method::set_level, level_params(level_for_all({}, level)));
        }
    }

    void replay() {
        if (!levels_.empty()) {
            server_.request(mcp::Method::set_level, level_params(widest_accepted()));
        }
    }

    void deliver(const mcp::Message& message) {
        for (const auto& [id, session] : clients_.all()) {
            if (session.role.prints_logs && handshake_.is_legacy() && calls_.load(id).awaited > 0) {
                clients_.send(id, message.text);
            }
        }
        const auto send = [&](SessionId session, StreamId stream) {
            if (!may_be_anothers(session)) {
                clients_.send(session, message.text, stream);
            }
        };
        if (const SessionId only = clients_.only()) {
            send(only, calls_.likely_stream(only));
            return;
        }
        if (!handshake_.is_legacy()) {
            // A modern log line belongs to one request, but doesn't say which.
            const auto asking = calls_.select([](const Call& call) { return call.wants_logs; });
            if (asking.size() == 1) {
                const Request& request = calls_.at(asking.front()).request;
                send(request.session, request.stream);
            }
            return;
        }
        const auto level = rank(json::unquote(json::member(message.body, "level")));
        for (const auto& [id, session] : clients_.each()) {
            const bool wants_it =
                !levels_.contains(id) || level < 0 || level >= rank(levels_.at(id));
            if (wants_it && session.is_initialized) {
                send(id, calls_.likely_stream(id));
            }
        }
    }

private:
    /// A level that we don't know ranks first, so that it hides nothing and reaches the server.
    static std::ptrdiff_t rank(std::string_view level) {
        constexpr std::array<std::string_view, 8> levels{
            "debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"};
        const auto* found = std::ranges::find(levels, level);
        return found == levels.end() ? -1 : found - levels.begin();
    }

    static std::string_view more_verbose(std::string_view level, std::string_view other) {
        return rank(other) >= 0 && rank(other) < rank(level) ? other : level;
    }

    static std::string level_params(std::string_view level) {
        return json::object({{"level", json::quote(level)}});
    }

    /// A legacy log is the whole process's, and may name its roots. A modern line is one request's.
    bool may_be_anothers(SessionId session) const {
        const auto wants_logs = [](const auto& call) { return call.wants_logs; };
        return handshake_.is_legacy() ? roots_.match(session) != SharedRoots::Match::same
                                      : cancelled_.has_anothers(session, wants_logs);
    }

    std::string_view accepted_level(SessionId except, std::string_view level) const {
        for (const auto& [session, theirs] : levels_) {
            level = session == except ? level : more_verbose(level, theirs);
        }
        return level;
    }

    std::string_view widest_accepted() const { return accepted_level({}, levels_.begin()->second); }

    /// What the server has yet to answer counts too, or this would undo a request just ahead of it.
    std::string level_for_all(SessionId session, std::string_view level) const {
        const auto is_anothers = [&](const Call& call) {
            return call.request.method == mcp::Method::set_level && call.request.session != session;
        };
        for (const CallId id : calls_.select(is_anothers)) {
            level = more_verbose(level, calls_.at(id).subject);
        }
        return std::string(accepted_level(session, level));
    }

    Clients& clients_;
    ServerLink& server_;
    const CallTable& calls_;
    const CancelledCalls& cancelled_;
    const Handshake& handshake_;
    const SharedRoots& roots_;
    std::map<SessionId, std::string> levels_;
};

}  // namespace mcpvisor::routing
