// Takes each notification of the server's to those that it is for.

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

using mcp::Method;

/// Of a client's requests, a server may cancel only those that stay open.
void Router::cancel_stream(const mcp::Message& message, Instant now) {
    const auto target = json::member(message.body, "requestId");
    const Call* call = calls.find(read_call_id(target));
    if (call == nullptr || !mcp::is_stream(call->request.method)) {
        return;
    }
    if (call->request.method == Method::listen) {
        listens.end(*call, message, is_watched, now);
        return;
    }
    const Request request = calls.close(call->id).request;
    clients.conclude(request, mcp::Splice(message.text).replace(target, request.id).pieces(),
                     {Outcome::Kind::cancelled});
}

/// The tag is the id of the request on whose stream it belongs.
void Router::route_tagged(const mcp::Message& message, std::string_view tag, Instant now) {
    const Call* call = calls.find(read_call_id(tag));
    if (call == nullptr || !call->request.session) {
        return;
    }
    const Request& request = call->request;
    if (message.method == Method::acknowledged && request.method == Method::listen) {
        listens.acknowledge(*call, std::string(message.text), is_watched);
        return;
    }
    const auto* list = mcp::list_kind_of(message.method);
    if (list == nullptr || calls.load(request.session).streams > 1 ||
        list_changes.is_news(request.session, *list, now)) {
        clients.send(request.session, mcp::Splice(message.text).replace(tag, request.id).pieces(),
                     request.stream);
    }
}

void Router::route_progress(const mcp::Message& message, Instant now) {
    const auto token = json::member(message.body, mcp::meta::progress_token);
    const auto tell = [&](SessionId session, std::string_view theirs, StreamId stream) {
        if (!theirs.empty()) {
            clients.send(session, mcp::Splice(message.text).replace(token, theirs).pieces(),
                         stream);
        }
    };
    const CallId id = read_call_id(token);
    if (Call* call = calls.find(id)) {
        call->heard_at = now;
        tell(call->request.session, call->progress_token, call->request.stream);
    } else if (const auto* task = tasks.find(id)) {
        tasks.note_progress(id, now);
        tell(task->owner, task->progress_token, {});
    }
}

void Router::broadcast(const mcp::Message& message, Instant now) {
    const auto* list = mcp::list_kind_of(message.method);
    const auto uri = json::unquote(message.uri);
    for (const auto& [id, session] : clients.each()) {
        const bool wants_it = id == clients.only() || (message.method == Method::resource_updated
                                                           ? subscriptions.wants_update(id, uri)
                                                           : session.is_initialized);
        if (wants_it && (list == nullptr || list_changes.is_news(id, *list, now))) {
            clients.send(id, message.text);
        }
    }
}

void Router::route_notification(const mcp::Message& message, Instant now) {
    if (message.method == Method::cancelled) {
        if (!server_requests.cancel(message)) {
            cancel_stream(message, now);
        }
        return;
    }
    if (const auto* list = mcp::list_kind_of(message.method)) {
        lists.note_announcement(*list);
    } else if (message.method == Method::task_status) {
        tasks.update(message.task_id, message.body, now);
    } else if (message.method == Method::progress) {
        cancelled.note_progress(
            read_call_id(json::member(message.body, mcp::meta::progress_token)));
    }
    if (const auto tag = json::member(message.meta, mcp::meta::subscription); !tag.empty()) {
        route_tagged(message, tag, now);
        return;
    }
    switch (message.method) {
    case Method::progress: route_progress(message, now); break;
    case Method::log: logging.deliver(message); break;
    case Method::elicitation_complete: server_requests.complete_elicitation(message); break;
    case Method::task_status: {
        const auto* task = tasks.find(message.task_id);
        clients.send(task ? task->owner : server_requests.choose_session(message), message.text);
        break;
    }
    default: broadcast(message, now);
    }
}

}  // namespace mcpvisor::routing
