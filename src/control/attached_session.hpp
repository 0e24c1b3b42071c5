#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/supervisor/stream_client.hpp"
#include "rows.hpp"
#include "transport.hpp"

namespace mcpvisor::control {

/// A `server/attach` that has been read, and has yet to be carried out.
struct AttachRequest {
    std::string id;
    std::string workspace;
    Pid client_pid;
    bool wants_notifications;
    bool wants_nonce;
    bool is_guest;
    /// The config that names the server, if one does.
    daemon::SourcePtr source{};
    /// Finds or makes the server. Throws.
    std::function<Row()> find_server{};
};

/// A control connection that has become an MCP session, with the supervisor's own notifications
/// among the server's messages.
class AttachedSession : Pinned {
public:
    /// Answers the request, and takes the transport over.
    AttachedSession(io::Scope scope, Transport& transport, const AttachRequest& request,
                    const Row& row, Service::Backend& backend, io::Callback closed);
    ~AttachedSession();

    /// Opens the session, and takes what the caller sent after its request.
    void start(const AttachRequest& request, const Row& row);
    void on_event(const Event& event);
    void on_output(const supervisor::Journal& server, std::string_view line);

private:
    using Index = decltype(Service::Backend::attached);

    void send(std::string_view method, const json::Value& params);
    void announce_closing(Reason reason);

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
