#include "answers.hpp"

#include "mcpvisor/mcp/compose.hpp"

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

void learn_from(Router& router, const Call& call, const mcp::Message& answer, Instant now) {
    const Request& request = call.request;
    if (mcp::is_greeting(request.method)) {
        router.greeter.note_answer(request, answer);
    } else if (mcp::list_kind_of(request.method) != nullptr) {
        router.lists.note_answer(call, answer, now);
    }
    if (request.method == mcp::Method::list_tools) {
        router.holdings.note_tools(answer.body);
    }
    if (!request.session) {
        return;
    }
    if (answer.is_error) {
        for (const auto params :
             json::elements(json::find(answer.body, {"data", "elicitations"}))) {
            router.server_requests.note_elicitation(request.session, params);
        }
    } else if (request.method == mcp::Method::subscribe && !call.subject.empty()) {
        router.subscriptions.add(request.session, call.subject);
    } else if (request.method == mcp::Method::set_level) {
        router.logging.set_level(request.session, call.subject);
    } else if (!answer.request_state.empty() && request.era == mcp::Era::modern) {
        router.continuations.open(request.session, answer, now);
    }
    router.tasks.note_answer(call, answer, now);
}

/// Nothing if the result goes as it came.
std::optional<std::string> amend_result(Router& router, const Request& request,
                                        std::string_view result) {
    if (mcp::is_greeting(request.method) && router.lists_may_change) {
        return ListChanges::advertise(std::string(result));
    }
    if (request.method == mcp::Method::list_tasks) {
        return router.tasks.own_list(request.session, result);
    }
    if ((!router.losses.any() && request.note.empty()) || request.is_verbatim ||
        !router.clients.role_of(request.session).has_model) {
        return std::nullopt;
    }
    auto noted =
        request.note.empty() ? std::nullopt : with_note(result, request.method, request.note);
    auto more = router.losses.add_to(noted ? *noted : result, request.method,
                                     router.clients.reader_of(request));
    return more ? std::move(more) : std::move(noted);
}

/// A failed call's answer with what the server has printed; nothing if it goes as it came.
std::optional<std::string> with_output(Router& router, const Request& request,
                                       const mcp::Message& answer) {
    if (!request.output_mark || request.is_verbatim || !(answer.is_error || answer.is_tool_error)) {
        return std::nullopt;
    }
    const auto output = router.outlet.output_since(*request.output_mark);
    if (output.empty()) {
        return std::nullopt;
    }
    const auto note = std::string(mcp::signature).append(mcp::output_heading).append(output);
    if (!answer.is_error) {
        return with_result(answer, mcp::with_text(answer.body, note));
    }
    const auto own = json::unquote(json::member(answer.body, "message"));
    return json::with(answer.text, {"error", "message"}, mcp::quote_text(own + "\n" + note));
}

void pass_handshake(Router& router, const Request& request, std::string_view result) {
    router.clients.at(request.session).has_handshake = true;
    router.list_changes.note_handshake(request.session, result);
    router.clients.answer(request, mcp::result(request.id, result));
}

}  // namespace

void take_answer(Router& router, const Call& call, const mcp::Message& answer, Instant now) {
    try {
        learn_from(router, call, answer, now);
        if (call.request.session) {
            const auto noted = with_output(router, call.request, answer);
            noted ? pass_answer(router, call.request, mcp::scan(*noted))
                  : pass_answer(router, call.request, answer);
        }
    } catch (const std::exception& error) {
        router.clients.fail(call.request, error.what());  // nobody else has it now
        throw;
    }
}

void pass_answer(Router& router, const Request& request, const mcp::Message& answer,
                 bool is_filters_own) {
    const auto conclude = [&](const mcp::Message& message) {
        mcp::Splice splice(message.text);
        splice.replace(message.id, request.id);
        if (router.lists_may_change && is_cacheable(request.method)) {
            splice.replace(message.ttl, "0");
        }
        if (mcp::is_stream(request.method)) {
            splice.replace(json::member(message.meta, mcp::meta::subscription), request.id);
        }
        router.clients.conclude(request, splice.pieces(), Outcome::of(message));
    };
    const bool is_filtered = router.filter && !request.is_verbatim && !is_filters_own;
    auto amended = is_filtered ? router.filter(request, answer) : std::nullopt;
    if (answer.is_error && !amended) {
        conclude(answer);
        return;
    }
    if (auto more = amend_result(router, request, amended ? *amended : answer.body)) {
        amended = std::move(more);
    }
    if (request.method == mcp::Method::initialize) {
        pass_handshake(router, request, amended ? *amended : answer.body);
    } else {
        amended ? conclude(mcp::scan(with_result(answer, *amended))) : conclude(answer);
    }
}

}  // namespace mcpvisor::routing
