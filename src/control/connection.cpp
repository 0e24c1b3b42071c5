#include "mcpvisor/control/connection.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/base/id.hpp"

namespace mcpvisor::control {

Connection::Connection(const Backend& backend, AttachedSession::Index& attached, io::Fd socket,
                       Pid peer, std::function<void(Connection&)> closed)
    : backend_(backend),
      attached_(attached),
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
                 {.message = [this](const mcp::Message& message) { calls_.take(message); },
                  .is_busy = [this] { return calls_.is_busy(); },
                  .closed = closed_}),
      calls_(boundary_.scope(), backend, transport_, peer,
             [this](AttachRequest request) {
                 attach_request_ = std::move(request);
                 transport_.pause();
                 attach_.schedule();
             }),
      attach_(boundary_.scope(), [this] { attach(); }) {}

/// The stream's handlers can't be replaced from within one, so the session begins in a task.
void Connection::attach() {
    const AttachRequest request = *std::exchange(attach_request_, {});
    Row row;
    try {
        row = request.find_server();
    } catch (const Error& error) {
        transport_.send(error_reply(request.id, error));
        transport_.resume();
        return;
    }
    calls_.cancel_all();
    session_.emplace(boundary_.scope(), transport_, request, row,
                     backend_.daemon ? &backend_.daemon->catalog : nullptr, attached_, closed_);
    session_->start(request, row);
}

}  // namespace mcpvisor::control
