#include "mcpvisor/mcp/compose.hpp"

#include <utf8.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::mcp {
namespace {

constexpr std::string_view rpc_version = R"("2.0")";
constexpr std::string_view own_identity =
    R"({"name":"mcpvisor","version":")" MCPVISOR_VERSION R"("})";

}  // namespace

std::string quote_text(std::string_view text) {
    return json::quote(utf8::replace_invalid(text));
}

bool has_code(std::string_view error, ErrorCode code) {
    return json::member(error, "code") == std::to_string(static_cast<int>(code));
}

std::string request(std::string_view id, Method method, std::string_view params) {
    return request(id, name_of(method), params);
}

std::string request(std::string_view id, std::string_view method, std::string_view params) {
    return json::object({{"jsonrpc", rpc_version},
                         {"id", id},
                         {"method", json::quote(method)},
                         {"params", params}});
}

std::string notification(Method method, std::string_view params) {
    return request({}, method, params);
}

std::string result(std::string_view id, std::string_view value) {
    return json::object({{"jsonrpc", rpc_version}, {"id", id}, {"result", value}});
}

std::string error(std::string_view id, ErrorCode code, std::string_view text,
                  std::string_view data) {
    const auto body = json::object({{"code", std::to_string(static_cast<int>(code))},
                                    {"message", quote_text(text)},
                                    {"data", data}});
    return json::object({{"jsonrpc", rpc_version}, {"id", id}, {"error", body}});
}

std::string own_error(std::string_view id, std::string_view why, ErrorCode code) {
    return error(id, code, std::string(signature).append(why));
}

std::string cancellation(std::string_view id, std::string_view reason) {
    return notification(Method::cancelled,
                        json::object({{"requestId", id}, {"reason", quote_text(reason)}}));
}

std::string own_hello() {
    return request("0", Method::initialize,
                   json::object({{"protocolVersion", R"("2025-11-25")"},
                                 {"capabilities", "{}"},
                                 {"clientInfo", own_identity}}));
}

std::string own_welcome(const Message& hello) {
    const auto version = json::member(hello.body, "protocolVersion");
    return json::object({{"protocolVersion", version.empty() ? R"("2025-11-25")" : version},
                         {"capabilities", R"({"tools":{},"resources":{},"prompts":{}})"},
                         {"serverInfo", own_identity}});
}

std::string own_meta() {
    return json::object({{meta::version, R"("2026-07-28")"},
                         {meta::capabilities, "{}"},
                         {meta::client, own_identity}});
}

std::string rejection(const Message& message, std::size_t max_message) {
    const bool is_garbled = message.fault == Message::Fault::not_json;
    return error(message.id, is_garbled ? ErrorCode::parse : ErrorCode::invalid_request,
                 "mcpvisor: this message " + describe_fault(message, max_message));
}

std::string refuse_era(const Message& request) {
    constexpr std::string_view why =
        "mcpvisor: this server has a single process, and its other clients speak another protocol "
        "era";
    if (request.era() == Era::modern) {
        return error(request.id, ErrorCode::no_such_method, why);
    }
    return error(request.id, ErrorCode::unsupported_version, why,
                 json::object({{"supported", R"(["2026-07-28"])"},
                               {"requested", json::member(request.body, "protocolVersion")}}));
}

std::string refuse_discovery(std::string_view id) {
    return own_error(id, "this server has no server/discover; send initialize",
                     ErrorCode::no_such_method);
}

std::string text_item(std::string_view text) {
    return json::object({{"type", R"("text")"}, {"text", quote_text(text)}});
}

std::string with_text(std::string_view result, std::string_view text) {
    const auto items = json::elements(json::member(result, "content"));
    std::vector<std::string> content(items.begin(), items.end());
    content.push_back(text_item(text));
    return json::with(result, {"content"}, json::array(content));
}

std::string failure(std::string_view id, Method method, Era era, std::string_view text) {
    if (method != Method::call_tool) {
        return error(id, ErrorCode::internal, text);
    }
    return result(id, json::object({{"content", json::array({text_item(text)})},
                                    {"isError", "true"},
                                    {"resultType", era == Era::modern ? R"("complete")" : ""}}));
}

void Splice::swap_in(std::string_view old, std::string_view replacement) {
    // Even pieces are original text; odd ones are replacements.
    for (std::size_t at = 0; at < count_ && count_ + 2 <= pieces_.size(); at += 2) {
        const auto piece = pieces_[at];
        if (std::less_equal{}(piece.begin(), old.begin()) &&
            std::less_equal{}(old.end(), piece.end())) {
            std::copy_backward(pieces_.begin() + at + 1, pieces_.begin() + count_,
                               pieces_.begin() + count_ + 2);
            pieces_[at] = {piece.begin(), old.begin()};
            pieces_[at + 1] = replacement;
            pieces_[at + 2] = {old.end(), piece.end()};
            count_ += 2;
            return;
        }
    }
    throw std::logic_error("a value to splice is not in its message");
}

}  // namespace mcpvisor::mcp
