#include "connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/platform/peer_identity.hpp"

namespace mcpvisor::control {

Connection::Connection(Service::Backend& backend, io::Fd socket, Pid peer,
                       std::function<void(Connection&)> closed)
    : backend_(backend),
      closed_([this, closed = std::move(closed)] { closed(*this); }),
      boundary_(
          backend.supervisor.loop(),
          [this, peer](std::string_view what) {
              closed_();
              backend_.supervisor.report(notice(
                  Severity::error, Reason::system,
                  fmt::format("closed the connection of pid {} after a fault: {}", peer, what)));
          }),
      transport_(boundary_.scope(), std::move(socket), backend.supervisor.dropped_lines,
                 {.message = [this](const mcp::Message& message) { take(message); },
                  .is_busy = [this] { return !caller_.operations.empty(); },
                  .closed = closed_}),
      caller_{boundary_.scope(), backend, transport_, peer, platform::shares_our_namespaces(peer)},
      attach_(boundary_.scope(), [this] { attach(); }) {}

void Connection::take(const mcp::Message& message) {
    const bool wants_answer = message.kind != mcp::Message::Kind::notification ||
                              message.fault != mcp::Message::Fault::none;
    std::optional<std::string> reply;
    try {
        const Method& method = method_of(message);
        transport_.keep_open();
        if (const auto result =
                method.run(caller_, {std::string(message.id), Fields(message.body)})) {
            reply = mcp::result(message.id, json::write_bytes(*result));
        }
    } catch (const Error& error) {
        reply = error_reply(message.id, error);
    }
    if (reply && wants_answer) {
        transport_.send(*reply);
    }
    // The stream's handlers can't be replaced from within one, so the session begins in a task.
    if (caller_.attach_request) {
        transport_.pause();
        attach_.schedule();
    }
}

/// Throws unless this caller may have the message carried out.
const Method& Connection::method_of(const mcp::Message& message) const {
    using Fault = mcp::Message::Fault;
    using enum mcp::ErrorCode;
    if (message.fault == Fault::too_long) {
        throw Refusal(invalid_request,
                      "this message is longer than " + format_size(longest_request), "send less");
    }
    if (message.fault != Fault::none) {
        throw Refusal(message.fault == Fault::not_json ? parse : invalid_request,
                      "this message " + mcp::describe_fault(message, 0));
    }
    if (message.method_name.empty()) {
        throw Refusal(invalid_request, "this message is no request",
                      "send one request on each line");
    }
    const auto name = json::unquote(message.method_name);
    const auto method = std::ranges::find(methods(), name, &Method::name);
    if (method == methods().end()) {
        throw Refusal(
            no_such_method,
            fmt::format("mcpvisor " MCPVISOR_VERSION " has no method '{}'", shorten(name, 100)),
            "hello lists those that it has");
    }
    require(caller_, method->needs, name);
    if (!message.body.empty() && !message.body.starts_with('{')) {
        throw Refusal(invalid_params, "params must be an object");
    }
    return *method;
}

void Connection::attach() {
    const AttachRequest request = *std::exchange(caller_.attach_request, {});
    Row row;
    try {
        require(caller_, Method::trust, {});  // the daemon may have begun to leave meanwhile
        row = request.find_server();
    } catch (const Error& error) {
        transport_.send(error_reply(request.id, error));
        transport_.resume();
        return;
    }
    // Nothing else may be sent from now on. Its registrations stay.
    caller_.subscriptions.reset();
    caller_.operations.clear();
    session_.emplace(boundary_.scope(), transport_, request, row, backend_, closed_);
    session_->start(request, row);
}

}  // namespace mcpvisor::control
