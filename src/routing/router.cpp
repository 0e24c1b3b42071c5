#include "mcpvisor/routing/router.hpp"

#include <algorithm>
#include <utility>

#include "answers.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/departures.hpp"
#include "notifications.hpp"

namespace mcpvisor::routing {
namespace {

using mcp::ErrorCode;
using mcp::Method;
using Kind = mcp::Message::Kind;
using Stage = ServerLink::Stage;

std::string subject_of(const mcp::Message& message) {
    switch (message.method) {
    case Method::call_tool: return {};
    case Method::subscribe: return json::unquote(message.uri);
    case Method::set_level: return json::unquote(json::member(message.body, "level"));
    default: return std::string(message.task_id);
    }
}

}  // namespace

// From clients

/// Null if it has been answered already.
Call* Router::open(Request&& request, const mcp::Message& message) {
    if (!mcp::is_greeting(request.method) && request.method != Method::ping) {
        clients.welcome(request.session);
        handshake.fix_era();
        recorder.begin();
    } else if (request.method == Method::initialize) {
        greeter.refuse_discoveries(request.session);
        clients.note_capabilities(request.session, json::member(message.body, "capabilities"));
    }
    continuations.close(message);
    if (const auto answer = answer_locally(request, message)) {
        clients.answer(request, *answer);
        return nullptr;
    }
    if (shares_handshake(request)) {
        pass_answer(*this, request, mcp::scan(mcp::result(request.id, handshake.result())));
        return nullptr;
    }
    const Method method = request.method;
    if (const auto* kind = mcp::list_kind_of(method)) {
        list_changes.note_request(request.session, *kind);
    }
    if (mcp::is_repeatable(method) || method == Method::listen) {
        request.text = message.text;
    }
    Call& call = calls.open(std::move(request));
    call.subject = subject_of(message);
    call.progress_token = json::member(message.meta, mcp::meta::progress_token);
    call.wants_logs = !json::member(message.meta, mcp::meta::log_level).empty();
    return &call;
}

void Router::answer_asleep(Request&& request, const mcp::Message& message, const Profile& profile,
                           const Answer& answer, Instant now) {
    if (handshake.era() == mcp::Era::unknown && profile.audience.era == mcp::Era::modern) {
        handshake.assume_modern(message);
        handshake.accept_replay(Method::discover, profile.greeting);
    }
    if (profile.asks_at_start) {
        roots_wait.expect(RootsWait::Habit::at_start);
    }
    if (profile.asks_for_roots) {
        roots_wait.expect(RootsWait::Habit::in_call);
        shared_roots.expect();
    }
    const Call* call = open(std::move(request), message);
    if (call != nullptr && message.method == Method::listen) {
        listens.acknowledge(*call, mcp::notification(Method::acknowledged, answer.body), true);
    } else if (call != nullptr) {
        take_answer(*this, calls.close(call->id), mcp::scan(answer.to("0")), now);
    }
    // The process that gave this profile had no discovery, so a waking call needn't wait for one.
    if (profile.audience.era == mcp::Era::modern && profile.greeting.empty()) {
        server.note_discovery(ServerLink::Discovery::ignored);
    }
    // The process of a check has had its replay, and a call may yet take it over.
    if (call != nullptr && server.takes_messages() && message.method == Method::listen) {
        server.send_call(call->id, message);
    } else if (server.takes_messages() && message.method == Method::set_level) {
        logging.replay();
    } else if (const auto* kind = mcp::list_kind_of(message.method)) {
        list_changes.note_replayed(*kind, profile.list(*kind));
    }
}

void Router::forward(Request&& request, const mcp::Message& message, Instant now) {
    Call* const opened = open(std::move(request), message);
    if (opened == nullptr) {
        return;
    }
    opened->heard_at = now;
    const Call& call = *opened;
    const Method method = message.method;
    if (mcp::is_call(method)) {
        recorder.note_call(call.id, message);
        holdings.note_call(message);
        if (clients.role_of(call.request.session).has_model) {
            losses.note_user(clients.reader_of(call.request));
        }
    }
    const bool is_first_probe = method == Method::discover && server.stage() == Stage::unaddressed;
    if (method == Method::initialize || is_first_probe) {
        server.await_greeting(call.id);
    }
    if (method == Method::set_level) {
        server.send_call(call.id, mcp::scan(logging.widen(call.request.session, message)));
    } else {
        server.send_call(call.id, message);
    }
}

/// The answer to a request that the server need not, or must not, see.
std::optional<std::string> Router::answer_locally(const Request& request,
                                                  const mcp::Message& message) {
    const SessionId session = request.session;
    const auto load = calls.load(session);
    const bool is_stream_too_many =
        mcp::is_stream(request.method) && load.streams >= bounds.streams;
    if (load.awaited >= bounds.in_flight || is_stream_too_many) {
        return mcp::own_error(request.id,
                              "too many requests are open; wait for answers, or cancel some");
    }
    // Only a client's handshake may take a process out of its era.
    if (request.method == Method::initialize && handshake.era() == mcp::Era::modern &&
        !clients.role_of(session).is_client) {
        return mcp::refuse_era(message);
    }
    if (request.method == Method::discover &&
        server.discovery() == ServerLink::Discovery::ignored) {
        return mcp::refuse_discovery(request.id);
    }
    if (request.method == Method::subscribe &&
        subscriptions.count(session) >= bounds.subscriptions) {
        return mcp::own_error(request.id, "too many subscriptions; unsubscribe from some");
    }
    if (request.method == Method::unsubscribe &&
        !subscriptions.remove(session, json::unquote(message.uri))) {
        return mcp::result(request.id, "{}");
    }
    if (tasks.names_foreign_task(session, message)) {
        return mcp::error(request.id, ErrorCode::invalid_params, "no such task");
    }
    return std::nullopt;
}

/// A second handshake would replace the first client's identity in some servers.
bool Router::shares_handshake(const Request& request) const {
    if (request.method != Method::initialize || !handshake.is_legacy()) {
        return false;
    }
    const bool is_own_again =
        clients.at(request.session).has_handshake && clients.only() == request.session;
    return !is_own_again;
}

void Router::pass_on(SessionId session, const mcp::Message& message, Instant now) {
    if (message.kind == Kind::response) {
        server_requests.respond(session, message, now);
    } else if (message.method == Method::cancelled) {
        cancel_call(*this, session, message);
    } else if (message.method == Method::progress) {
        server_requests.report_progress(session, message);
    } else if (message.method == Method::initialized) {
        clients.at(session).is_initialized = true;
        if (clients.role_of(session).is_client || handshake.is_legacy()) {
            handshake.confirm();
            server.confirm(message.text);
            if (server.takes_messages()) {
                roots_wait.note_initialized(now);
            }
            recorder.begin();
        }
    } else if (message.method != Method::roots_changed ||
               (shared_roots.note_change(session) && server.is_open())) {
        server.send(message.text);
    }
}

// From the server

void Router::from_server(const mcp::Message& message, Instant now) {
    const bool is_answer = message.kind == Kind::response;
    const Call* const call = is_answer ? calls.find(read_call_id(message.id)) : nullptr;
    cancelled.tick(now);
    const bool answers_nothing = is_answer && call == nullptr;
    if (message.fault != mcp::Message::Fault::none || answers_nothing) {
        if (is_answer) {
            cancelled.note_answer(read_call_id(message.id));
        }
        if (const auto answer = strays.take(message, now)) {
            from_server(mcp::scan(*answer), now);
        }
        return;
    }
    if (is_answer) {
        strays.note_answered(read_call_id(message.id));
    }
    if (server.stage() == Stage::absent) {
        return;
    }
    if (message.kind == Kind::request) {
        if (warm_up.holds_back(message)) {
            return;
        }
        if (message.method == Method::list_roots) {
            recorder.note_roots_request();
        }
        server_requests.forward(message, now);
    } else if (call == nullptr) {
        route_notification(*this, message, now);
    } else if (call->request.method == Method::listen) {
        listens.end(*call, message, lists_may_change, now);
    } else if (message.is_error && call->request.method == Method::initialize &&
               server.is_on_trial()) {
        server.refused(json::unquote(json::member(message.body, "message")));
    } else {
        const CallId id = call->id;
        if (!message.is_error && call->request.method != Method::ping) {
            server.note_served(call->request.method);
        }
        roots_wait.note_service();
        take_answer(*this, calls.close(id), message, now);
        if (server.answered(id)) {
            greeter.replay(now);
        }
    }
}

void Router::drop_from_server(const mcp::Message& message, std::string_view why, Instant now) {
    if (message.is_request() && !message.id.empty()) {
        server.reply(mcp::own_error(message.id, why, ErrorCode::invalid_request));
        return;
    }
    const CallId id = read_call_id(message.id);
    if (message.kind != Kind::response || !calls.contains(id)) {
        return;
    }
    if (message.fault == mcp::Message::Fault::not_json && listens.is_acknowledged(id)) {
        return;  // nobody waits for this answer, and it may be stray text
    }
    if (id == server.greeting()) {
        server.refused(std::string(why));
    }
    const Call call = calls.close(id);
    listens.forget(id);
    clients.fail(call.request, why);
    lists.note_lost(call, now);
}

std::vector<Request> Router::write_off(Instant now) {
    server.lost();
    tasks.finish_all();
    continuations.close_all();
    roots_wait.cancel();
    shared_roots.lost();
    cancelled.clear();
    server_requests.cancel_all();
    listens.keep_all();
    std::vector<Request> lost;
    for (const CallId id :
         calls.select([&](const Call& call) { return !listens.is_acknowledged(call.id); })) {
        Call call = calls.close(id);
        lists.note_lost(call, now);
        if (call.request.method == Method::call_tool) {
            losses.forget(clients.reader_of(call.request));  // its failure tells of the loss
        }
        if (call.request.session) {
            lost.push_back(std::move(call.request));
        }
    }
    warm_up.end();
    return lost;
}

Instant Router::deadline() const {
    return std::min({listens.deadline(), continuations.deadline(), roots_wait.deadline(),
                     shared_roots.deadline(), server_requests.deadline(), strays.deadline(),
                     tasks.deadline(), warm_up.deadline()});
}

void Router::tick(Instant now) {
    listens.tick(now);
    continuations.tick(now);
    roots_wait.tick(now);
    shared_roots.tick(now);
    server_requests.tick(now);
    recorder.note_habit(roots_wait.habit() == RootsWait::Habit::at_start);
    recorder.tick(shared_roots.given());
    warm_up.tick(now);
    cancelled.tick(now);
    tasks.tick(now);
    while (const auto answer = strays.take_due(now)) {
        from_server(mcp::scan(*answer), now);
    }
}

}  // namespace mcpvisor::routing
