#include "mcpvisor/routing/departures.hpp"

#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// Takes a call from its client, and adds to `uris` what it would have subscribed to. Returns
/// whether the server should be told to stop work on it.
bool withdraw(Parts& parts, CallId id, Abort abort, std::set<std::string>& uris) {
    const Call& call = parts.calls.at(id);
    if (call.request.method == mcp::Method::subscribe && !call.subject.empty()) {
        uris.insert(call.subject);
    }
    parts.cancelled.add(call, parts.clients.role_of(call.request.session).is_client);
    // A start goes on as our own, so that a client that tries again finds it done.
    const Request request =
        id == parts.server.greeting() ? parts.calls.disown(id) : parts.calls.close(id).request;
    parts.clients.abort(request,
                        parts.listens.forget(id) ? Abort{.outcome = abort.outcome} : abort);
    // A cancellation would fix the era of a process that has seen nothing but discoveries.
    return request.method != mcp::Method::discover && parts.server.takes_messages();
}

}  // namespace

void cancel_call(Parts& parts, SessionId session, const mcp::Message& cancellation) {
    const auto target = json::member(cancellation.body, "requestId");
    const CallId id = parts.calls.find_own(session, target);
    if (!id) {
        return;
    }
    const auto number = std::to_string(id.value);
    std::set<std::string> uris;  // the server may have taken it in already
    if (withdraw(parts, id, {.outcome = Outcome::Kind::cancelled}, uris)) {
        parts.server.send(mcp::Splice(cancellation.text).replace(target, number).pieces());
    }
    parts.subscriptions.release(std::move(uris));
}

void give_up_call(Parts& parts, CallId id, std::string_view why) {
    std::set<std::string> uris;
    if (withdraw(parts, id, {why, Outcome::Kind::server_failed}, uris)) {
        parts.server.send(mcp::cancellation(std::to_string(id.value), "it has timed out"));
    }
    parts.subscriptions.release(std::move(uris));
}

void remove_session(Parts& parts, SessionId session, Abort abort) {
    constexpr std::string_view why = "the client has left";
    std::set<std::string> uris;
    for (const CallId id :
         parts.calls.select([&](const Call& call) { return call.request.session == session; })) {
        if (withdraw(parts, id, abort, uris)) {
            parts.server.send(mcp::cancellation(std::to_string(id.value), why));
        }
    }
    parts.server_requests.refuse_all(session, why);
    parts.server_requests.forget(session);
    parts.subscriptions.forget(session, std::move(uris));
    parts.logging.forget(session);
    parts.tasks.abandon(session);
    if (!parts.clients.role_of(session).is_stateless) {
        parts.continuations.abandon(session);
    }
    parts.list_changes.forget(session);
    parts.losses.forget(session);
    parts.shared_roots.forget(session);
    parts.calls.forget(session);
    parts.clients.remove(session);
}

Belongings pack(const Parts& parts, SessionId session, const std::string& loss) {
    return {.client = parts.clients.at(session),
            .handshake = parts.handshake,
            .roots = parts.shared_roots.of(session),
            .log_level = parts.logging.level_of(session),
            .subscriptions = parts.subscriptions.of(session),
            .lists = parts.list_changes.held_by(session),
            .last_question = parts.server_requests.last_id(),
            .loss_note = parts.losses.note_for_move(session, parts.holdings.any() ? loss : "")};
}

void unpack(Parts& parts, SessionId session, Belongings belongings) {
    parts.clients.at(session) = belongings.client;
    parts.clients.welcome(session);
    if (!parts.handshake.is_legacy()) {
        parts.handshake = std::move(belongings.handshake);
        parts.roots_wait.expect();
    }
    parts.shared_roots.adopt(session, belongings.roots);
    parts.logging.adopt(session, std::move(belongings.log_level));
    parts.subscriptions.adopt(session, belongings.subscriptions);
    parts.list_changes.adopt(session, belongings.lists,
                             parts.server.stage() == ServerLink::Stage::absent);
    parts.server_requests.skip_ids(belongings.last_question);
    parts.losses.adopt(session, std::move(belongings.loss_note));
}

}  // namespace mcpvisor::routing
