// Taking a call, or a whole session, away from a process that goes on.

#include <utility>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

/// Takes a call from its client, and adds to `uris` what it would have subscribed to. Returns
/// whether the server should be told to stop work on it.
bool Router::withdraw(CallId id, Abort abort, std::set<std::string>& uris) {
    const Call& call = calls.at(id);
    if (call.request.method == mcp::Method::subscribe && !call.subject.empty()) {
        uris.insert(call.subject);
    }
    cancelled.add(call, clients.role_of(call.request.session).is_client);
    // A start goes on as our own, so that a client that tries again finds it done.
    const Request request = id == server.greeting() ? calls.disown(id) : calls.close(id).request;
    clients.abort(request, listens.forget(id) ? Abort{.outcome = abort.outcome} : abort);
    // A cancellation would fix the era of a process that has seen nothing but discoveries.
    return request.method != mcp::Method::discover && server.takes_messages();
}

/// At its client's `notifications/cancelled`.
void Router::cancel_call(SessionId session, const mcp::Message& cancellation) {
    const auto target = json::member(cancellation.body, "requestId");
    const CallId id = calls.find_own(session, target);
    if (!id) {
        return;
    }
    const auto number = std::to_string(id.value);
    std::set<std::string> uris;  // the server may have taken it in already
    if (withdraw(id, {.outcome = Outcome::Kind::cancelled}, uris)) {
        server.send(mcp::Splice(cancellation.text).replace(target, number).pieces());
    }
    subscriptions.release(std::move(uris));
}

void Router::give_up_call(CallId id, std::string_view why) {
    std::set<std::string> uris;
    if (withdraw(id, {why, Outcome::Kind::server_failed}, uris)) {
        server.send(mcp::cancellation(std::to_string(id.value), "it has timed out"));
    }
    subscriptions.release(std::move(uris));
}

void Router::remove_session(SessionId session, Abort abort) {
    constexpr std::string_view why = "the client has left";
    std::set<std::string> uris;
    for (const CallId id :
         calls.select([&](const Call& call) { return call.request.session == session; })) {
        if (withdraw(id, abort, uris)) {
            server.send(mcp::cancellation(std::to_string(id.value), why));
        }
    }
    server_requests.refuse_all(session, why);
    server_requests.forget(session);
    subscriptions.forget(session, std::move(uris));
    logging.forget(session);
    tasks.abandon(session);
    if (!clients.role_of(session).is_stateless) {
        continuations.abandon(session);
    }
    list_changes.forget(session);
    losses.forget(session);
    shared_roots.forget(session);
    calls.forget(session);
    clients.remove(session);
}

Belongings Router::pack(SessionId session, const std::string& loss) const {
    return {.client = clients.at(session),
            .handshake = handshake,
            .roots = shared_roots.of(session),
            .log_level = logging.level_of(session),
            .subscriptions = subscriptions.of(session),
            .lists = list_changes.held_by(session),
            .last_question = server_requests.last_id(),
            .loss_note = losses.note_for_move(session, holdings.any() ? loss : "")};
}

void Router::unpack(SessionId session, Belongings belongings) {
    clients.at(session) = belongings.client;
    clients.welcome(session);
    if (!handshake.is_legacy()) {
        handshake = std::move(belongings.handshake);
        roots_wait.expect();
    }
    shared_roots.adopt(session, belongings.roots);
    logging.adopt(session, std::move(belongings.log_level));
    subscriptions.adopt(session, belongings.subscriptions);
    list_changes.adopt(session, belongings.lists, server.stage() == ServerLink::Stage::absent);
    server_requests.skip_ids(belongings.last_question);
    losses.adopt(session, std::move(belongings.loss_note));
}

}  // namespace mcpvisor::routing
