#include "mcpvisor/routing/dev_filter.hpp"

#include <utility>

#include "answers.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// A handshake's result, with tools on offer.
std::string offering_tools(std::string_view result) {
    return json::find(result, {"capabilities", "tools"}).starts_with('{')
               ? std::string(result)
               : json::with(result, {"capabilities", "tools"}, "{}");
}

/// An error that shows the server broken, and on which a client would give it up.
bool is_servers_fault(mcp::Method method, std::string_view error) {
    using enum mcp::ErrorCode;
    const bool is_vital = method == mcp::Method::initialize || method == mcp::Method::list_tools;
    const bool is_refusal = mcp::has_code(error, no_such_method) ||
                            mcp::has_code(error, invalid_params) ||
                            mcp::has_code(error, unsupported_version);
    return is_vital && !is_refusal;
}

}  // namespace

void DevFilter::forward(Request&& request, const mcp::Message& call, Instant now) {
    const SessionId reader = router_.clients.reader_of(request);
    request.output_mark = router_.outlet.mark_output();
    if (const auto inner = tools_.unwrap(call)) {
        request.is_unwrapped = true;
        router_.forward(std::move(request), mcp::scan(*inner), now);
    } else if (const auto answer = tools_.answer(reader, call)) {
        router_.clients.answer(request, *answer);
    } else {
        request.is_verbatim = tools_.is_app_only(call.name);
        router_.forward(std::move(request), call, now);
    }
}

std::optional<std::string> DevFilter::amend(const Request& request, const mcp::Message& answer) {
    if (mcp::is_greeting(request.method) && !answer.is_error) {
        return offering_tools(answer.body);
    }
    if (!is_models(request)) {
        return std::nullopt;
    }
    const SessionId reader = router_.clients.reader_of(request);
    const bool lists_tools = request.method == mcp::Method::list_tools;
    if (!answer.is_error) {
        if (request.method == mcp::Method::call_tool) {
            return tools_.amend(reader, request, answer.body);
        }
        return lists_tools ? std::optional(tools_.list(reader, answer.body)) : std::nullopt;
    }
    if (is_servers_fault(request.method, answer.body)) {
        return make_up_result(request);
    }
    const bool is_unoffered = mcp::has_code(answer.body, mcp::ErrorCode::no_such_method);
    const auto empty = is_unoffered ? promised_list(request) : std::nullopt;
    return empty && lists_tools ? tools_.list(reader, *empty) : empty;
}

bool DevFilter::stand_in(const Request& request) {
    if (!is_models(request)) {
        return false;
    }
    if (request.method == mcp::Method::discover && router_.handshake.era() != mcp::Era::modern) {
        // Any server can follow a handshake, but not every one a discovery.
        router_.clients.answer(request, mcp::refuse_discovery(request.id));
        return true;
    }
    const auto result = make_up_result(request);
    if (result) {
        pass_answer(router_, request, mcp::scan(mcp::result(request.id, *result)),
                    /*is_filters_own=*/true);
    }
    return result.has_value();
}

/// A handshake that we accept is replayed to the first process that does start.
std::optional<std::string> DevFilter::make_up_result(const Request& request) {
    Handshake& handshake = router_.handshake;
    if (request.method == mcp::Method::initialize && handshake.era() != mcp::Era::modern) {
        if (const auto hello = mcp::scan(request.text); !handshake.is_legacy()) {
            has_greeted_ = true;
            handshake.accept(hello, mcp::own_welcome(hello));
        }
        return offering_tools(handshake.result());
    }
    auto list = promised_list(request);
    if (list) {
        router_.list_changes.note_made_up(request.session, *mcp::list_kind_of(request.method));
    }
    if (list && request.method == mcp::Method::list_tools) {
        const auto latest = tools_.list(router_.clients.reader_of(request), {});
        return json::with(*list, {"tools"}, json::member(latest, "tools"));
    }
    return list;
}

/// An empty list, if clients were promised this one by us and not by the server.
std::optional<std::string> DevFilter::promised_list(const Request& request) const {
    const auto* const kind = mcp::list_kind_of(request.method);
    if (kind == nullptr || (kind != &tool_list && !has_greeted_)) {
        return std::nullopt;
    }
    const bool is_modern = request.era == mcp::Era::modern;
    return json::object({{kind->member, "[]"},
                         {"resultType", is_modern ? R"("complete")" : ""},
                         {"ttlMs", is_modern ? "0" : ""},
                         {"cacheScope", is_modern ? R"("private")" : ""}});
}

}  // namespace mcpvisor::routing
