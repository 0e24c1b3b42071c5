#include "mcpvisor/routing/server_requests.hpp"

#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

void ServerRequests::forward(const mcp::Message& request, Instant now) {
    const SessionId session = choose_session(request);
    const bool can_answer = clients_.contains(session) && !clients_.at(session).is_mute;
    if (request.method == mcp::Method::ping && (!can_answer || clients_.count() > 1)) {
        server_.reply(mcp::result(request.id, "{}"));
        return;
    }
    if (!can_answer || pending_.size() >= most_) {
        refuse({.id = std::string(request.id), .method = request.method}, session,
               explain_refusal(request, session, can_answer));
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
        shared_roots_.note_question(session);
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
    if (clients_.contains(session) && !clients_.role_of(session).why_mute.empty()) {
        return std::string(clients_.role_of(session).why_mute);
    }
    const bool is_in_doubt = !session && guess_caller();
    if (session || (clients_.count() <= 1 && !is_in_doubt)) {
        return "no client is there to answer";
    }
    outlet_.warn(Reason::protocol,
                 "refused its " + json::unquote(request.method_name) +
                     ", which could be meant for any of its clients; set share: session");
    if (is_in_doubt) {
        return "this may be about a call that another client has cancelled; try again in a minute, "
               "or give each its own process with share: session";
    }
    return "can't tell which of the clients sharing this server to ask; give each its own process "
           "with share: session";
}

/// Nothing on stdio says which call a request of the server's belongs to, and a wrong guess would
/// show one client's data to another.
SessionId ServerRequests::choose_session(const mcp::Message& message) const {
    if (message.method == mcp::Method::list_roots && clients_.count() > 0) {
        return shared_roots_.choose();
    }
    if (const auto* task =
            tasks_.find(json::find(message.meta, {mcp::meta::related_task, "taskId"}))) {
        return task->owner;
    }
    if (message.method == mcp::Method::list_roots && clients_.all().size() == 1) {
        return clients_.all().begin()->first;
    }
    const SessionId guess = guess_caller();
    return may_be_for_cancelled_call(guess) ? SessionId{} : guess;
}

SessionId ServerRequests::guess_caller() const {
    const auto is_busy = [&](const auto& entry) { return calls_.load(entry.first).awaited > 0; };
    auto clients = clients_.each();
    if (const auto busy = std::ranges::count_if(clients, is_busy); busy > 0) {
        return busy == 1 ? std::ranges::find_if(clients, is_busy)->first : SessionId{};
    }
    // What another session's call asks must not pop up in someone's editor.
    const auto other = std::ranges::find_if(clients_.all(), is_busy);
    return other != clients_.all().end() ? other->first : clients_.only();
}

/// Such a call counts as it did in flight, when any but a client's gave way to a busy session.
bool ServerRequests::may_be_for_cancelled_call(SessionId guess) const {
    const bool is_busy = calls_.load(guess).awaited > 0;
    return cancelled_.has_anothers(guess,
                                   [&](const auto& call) { return call.is_clients || !is_busy; });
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
    if (request.method == mcp::Method::list_roots) {
        roots_.cancel();
    }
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
    const CallId id = read_call_id(response.id);
    const auto found = pending_.find(id);
    if (shared_roots_.take_answer(session, response) || found == pending_.end() ||
        found->second.request.session != session || withheld_.contains(id)) {
        return;
    }
    if (found->second.request.method == mcp::Method::list_roots) {
        shared_roots_.note_answer(session, response);
        if (!shared_roots_.try_to_give(now)) {
            withheld_[id] = {std::string(response.text), now + SharedRoots::time_to_answer};
            return;
        }
    }
    give(id, response, now);
}

void ServerRequests::give(CallId id, const mcp::Message& response, Instant now) {
    const Request& request = pending_.at(id).request;
    server_.send(mcp::Splice(response.text).replace(response.id, request.id).pieces());
    outlet_.observer().ended(request, Outcome::of(response));
    if (request.method == mcp::Method::list_roots) {
        roots_.note_answer(now);
    }
    pending_.erase(id);
}

/// In the stead of `session`.
void ServerRequests::refuse(const Request& request, SessionId session, std::string_view why) {
    if (request.method == mcp::Method::list_roots) {
        shared_roots_.note_refusal(session);
        roots_.cancel();
    }
    server_.reply(mcp::own_error(request.id, why));
}

void ServerRequests::tick(Instant now) {
    std::erase_if(withheld_, [&](const auto& entry) {
        const auto& [id, withheld] = entry;
        if (!pending_.contains(id)) {
            return true;
        }
        const Request& request = pending_.at(id).request;
        const bool is_current = shared_roots_.match(request.session) == SharedRoots::Match::same;
        if (is_current && shared_roots_.try_to_give(now)) {
            give(id, mcp::scan(withheld.answer), now);
        } else if (now >= withheld.due) {
            // The other call may be waiting for this very answer.
            refuse(request, {}, "clients with different roots are calling at once; try again");
            outlet_.observer().ended(request, {Outcome::Kind::server_failed});
            pending_.erase(id);
        }
        return !pending_.contains(id);
    });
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

void ServerRequests::mute(SessionId session) {
    clients_.at(session).is_mute = true;
    refuse_all(session, "the client has closed its input");
}

void ServerRequests::refuse_all(SessionId session, std::string_view why) {
    std::erase_if(pending_, [&](const auto& entry) {
        const Request& request = entry.second.request;
        if (request.session == session) {
            refuse(request, session, why);
            outlet_.observer().ended(request, {Outcome::Kind::connection_closed});
        }
        return request.session == session;
    });
}

void ServerRequests::note_elicitation(SessionId session, std::string_view params) {
    constexpr std::size_t most_elicitations = 1024;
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
    if (known || !has_orphaned_elicitation_) {
        clients_.send(known ? known.mapped() : clients_.only(), notification.text);
    }
}

void ServerRequests::forget(SessionId session) {
    const auto is_its = [&](const auto& entry) { return entry.second == session; };
    has_orphaned_elicitation_ |= std::erase_if(elicitations_, is_its) > 0;
}

}  // namespace mcpvisor::routing
