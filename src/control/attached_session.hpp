#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/io/secret.hpp"
#include "mcpvisor/supervisor/stream_client.hpp"
#include "methods.hpp"

namespace mcpvisor::control {

/// A control connection that has become an MCP session, with the supervisor's own notifications
/// among the server's messages.
class AttachedSession : Pinned {
public:
    /// Answers the request, and takes the transport over.
    AttachedSession(io::Scope scope, Transport& transport, const AttachRequest& request,
                    const Row& row, Service::Backend& backend, io::Callback closed)
        : scope_(scope),
          transport_(transport),
          remainder_(transport.hand_over()),
          catalog_(backend.catalog()),
          index_(backend.attached),
          entry_(index_.end()),
          nonce_(request.wants_nonce ? json::write(io::make_secret()) : ""),
          client_(*row.server, request.workspace, remainder_.stream, remainder_.stream,
                  {.closing = [this](Reason reason) { announce_closing(reason); },
                   .closed = [this](Reason reason) { announce_closing(reason); },
                   .flushed = std::move(closed)},
                  request.is_guest ? supervisor::Session::Kind::guest
                                   : supervisor::Session::Kind::conversation) {
        const auto& settings = row.server->definition().settings;
        json::Value result{{"name", row.server->name()},
                           {"maxMessage", settings.max_message},
                           {"holdTimeout", text_of(settings.hold_timeout)},
                           {"drainTimeout", text_of(settings.drain_timeout)}};
        if (request.wants_nonce) {
            result["nonce"] = json::unquote(nonce_);
        }
        transport.send(mcp::result(request.id, json::write_bytes(result)));
    }

    ~AttachedSession() {
        if (entry_ != index_.end()) {
            index_.erase(std::exchange(entry_, index_.end()));
        }
        if (catalog_ != nullptr) {
            catalog_->note_source(client_.session(), nullptr);
        }
    }

    /// Opens the session, and takes what the caller sent after its request.
    void start(const AttachRequest& request, const Row& row) {
        if (request.wants_notifications) {
            entry_ = index_.emplace(row.server->name(), this);
        }
        auto& session = client_.session();
        session.transport = "unix";
        session.client_pid = request.client_pid;
        if (request.is_guest) {
            session.client_name = "mcpvisor";
            session.attach(row.server->place_guest(row.instance));
        }
        if (request.source) {
            catalog_->note_source(session, request.source);
        }
        remainder_.stream.pause(false);
        client_.receive(std::exchange(remainder_.unread, {}));
        if (remainder_.has_ended) {
            client_.session().finish();
        }
    }

    void on_event(const Event& event) {
        const auto& session = client_.session();
        const bool is_its_own =
            session.is_open() && event.workspace == session.server()->workspace() &&
            (event.id.empty() ||
             (session.instance() != nullptr && event.id == session.instance()->id()));
        if (is_its_own && event.severity != Severity::detail && transport_.has_room()) {
            send("mcpvisor/event", json_of(event));
        }
    }

    void on_output(const supervisor::Journal& server, std::string_view line) {
        if (client_.session().is_open() && &client_.session().server()->journal() == &server &&
            transport_.has_room()) {
            send("mcpvisor/output", {{"line", line}});
        }
    }

private:
    using Index = decltype(Service::Backend::attached);

    void send(std::string_view method, const json::Value& params) {
        scope_.guard(
            [&] { transport_.send(notification(method, json::write_bytes(params), nonce_)); });
    }

    void announce_closing(Reason reason) {
        if (entry_ != index_.end()) {
            send("mcpvisor/closing", {{"reason", to_string(reason)}});
        }
    }

    io::Scope scope_;
    Transport& transport_;
    Transport::Remainder remainder_;
    daemon::Catalog* catalog_;  ///< null outside the daemon
    Index& index_;
    Index::iterator entry_;
    /// The server never sees it, so a line that has it is ours. As JSON; empty if not asked for.
    std::string nonce_;
    supervisor::StreamClient client_;
};

}  // namespace mcpvisor::control
