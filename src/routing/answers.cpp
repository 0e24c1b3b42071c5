#include "answers.hpp"

#include <optional>
#include <string>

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

std::string advertise(const Parts& parts, std::string_view greeting) {
    return parts.is_watched ? ListChanges::advertise(std::string(greeting)) : std::string(greeting);
}

/// Nothing if the result goes as it came.
std::optional<std::string> amend_result(Parts& parts, const Request& request,
                                        std::string_view result) {
    if (request.method == mcp::Method::discover && parts.is_watched) {
        return advertise(parts, result);
    }
    if (request.method == mcp::Method::list_tasks) {
        return parts.tasks.own_list(request.session, result);
    }
    const bool may_be_owed_note = parts.losses.any() && !request.is_verbatim &&
                                  parts.clients.role_of(request.session).has_model;
    return may_be_owed_note
               ? parts.losses.add_to(result, request.method, parts.clients.reader_of(request))
               : std::nullopt;
}

void pass_handshake(Parts& parts, const Request& request, std::string_view servers_result) {
    const auto result = advertise(parts, servers_result);
    parts.clients.at(request.session).has_handshake = true;
    parts.list_changes.note_handshake(request.session, result);
    parts.clients.answer(request, mcp::result(request.id, result));
}

void pass_under_own_id(Parts& parts, const Request& request, const mcp::Message& answer) {
    mcp::Splice splice(answer.text);
    splice.replace(answer.id, request.id);
    if (parts.is_watched && is_cacheable(request.method)) {
        splice.replace(answer.ttl, "0");
    }
    if (mcp::is_stream(request.method)) {
        splice.replace(json::member(answer.meta, mcp::meta::subscription), request.id);
    }
    parts.clients.conclude(request, splice.pieces(), Outcome::of(answer));
}

}  // namespace

void pass_answer(Parts& parts, const Request& request, const mcp::Message& answer) {
    const bool is_filtered = parts.filter != nullptr && !request.is_verbatim;
    if (const auto result = is_filtered ? parts.filter->amend(request, answer) : std::nullopt) {
        pass_unfiltered(parts, request, mcp::scan(with_result(answer, *result)));
    } else {
        pass_unfiltered(parts, request, answer);
    }
}

void pass_unfiltered(Parts& parts, const Request& request, const mcp::Message& answer) {
    if (request.method == mcp::Method::initialize && !answer.is_error) {
        pass_handshake(parts, request, answer.body);
    } else if (const auto result =
                   answer.is_error ? std::nullopt : amend_result(parts, request, answer.body)) {
        pass_under_own_id(parts, request, mcp::scan(with_result(answer, *result)));
    } else {
        pass_under_own_id(parts, request, answer);
    }
}

}  // namespace mcpvisor::routing
