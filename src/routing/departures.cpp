#include "mcpvisor/routing/departures.hpp"

#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// Takes a call from its client, and adds to `uris` what it would have subscribed to. Returns
/// whether the server should be told to stop work on it.
bool withdraw(Router& router, CallId id, Abort abort, std::set<std::string>& uris) {
    const Call& call = router.calls.at(id);
    if (call.request.method == mcp::Method::subscribe && !call.subject.empty()) {
        uris.insert(call.subject);
    }
    router.cancelled.add(call, router.clients.role_of(call.request.session).is_client);
    // A start goes on as our own, so that a client that tries again finds it done.
    const Request request =
        id == router.server.greeting() ? router.calls.disown(id) : router.calls.close(id).request;
    router.clients.abort(request,
                         router.listens.forget(id) ? Abort{.outcome = abort.outcome} : abort);
    // A cancellation would fix the era of a process that has seen nothing but discoveries.
    return request.method != mcp::Method::discover && router.server.takes_messages();
}

}  // namespace

void cancel_call(Router& router, SessionId session, const mcp::Message& cancellation) {
    const auto target = json::member(cancellation.body, "requestId");
    const CallId id = router.calls.find_own(session, target);
    if (!id) {
        return;
    }
    const auto number = std::to_string(id.value);
    std::set<std::string> uris;  // the server may have taken it in already
    if (withdraw(router, id, {.outcome = Outcome::Kind::cancelled}, uris)) {
        router.server.send(mcp::Splice(cancellation.text).replace(target, number).pieces());
    }
    router.subscriptions.release(std::move(uris));
}

void give_up_call(Router& router, CallId id, std::string_view why) {
    std::set<std::string> uris;
    if (withdraw(router, id, {why, Outcome::Kind::server_failed}, uris)) {
        router.server.send(mcp::cancellation(std::to_string(id.value), "it has timed out"));
    }
    router.subscriptions.release(std::move(uris));
}

void remove_session(Router& router, SessionId session, Abort abort) {
    constexpr std::string_view why = "the client has left";
    std::set<std::string> uris;
    for (const CallId id :
         router.calls.select([&](const Call& call) { return call.request.session == session; })) {
        if (withdraw(router, id, abort, uris)) {
            router.server.send(mcp::cancellation(std::to_string(id.value), why));
        }
    }
    router.server_requests.refuse_all(session, why);
    router.server_requests.forget(session);
    router.subscriptions.forget(session, std::move(uris));
    router.logging.forget(session);
    router.tasks.abandon(session);
    if (!router.clients.role_of(session).is_stateless) {
        router.continuations.abandon(session);
    }
    router.list_changes.forget(session);
    router.losses.forget(session);
    router.shared_roots.forget(session);
    const auto left = router.calls.load(session);
    ensure(left.awaited == 0 && left.streams == 0);  // no call outlives its session
    router.calls.forget(session);
    router.clients.remove(session);
}

Belongings pack(const Router& router, SessionId session, const std::string& loss) {
    return {.client = router.clients.at(session),
            .handshake = router.handshake,
            .roots = router.shared_roots.of(session),
            .roots_habit = router.roots_wait.habit(),
            .log_level = router.logging.level_of(session),
            .subscriptions = router.subscriptions.of(session),
            .lists = router.list_changes.held_by(session),
            .last_question = router.server_requests.last_id(),
            .loss_note = router.losses.note_for_move(session, router.holdings.any() ? loss : "")};
}

void unpack(Router& router, SessionId session, Belongings belongings) {
    router.clients.at(session) = belongings.client;
    router.clients.welcome(session);
    if (!router.handshake.is_legacy()) {
        router.handshake = std::move(belongings.handshake);
        router.roots_wait.expect(belongings.roots_habit);
    }
    router.shared_roots.adopt(session, belongings.roots);
    router.logging.adopt(session, std::move(belongings.log_level));
    router.subscriptions.adopt(session, belongings.subscriptions);
    router.list_changes.adopt(session, belongings.lists,
                              router.server.stage() == ServerLink::Stage::absent);
    router.server_requests.skip_ids(belongings.last_question);
    router.losses.adopt(session, std::move(belongings.loss_note));
}

}  // namespace mcpvisor::routing
