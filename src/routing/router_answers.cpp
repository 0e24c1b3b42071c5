#include <fmt/core.h>

#include <utility>

#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {
namespace {

using mcp::Method;

/// A server that is shutting down says goodbye to its listens first. Clients don't listen again
/// after one, so it is kept back until it is clear that the process is staying.
constexpr Duration goodbye_delay = 500ms;

bool is_cacheable(Method method) {
    return method == Method::discover || method == Method::read_resource ||
           mcp::list_kind_of(method) != nullptr;
}

/// What a client that holds the old handshake can't learn of the new one.
Strings compare_handshakes(std::string_view before, std::string_view after) {
    Strings differences;
    const auto version = json::member(after, "protocolVersion");
    if (!json::same_scalar(json::member(before, "protocolVersion"), version)) {
        differences.push_back("protocol version " + json::unquote(version));
    }
    for (const std::string_view name :
         {"tools", "prompts", "resources", "logging", "completions"}) {
        const auto has_it = [&](std::string_view result) {
            return json::find(result, {"capabilities", name}).starts_with('{');
        };
        if (has_it(after) && !has_it(before)) {
            differences.emplace_back(name);
        }
    }
    return differences;
}

}  // namespace

void Router::take_answer(Calls::iterator found, const mcp::Message& message, Instant now) {
    const CallId id = found->first;
    if (found->second.request.method == Method::listen) {
        end_listen(found, message, now);
        return;
    }
    const auto closed = close(found);
    const Call& call = closed.mapped();
    const Request& request = call.request;
    if (request.method == Method::initialize || request.method == Method::discover) {
        take_greeting(request, message);
    }
    learn_from(id, call, message);
    if (mcp::list_kind_of(request.method) != nullptr && !is_guest(request.session)) {
        note_list(call, message, now);
    }

    if (request.session && request.method == Method::initialize && !message.is_error) {
        welcome(request);
    } else if (request.session) {
        const auto amended = amend(request, message);
        amended.empty() ? pass_answer(request, message) : pass_answer(request, mcp::scan(amended));
    }

    const bool was_greeting = id == greeting_;
    greeting_ = was_greeting ? CallId{} : greeting_;
    if (stage_ == Stage::addressed) {
        stage_ = Stage::answered;
    }
    if (was_greeting && takes_messages()) {
        greeted(now);
    }
}

void Router::pass_answer(const Request& request, const mcp::Message& reply) {
    mcp::Splice splice(reply.text);
    splice.replace(reply.id, request.id);
    if (is_watched_ && is_cacheable(request.method)) {
        splice.replace(reply.ttl, "0");
    }
    if (mcp::is_stream(request.method)) {
        splice.replace(json::member(reply.meta, mcp::meta::subscription), request.id);
    }
    conclude(request, splice.pieces(), Outcome::of(reply));
}

void Router::take_greeting(const Request& request, const mcp::Message& message) {
    const bool is_replay = request.text.empty();
    if (message.is_error) {
        if (is_replay && request.method == Method::initialize) {
            stage_ = Stage::refused;
            refusal_ = json::unquote(json::member(message.body, "message"));
        }
        return;
    }
    if (is_replay && !welcome_.empty() && client_count() > 0) {
        if (const auto news = compare_handshakes(welcome_, message.body); !news.empty()) {
            outlet_.report(notice(Severity::warning, Reason::protocol,
                                  fmt::format("now has {}, which a client learns of only when it "
                                              "connects; reconnect it once",
                                              mcpvisor::join(news, " and "))));
        }
    }
    if (request.method == Method::discover && !hello_.empty()) {
        return;
    }
    welcome_ = message.body;
    agreed_version_ = json::unquote(json::member(welcome_, "protocolVersion"));
    if (is_replay) {
        return;
    }
    const auto asked = mcp::scan(request.text);
    if (request.method == Method::initialize) {
        hello_ = asked.body.empty() ? "{}" : asked.body;
        modern_meta_.clear();
        is_confirmed_ = false;
    } else if (modern_meta_.empty()) {
        modern_meta_ = describe_client(asked.meta);
    }
}

