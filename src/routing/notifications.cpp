#include "mcpvisor/routing/notifications.hpp"

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

using mcp::Method;

void Notifications::route(const mcp::Message& message, bool is_watched, Instant now) {
    if (message.method == Method::cancelled) {
        if (!parts_.server_requests.cancel(message)) {
            cancel_stream(message, is_watched, now);
        }
        return;
    }
    if (const auto* list = mcp::list_kind_of(message.method)) {
        parts_.lists.note_announcement(*list);
    } else if (message.method == Method::task_status) {
        parts_.tasks.update(message.task_id, message.body, now);
    }
    if (const auto tag = json::member(message.meta, mcp::meta::subscription); !tag.empty()) {
        route_tagged(message, tag, is_watched, now);
        return;
    }
    switch (message.method) {
    case Method::progress: route_progress(message, now); break;
    case Method::log: parts_.logging.deliver(message); break;
    case Method::elicitation_complete: parts_.server_requests.complete_elicitation(message); break;
    case Method::task_status: {
        const auto* task = parts_.tasks.find(message.task_id);
        parts_.clients.send(task ? task->owner : parts_.server_requests.choose_session(message),
                            message.text);
        break;
    }
    default: broadcast(message, now);
    }
}

/// Of a client's requests, a server may cancel only those that stay open.
void Notifications::cancel_stream(const mcp::Message& message, bool is_watched, Instant now) {
    const auto target = json::member(message.body, "requestId");
    const Call* call = parts_.calls.find(read_call_id(target));
    if (call == nullptr || !mcp::is_stream(call->request.method)) {
        return;
    }
    if (call->request.method == Method::listen) {
        parts_.listens.end(*call, message, is_watched, now);
        return;
    }
    const Request request = parts_.calls.close(call->id).request;
    parts_.clients.conclude(request, mcp::Splice(message.text).replace(target, request.id).pieces(),
                            {Outcome::Kind::cancelled});
}

/// The tag is the id of the request on whose stream it belongs.
void Notifications::route_tagged(const mcp::Message& message, std::string_view tag, bool is_watched,
                                 Instant now) {
    const Call* call = parts_.calls.find(read_call_id(tag));
    if (call == nullptr || !call->request.session) {
        return;
    }
    const Request& request = call->request;
    if (message.method == Method::acknowledged && request.method == Method::listen) {
        parts_.listens.acknowledge(*call, std::string(message.text), is_watched);
        return;
    }
    const auto* list = mcp::list_kind_of(message.method);
    if (list == nullptr || parts_.calls.load(request.session).streams > 1 ||
        parts_.lists.is_news(request.session, *list, now)) {
        parts_.clients.send(request.session,
                            mcp::Splice(message.text).replace(tag, request.id).pieces(),
                            request.stream);
    }
}

void Notifications::route_progress(const mcp::Message& message, Instant now) {
    const auto token = json::member(message.body, mcp::meta::progress_token);
    const auto tell = [&](SessionId session, std::string_view theirs, StreamId stream) {
        if (!theirs.empty()) {
            parts_.clients.send(session, mcp::Splice(message.text).replace(token, theirs).pieces(),
                                stream);
        }
    };
    const CallId id = read_call_id(token);
    if (Call* call = parts_.calls.find(id)) {
        call->heard_at = now;
        tell(call->request.session, call->progress_token, call->request.stream);
    } else if (const auto* task = parts_.tasks.find(id)) {
        parts_.tasks.note_progress(id, now);
        tell(task->owner, task->progress_token, {});
    }
}

void Notifications::broadcast(const mcp::Message& message, Instant now) {
    Clients& clients = parts_.clients;
    const auto* list = mcp::list_kind_of(message.method);
    const auto uri = json::unquote(message.uri);
    for (const auto& [id, session] : clients.all()) {
        const bool wants_it = message.method == Method::resource_updated
                                  ? parts_.subscriptions.wants_update(id, uri)
                                  : session.is_initialized;
        if ((wants_it || id == clients.only()) && !clients.is_guest(id) &&
            (list == nullptr || parts_.lists.is_news(id, *list, now))) {
            clients.send(id, message.text);
        }
    }
}

}  // namespace mcpvisor::routing
