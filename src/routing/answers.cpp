// What an answer tells us, and what its session gets of it. Most need only their own id back.

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {
namespace {

bool is_cacheable(mcp::Method method) {
    return method == mcp::Method::discover || method == mcp::Method::read_resource ||
           mcp::list_kind_of(method) != nullptr;
}

std::string with_result(const mcp::Message& answer, std::string_view result) {
    return answer.is_error ? mcp::result(answer.id, result)
                           : json::with(answer.text, {"result"}, result);
}

}  // namespace

void Router::take_answer(const Call& call, const mcp::Message& answer, Instant now) {
    try {
        learn_from(call, answer, now);
        if (call.request.session) {
            pass_answer(call.request, answer);
        }
    } catch (const std::exception& error) {
        clients.fail(call.request, error.what());  // nobody else has it now
        throw;
    }
    if (server.answered(call.id)) {
        greeter.replay(now);
    }
}

void Router::learn_from(const Call& call, const mcp::Message& answer, Instant now) {
    const Request& request = call.request;
    if (mcp::is_greeting(request.method)) {
        greeter.note_answer(request, answer);
    } else if (mcp::list_kind_of(request.method) != nullptr) {
        lists.note_answer(call, answer, now);
    }
    if (request.method == mcp::Method::list_tools) {
        holdings.note_tools(answer.body);
    }
    if (!request.session) {
        return;
    }
    if (answer.is_error) {
        for (const auto params :
             json::elements(json::find(answer.body, {"data", "elicitations"}))) {
            server_requests.note_elicitation(request.session, params);
        }
    } else if (request.method == mcp::Method::subscribe && !call.subject.empty()) {
        subscriptions.add(request.session, call.subject);
    } else if (request.method == mcp::Method::set_level) {
        logging.set_level(request.session, call.subject);
    } else if (!answer.request_state.empty() && request.era == mcp::Era::modern) {
        continuations.open(request.session, answer, now);
    }
    tasks.note_answer(call, answer, now);
}

/// Nothing if the result goes as it came.
std::optional<std::string> Router::amend_result(const Request& request, std::string_view result) {
    if (mcp::is_greeting(request.method) && is_watched) {
        return ListChanges::advertise(std::string(result));
    }
    if (request.method == mcp::Method::list_tasks) {
        return tasks.own_list(request.session, result);
    }
    const bool may_be_owed_note =
        losses.any() && !request.is_verbatim && clients.role_of(request.session).has_model;
    return may_be_owed_note ? losses.add_to(result, request.method, clients.reader_of(request))
                            : std::nullopt;
}

void Router::pass_answer(const Request& request, const mcp::Message& answer, bool is_filters_own) {
    const auto conclude = [&](const mcp::Message& message) {
        mcp::Splice splice(message.text);
        splice.replace(message.id, request.id);
        if (is_watched && is_cacheable(request.method)) {
            splice.replace(message.ttl, "0");
        }
        if (mcp::is_stream(request.method)) {
            splice.replace(json::member(message.meta, mcp::meta::subscription), request.id);
        }
        clients.conclude(request, splice.pieces(), Outcome::of(message));
    };
    const bool is_filtered = filter && !request.is_verbatim && !is_filters_own;
    auto amended = is_filtered ? filter(request, answer) : std::nullopt;
    if (answer.is_error && !amended) {
        conclude(answer);
        return;
    }
    if (auto more = amend_result(request, amended ? *amended : answer.body)) {
        amended = std::move(more);
    }
    if (request.method == mcp::Method::initialize) {
        const std::string_view result = amended ? *amended : answer.body;
        clients.at(request.session).has_handshake = true;
        list_changes.note_handshake(request.session, result);
        clients.answer(request, mcp::result(request.id, result));
    } else {
        amended ? conclude(mcp::scan(with_result(answer, *amended))) : conclude(answer);
    }
}

}  // namespace mcpvisor::routing
