#include "notifications.hpp"

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

using mcp::Method;

/// Of a client's requests, a server may cancel only those that stay open.
void cancel_stream(Router& router, const mcp::Message& message, Instant now) {
    const auto target = json::member(message.body, "requestId");
    const Call* call = router.calls.find(read_call_id(target));
    if (call == nullptr || !mcp::is_stream(call->request.method)) {
        return;
    }
    if (call->request.method == Method::listen) {
        router.listens.end(*call, message, router.lists_may_change, now);
        return;
    }
    const Request request = router.calls.close(call->id).request;
    router.clients.conclude(request, mcp::Splice(message.text).replace(target, request.id).pieces(),
                            {Outcome::Kind::cancelled});
}

/// The tag is the id of the request on whose stream it belongs.
void route_tagged(Router& router, const mcp::Message& message, std::string_view tag, Instant now) {
    const Call* call = router.calls.find(read_call_id(tag));
    if (call == nullptr || !call->request.session) {
        return;
    }
    const Request& request = call->request;
    if (message.method == Method::acknowledged && request.method == Method::listen) {
        router.listens.acknowledge(*call, std::string(message.text), router.lists_may_change);
        return;
    }
    const auto* list = mcp::list_kind_of(message.method);
    if (list == nullptr || router.calls.load(request.session).streams > 1 ||
        router.list_changes.is_news(request.session, *list, now)) {
        router.clients.send(request.session,
                            mcp::Splice(message.text).replace(tag, request.id).pieces(),
                            request.stream);
    }
}

void route_progress(Router& router, const mcp::Message& message, Instant now) {
    const auto token = json::member(message.body, mcp::meta::progress_token);
    const auto tell = [&](SessionId session, std::string_view theirs, StreamId stream) {
        if (!theirs.empty()) {
            router.clients.send(session, mcp::Splice(message.text).replace(token, theirs).pieces(),
                                stream);
        }
    };
    const CallId id = read_call_id(token);
    if (Call* call = router.calls.find(id)) {
        call->heard_at = now;
        tell(call->request.session, call->progress_token, call->request.stream);
    } else if (const auto* task = router.tasks.find(id)) {
        router.tasks.note_progress(id, now);
        tell(task->owner, task->progress_token, {});
    }
}

void broadcast(Router& router, const mcp::Message& message, Instant now) {
    const auto* list = mcp::list_kind_of(message.method);
    const auto uri = json::unquote(message.uri);
    for (const auto& [id, session] : router.clients.each()) {
        const bool wants_it =
            id == router.clients.only() ||
            (message.method == Method::resource_updated ? router.subscriptions.wants_update(id, uri)
                                                        : session.is_initialized);
        if (wants_it && (list == nullptr || router.list_changes.is_news(id, *list, now))) {
            router.clients.send(id, message.text);
        }
    }
}

}  // namespace

void route_notification(Router& router, const mcp::Message& message, Instant now) {
    if (message.method == Method::cancelled) {
        if (!router.server_requests.cancel(message)) {
            cancel_stream(router, message, now);
        }
        return;
    }
    if (const auto* list = mcp::list_kind_of(message.method)) {
        router.lists.note_announcement(*list);
        if (router.warm_up.is_checking() && router.list_changes.is_comparing(*list)) {
            return;  // it may only be catching up with its profile
        }
    } else if (message.method == Method::task_status) {
        router.tasks.update(message.task_id, message.body, now);
    } else if (message.method == Method::progress) {
        router.cancelled.note_progress(
            read_call_id(json::member(message.body, mcp::meta::progress_token)));
    }
    if (const auto tag = json::member(message.meta, mcp::meta::subscription); !tag.empty()) {
        route_tagged(router, message, tag, now);
        return;
    }
    switch (message.method) {
    case Method::progress: route_progress(router, message, now); break;
    case Method::log: router.logging.deliver(message); break;
    case Method::elicitation_complete: router.server_requests.complete_elicitation(message); break;
    case Method::task_status: {
        const auto* task = router.tasks.find(message.task_id);
        router.clients.send(task ? task->owner : router.server_requests.choose_session(message),
                            message.text);
        break;
    }
    default: broadcast(router, message, now);
    }
}

}  // namespace mcpvisor::routing
