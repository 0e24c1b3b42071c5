#include "post.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mirror.hpp"

namespace mcpvisor::http {
namespace {

using mcp::ErrorCode;
using mcp::Method;
using wire::Status;

constexpr std::string_view version_field = "mcp-protocol-version";
constexpr std::string_view modern_version = "2026-07-28";

/// Sent on, one of these would turn a process that speaks both eras to the legacy one for good.
bool is_legacy_only(Method method) {
    return method == Method::initialize || method == Method::ping || method == Method::set_level ||
           method == Method::subscribe || method == Method::unsubscribe;
}

std::string version_in(const mcp::Message& message) {
    return json::unquote(json::member(message.meta, mcp::meta::version));
}

bool is_modern(const wire::Request& request, const mcp::Message& message) {
    const auto claimed = version_in(message);
    return request.field(version_field) == modern_version ||
           (!claimed.empty() && !mcp::is_legacy_version(claimed));
}

std::optional<Refusal> check_modern(const wire::Request& request, const mcp::Message& message) {
    const auto refuse = [&](ErrorCode code, std::string_view why, std::string_view data = {}) {
        return refusal(code == ErrorCode::no_such_method ? Status::not_found : Status::bad_request,
                       why, message.id, code, data);
    };
    if (message.kind == mcp::Message::Kind::notification) {
        return std::nullopt;
    }
    if (!message.is_request()) {
        return refusal(Status::bad_request, "this protocol version has no responses from clients");
    }
    const auto version = version_in(message);
    if (version.empty() || !json::member(message.meta, mcp::meta::capabilities).starts_with('{')) {
        return refuse(ErrorCode::invalid_params,
                      fmt::format("params._meta needs {} and {}", mcp::meta::version,
                                  mcp::meta::capabilities));
    }
    if (request.field(version_field) != version) {
        return refuse(ErrorCode::header_mismatch,
                      "the MCP-Protocol-Version header must equal the version in params._meta");
    }
    if (version != modern_version) {
        // No legacy version: the list may name none that the server's `server/discover` doesn't.
        return refuse(ErrorCode::unsupported_version, "this protocol version is not supported",
                      json::write({{"supported", json::Value::array({modern_version})},
                                   {"requested", version}}));
    }
    if (auto mismatch = check_standard_headers(request, message)) {
        return mismatch;
    }
    if (mcp::is_stream(message.method) && !request.accepts(wire::events_type)) {
        return refusal(Status::not_acceptable, "this needs Accept: text/event-stream", message.id);
    }
    if (is_legacy_only(message.method)) {
        return refuse(ErrorCode::no_such_method, "this protocol version has no such method");
    }
    return std::nullopt;
}

std::optional<Refusal> check_legacy_version(const wire::Request& request) {
    if (const auto version = request.field(version_field);
        version && !mcp::is_legacy_version(*version)) {
        return refusal(Status::bad_request,
                       "this MCP-Protocol-Version is not supported; send the one that was agreed");
    }
    return std::nullopt;
}

}  // namespace

Post inspect(const wire::Request& request, Route::Kind transport) {
    const bool is_streamable = transport == Route::Kind::streamable;
    Post post{.is_batch = trim(request.body).starts_with('[')};
    mcp::unpack({request.body}, [&](const mcp::Message& message) {
        if (post.refusal) {
            return;
        }
        post.requests += message.is_request() ? 1 : 0;
        post.is_handshake |= message.is_request() && message.method == Method::initialize;
        if (message.fault != mcp::Message::Fault::none) {
            post.refusal = {Status::bad_request, mcp::rejection(message, request.body.size())};
        } else if (is_streamable && is_modern(request, message)) {
            post.era = mcp::Era::modern;
            post.refusal = check_modern(request, message);
        }
    });
    const bool must_come_alone = post.is_handshake || post.era == mcp::Era::modern;
    if (!post.refusal && post.is_batch && must_come_alone) {
        post.refusal = refusal(Status::bad_request, "send these messages one at a time");
    }
    // A handshake's version is for the server to judge.
    const bool is_in_legacy_session = post.era == mcp::Era::legacy && !post.is_handshake;
    if (!post.refusal && is_streamable && is_in_legacy_session) {
        post.refusal = check_legacy_version(request);
    }
    return post;
}

std::optional<Refusal> check_bodiless(const wire::Request& request) {
    const auto version = request.field(version_field);
    const bool may_be_modern =
        !request.field("mcp-session-id") && !(version && mcp::is_legacy_version(*version));
    if (version == modern_version || may_be_modern) {
        return refusal(Status::method_not_allowed,
                       "without a session there is only POST; initialize opens one");
    }
    return check_legacy_version(request);
}

std::optional<ErrorCode> error_in(Pieces answer) {
    // The errors that matter here are short, and a long result isn't worth copying to find out.
    if (size_of(answer) > 64 * kib) {
        return std::nullopt;
    }
    const auto text = concatenate(answer);
    const auto message = mcp::scan(text);
    if (!message.is_error) {
        return std::nullopt;
    }
    const auto code = parse_integer<std::int16_t>(json::member(message.body, "code"));
    return code ? static_cast<ErrorCode>(*code) : ErrorCode::internal;
}

Status status_for(std::optional<ErrorCode> error) {
    if (error == ErrorCode::no_such_method) {
        return Status::not_found;
    }
    const bool is_clients_fault = error == ErrorCode::header_mismatch ||
                                  error == ErrorCode::missing_capability ||
                                  error == ErrorCode::unsupported_version;
    return is_clients_fault ? Status::bad_request : Status::ok;
}

}  // namespace mcpvisor::http