void Router::learn_from(CallId id, const Call& call, const mcp::Message& message) {
    const Request& request = call.request;
    if (!request.session) {
        return;
    }
    if (mcp::is_task_query(request.method)) {
        if (message.is_error || request.method == Method::task_result) {
            tasks_.finish(call.subject);
        } else {
            tasks_.update(call.subject, message.body);
        }
    } else if (message.is_error) {
        for (const auto params :
             json::elements(json::find(message.body, {"data", "elicitations"}))) {
            note_elicitation(request.session, params);
        }
    } else if (request.method == Method::subscribe && !call.subject.empty()) {
        interests_.subscribe(request.session, call.subject);
    } else if (request.method == Method::set_level) {
        interests_.set_level(request.session, call.subject);
    } else if (!message.task.empty() || !message.task_id.empty()) {
        const auto task = message.task.empty() ? message.body : message.task;
        const auto task_id = json::member(task, "taskId");
        if (task_id.starts_with('"') && !json::member(task, "status").empty()) {
            tasks_.add(task_id, {request.session, id, call.progress_token});
            tasks_.update(task_id, task);
        }
    }
}

/// The few answers that need more than a new id; empty for the rest.
std::string Router::amend(const Request& request, const mcp::Message& message) const {
    if (message.is_error) {
        return {};
    }
    if (request.method == Method::discover && is_watched_) {
        return json::with(message.text, {"result"}, advertise(std::string(message.body)));
    }
    if (request.method != Method::list_tasks) {
        return {};
    }
    Strings own;
    const auto all = json::elements(json::member(message.body, "tasks"));
    for (const auto task : all) {
        const auto id = json::member(task, "taskId");
        if (has_task(id) ? !is_foreign_task(request.session, id)
                         : only_client() == request.session) {
            own.emplace_back(task);
        }
    }
    return own.size() == all.size() ? std::string()
                                    : json::with(message.text, {"result", "tasks"},
                                                 "[" + mcpvisor::join(own, ",") + "]");
}

/// Clients ignore announcements unless the server said that it makes them.
std::string Router::advertise(std::string result) const {
    for (const auto& kind : mcp::list_kinds) {
        if (is_watched_ && json::find(result, {"capabilities", kind.capability}).starts_with('{')) {
            result = json::with(result, {"capabilities", kind.capability, "listChanged"}, "true");
        }
    }
    return result;
}

void Router::welcome(const Request& request) {
    const auto result = advertise(welcome_);
    Session& session = sessions_.at(request.session);
    session.is_welcomed = true;
    for (const auto& kind : mcp::list_kinds) {
        session.announceable[index_of(kind)] =
            !is_guest(request.session) &&
            json::find(result, {"capabilities", kind.capability, "listChanged"}) == "true";
    }
    answer(request, mcp::result(request.id, result));
}

void Router::end_listen(Calls::iterator found, const mcp::Message& message, Instant now) {
    Call& call = found->second;
    if (is_retired_) {
        return;
    }
    const bool is_unsupported = json::member(message.body, "code") == "-32601";
    if (is_watched_ && is_unsupported) {
        acknowledge(call, mcp::notification(Method::acknowledged, R"({"notifications":{}})"));
    }
    if (is_watched_ && call.is_ours) {
        return;
    }
    const auto& id = call.request.id;
    const bool is_response = message.kind == mcp::Message::Kind::response;
    mcp::Splice splice(message.text);
    splice.replace(is_response ? message.id : json::member(message.body, "requestId"), id)
        .replace(json::member(message.meta, mcp::meta::subscription), id);
    if (!call.is_acknowledged) {
        conclude(call.request, splice.pieces(), Outcome::of(message));
        close(found);
        return;
    }
    call.goodbye.clear();
    for (const auto piece : splice.pieces()) {
        call.goodbye += piece;
    }
    call.goodbye_due = now + goodbye_delay;
    goodbye_due_ = std::min(goodbye_due_, call.goodbye_due);
}

void Router::tick(Instant now) {
    if (now < goodbye_due_) {
        return;
    }
    goodbye_due_ = never;
    for (auto found = calls_.begin(); found != calls_.end() && !is_retired_;) {
        const auto current = found++;
        if (now < current->second.goodbye_due) {
            goodbye_due_ = std::min(goodbye_due_, current->second.goodbye_due);
        } else {
            const auto closed = close(current);
            answer(closed.mapped().request, closed.mapped().goodbye);
        }
    }
}

}  // namespace mcpvisor::routing
