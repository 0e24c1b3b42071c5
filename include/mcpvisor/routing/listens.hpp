#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/list_cache.hpp"
#include "mcpvisor/routing/server_link.hpp"

namespace mcpvisor::routing {

/// Modern clients' `subscriptions/listen` requests, from their acknowledgement on. They stay open
/// through a restart, and each new process is sent them again.
class Listens {
public:
    Listens(Clients& clients, ServerLink& server, CallTable& calls, const Handshake& handshake)
        : clients_(clients), server_(server), calls_(calls), handshake_(handshake) {}

    /// Passes on the first acknowledgement. `lists_may_change` widens it to the lists that a reload
    /// may change.
    void acknowledge(const Call& call, std::string text, bool lists_may_change) {
        const auto asked = json::find(call.request.text, {"params", "notifications"});
        const auto granted = json::find(text, {"params", "notifications"});
        const bool grants_nothing = !contains(granted, "true") && !contains(granted, "[");
        const auto [entry, is_first] = listens_.try_emplace(call.id);
        Listen& listen = entry->second;
        if (is_first) {
            for (const auto& kind : mcp::list_kinds) {
                const bool may_have_it = handshake_.result().empty() || handshake_.offers(kind);
                if (lists_may_change && may_have_it && json::member(asked, kind.filter) == "true") {
                    text = json::with(text, {"params", "notifications", kind.filter}, "true");
                }
                listen.lists[kind.index()] =
                    json::find(text, {"params", "notifications", kind.filter}) == "true";
            }
            clients_.send(
                call.request.session,
                json::with(text, {"params", "_meta", mcp::meta::subscription}, call.request.id),
                call.request.stream);
        }
        listen.is_ours = grants_nothing && listen.lists.any();
    }

    /// The server has answered or cancelled it.
    void end(const Call& call, const mcp::Message& message, bool lists_may_change, Instant now) {
        if (server_.is_closed()) {
            return;
        }
        if (lists_may_change && refuses_what_we_promised(message)) {
            acknowledge(call,
                        mcp::notification(mcp::Method::acknowledged, R"({"notifications":{}})"),
                        lists_may_change);
        }
        const bool is_response = message.kind == mcp::Message::Kind::response;
        mcp::Splice splice(message.text);
        splice
            .replace(is_response ? message.id : json::member(message.body, "requestId"),
                     call.request.id)
            .replace(json::member(message.meta, mcp::meta::subscription), call.request.id);
        if (!is_acknowledged(call.id)) {
            clients_.conclude(call.request, splice.pieces(), Outcome::of(message));
            calls_.close(call.id);
        } else if (Listen& listen = listens_.at(call.id); !lists_may_change || !listen.is_ours) {
            listen.ending = concatenate(splice.pieces());
            listen.ends_at = now + ending_delay;
            deadline_ = std::min(deadline_, listen.ends_at);
        }
    }

    bool is_acknowledged(CallId id) const { return listens_.contains(id); }
    /// Its call is closed. Returns whether it had been acknowledged.
    bool forget(CallId id) { return listens_.erase(id) > 0; }

    /// The process is gone, so whatever it ended as it went stays open.
    void keep_all() {
        deadline_ = never;
        for (auto& [id, listen] : listens_) {
            listen.ends_at = never;
        }
    }

    void replay() {
        for (const auto& [id, listen] : listens_) {
            server_.send_call(id, mcp::scan(calls_.at(id).request.text));
        }
    }

    /// Those that hear of changes to this list.
    std::vector<const Request*> hearing_of(const mcp::ListKind& kind) const {
        std::vector<const Request*> hearing;
        for (const auto& [id, listen] : listens_) {
            if (listen.lists[kind.index()]) {
                hearing.push_back(&calls_.at(id).request);
            }
        }
        return hearing;
    }

    void notify(const Request& listen, mcp::Method method, std::string_view uri = {}) {
        const auto meta = json::object({{mcp::meta::subscription, listen.id}});
        clients_.send(listen.session,
                      mcp::notification(method, json::object({{"_meta", meta}, {"uri", uri}})),
                      listen.stream);
    }

    /// After a reload, any resource may have changed.
    void announce_resources() {
        for (const auto& [id, listen] : listens_) {
            const Request& request = calls_.at(id).request;
            for (const auto uri : json::elements(json::find(
                     request.text, {"params", "notifications", "resourceSubscriptions"}))) {
                notify(request, mcp::Method::resource_updated, uri);
            }
        }
    }

    Instant deadline() const { return deadline_; }

    void tick(Instant now) {
        if (now < deadline_) {
            return;
        }
        deadline_ = never;
        for (auto next = listens_.begin(); next != listens_.end() && !server_.is_closed();) {
            const auto& [id, listen] = *next;
            if (now < listen.ends_at) {
                deadline_ = std::min(deadline_, listen.ends_at);
                ++next;
            } else {
                clients_.answer(calls_.close(id).request, listen.ending);
                next = listens_.erase(next);
            }
        }
    }

private:
    /// A server that is shutting down ends its listens first. Clients don't listen again after
    /// that, so it is kept back until it is clear that the process is staying.
    static constexpr Duration ending_delay = 500ms;

    struct Listen {
        Lists lists{};
        /// The server accepted nothing of it, but reloads are announced on it.
        bool is_ours = false;
        std::string ending{};  ///< the server's last word on it, kept back until `ends_at`
        Instant ends_at = never;
    };

    /// A server that never said that its lists change may refuse a listen in any way.
    bool refuses_what_we_promised(const mcp::Message& answer) const {
        const auto announces = [&](const mcp::ListKind& kind) {
            return json::find(handshake_.result(),
                              {"capabilities", kind.capability, "listChanged"}) == "true";
        };
        return answer.is_error &&
               (mcp::has_code(answer.body, mcp::ErrorCode::no_such_method) ||
                (!handshake_.result().empty() && std::ranges::none_of(mcp::list_kinds, announces)));
    }

    Clients& clients_;
    ServerLink& server_;
    CallTable& calls_;
    const Handshake& handshake_;
    std::map<CallId, Listen> listens_;
    Instant deadline_ = never;
};

}  // namespace mcpvisor::routing
