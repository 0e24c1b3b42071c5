#include "mcpvisor/routing/server_requests.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

constexpr std::size_t most_elicitations = 1024;

}  // namespace

void ServerRequests::forward(const mcp::Message& request, Instant now) {
    const SessionId session = choose_session(request);
    const bool can_answer = clients_.contains(session) && !clients_.at(session).is_mute;
    if (request.method == mcp::Method::ping && (!can_answer || clients_.count() > 1)) {
        server_.reply(mcp::result(request.id, "{}"));
        return;
    }
    if (!can_answer || pending_.size() >= most_) {
        server_.reply(mcp::own_error(request.id, explain_refusal(request, session, can_answer)));
        return;
    }
    if (server_.is_closed()) {
        return;
    }
    if (request.method == mcp::Method::elicit) {
        note_elicitation(session, request.body);
    } else if (request.method == mcp::Method::list_roots) {
        const auto is_call = [](const Call& call) { return mcp::is_call(call.request.method); };
        roots_.note_request(!calls_.select(is_call).empty(), now);
    }
    const CallId id = last_.advance();
    Pending& pending =
        pending_[id] = {{.session = session,
                         .id = std::string(request.id),
                         .method = request.method,
                         .arrived = now,
                         .is_from_server = true},
                        std::string(json::member(request.meta, mcp::meta::progress_token))};
    outlet_.observer().began(pending.request, request);
    clients_.ask(session,
                 mcp::Splice(request.text).replace(request.id, std::to_string(id.value)).pieces(),
                 calls_.likely_stream(session));
}

std::string ServerRequests::explain_refusal(const mcp::Message& request, SessionId session,
                                            bool can_answer) {
    if (can_answer) {
        return "too many requests await the client";
    }
    if (clients_.is_guest(session)) {
        return "the caller is mcpvisor call, which answers no questions without --answer or --root";
    }
    if (session || clients_.count() <= 1) {
        return "no client is there to answer";
    }
    outlet_.report(notice(Severity::warning, Reason::protocol,
                          "refused its " + json::unquote(request.method_name) +
                              ", which could be meant for any of its clients; set share: session"));
    return "can't tell which of the clients sharing this server to ask; give each its own process "
           "with share: session";
}

/// Nothing on stdio says which call a request of the server's belongs to, and a wrong guess would
/// show one client's data to another.
SessionId ServerRequests::choose_session(const mcp::Message& message) const {
    if (const auto* task =
            tasks_.find(json::find(message.meta, {mcp::meta::related_task, "taskId"}))) {
        return task->owner;
    }
    const auto& sessions = clients_.all();
    auto clients = sessions | std::views::filter([&](const auto& entry) {
                       return !clients_.is_guest(entry.first);
                   });
    const auto is_busy = [&](const auto& entry) { return calls_.load(entry.first).awaited > 0; };
    const auto busy_clients = std::ranges::count_if(clients, is_busy);
    const bool is_for_roots = message.method == mcp::Method::list_roots;
    // What a guest's call asks must not pop up in someone's editor.
    const auto busy = std::ranges::find_if(sessions, is_busy);
    if (busy != sessions.end() && busy_clients == 0 && (!is_for_roots || clients_.count() == 0)) {
        return busy->first;
    }
    if (is_for_roots && clients_.count() == 0 && sessions.size() == 1) {
        return sessions.begin()->first;
    }
    if (clients_.count() <= 1) {
        return clients_.only();
    }
    if (busy_clients == 1) {
        return std::ranges::find_if(clients, is_busy)->first;
    }
    const auto is_neighbour = [&](const auto& entry) {
        return entry.second.workspace == clients.begin()->second.workspace;
    };
    if (!is_for_roots || !std::ranges::all_of(clients, is_neighbour)) {
        return {};
    }
    // One with a call in flight is sure to have a stream open.
    const auto fitness = [&](const auto& entry) {
        return std::tuple(!entry.second.is_mute, entry.second.is_initialized, is_busy(entry));
    };
    return std::ranges::max_element(clients, {}, fitness)->first;
}

bool ServerRequests::cancel(const mcp::Message& cancellation) {
    const auto target = json::member(cancellation.body, "requestId");
    const auto found = std::ranges::find_if(pending_, [&](const auto& entry) {
        return json::same_scalar(entry.second.request.id, target);
    });
    if (found == pending_.end()) {
        return false;
    }
    const auto node = pending_.extract(found);
    const Request& request = node.mapped().request;
    outlet_.observer().ended(request, {Outcome::Kind::cancelled});
    clients_.send(
        request.session,
        mcp::Splice(cancellation.text).replace(target, std::to_string(node.key().value)).pieces(),
        calls_.likely_stream(request.session));
    return true;
}

void ServerRequests::cancel_all() {
    for (const auto& [id, pending] : std::exchange(pending_, {})) {
        const SessionId session = pending.request.session;
        clients_.send(session,
                      mcp::cancellation(std::to_string(id.value), "the server has stopped"),
                      calls_.likely_stream(session));
        outlet_.observer().ended(pending.request, {Outcome::Kind::connection_closed});
    }
}

std::map<SessionId, Instant> ServerRequests::latest_questions() const {
    std::map<SessionId, Instant> latest;
    for (const auto& [id, pending] : pending_) {
        if (pending.request.method != mcp::Method::ping) {
            latest[pending.request.session] = pending.request.arrived;
        }
    }
    return latest;
}

void ServerRequests::respond(SessionId session, const mcp::Message& response, Instant now) {
    const auto found = pending_.find(read_call_id(response.id));
    if (found != pending_.end() && found->second.request.session == session) {
        const Request& request = found->second.request;
        server_.send(mcp::Splice(response.text).replace(response.id, request.id).pieces());
        outlet_.observer().ended(request, Outcome::of(response));
        if (request.method == mcp::Method::list_roots) {
            roots_.note_answer(now);
        }
        pending_.erase(found);
    }
}

void ServerRequests::report_progress(SessionId session, const mcp::Message& progress) {
    const auto token = json::member(progress.body, mcp::meta::progress_token);
    const auto is_about = [&](const auto& entry) {
        return entry.second.request.session == session &&
               json::same_scalar(entry.second.progress_token, token);
    };
    if (!token.empty() && std::ranges::any_of(pending_, is_about)) {
        server_.send(progress.text);
    }
}

void ServerRequests::refuse_all(SessionId session, std::string_view why) {
    std::erase_if(pending_, [&](const auto& entry) {
        const Request& request = entry.second.request;
        if (request.session == session) {
            server_.reply(mcp::own_error(request.id, why));
            outlet_.observer().ended(request, {Outcome::Kind::connection_closed});
        }
        return request.session == session;
    });
}

void ServerRequests::note_elicitation(SessionId session, std::string_view params) {
    const auto id = json::member(params, "elicitationId");
    if (id.empty()) {
        return;
    }
    if (elicitations_.size() >= most_elicitations) {
        elicitations_.erase(elicitations_.begin());
    }
    elicitations_[json::unquote(id)] = session;
}

void ServerRequests::complete_elicitation(const mcp::Message& notification) {
    const auto known =
        elicitations_.extract(json::unquote(json::member(notification.body, "elicitationId")));
    clients_.send(known ? known.mapped() : clients_.only(), notification.text);
}

void ServerRequests::forget(SessionId session) {
    std::erase_if(elicitations_, [&](const auto& entry) { return entry.second == session; });
}

}  // namespace mcpvisor::routing
