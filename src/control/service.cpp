#include "mcpvisor/control/service.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "attached_session.hpp"
#include "mcpvisor/platform/peer_identity.hpp"
#include "methods.hpp"

namespace mcpvisor::control {

/// One caller on the control socket: it finds each request's method, and answers. After
/// `server/attach` it is an MCP session instead. An exception in serving it ends it, and nothing
/// else.
class Connection : Pinned {
public:
    /// `closed` should have it destroyed from a task.
    Connection(Service::Backend& backend, io::Fd socket, Pid peer,
               std::function<void(Connection&)> closed)
        : backend_(backend),
          closed_([this, closed = std::move(closed)] { closed(*this); }),
          boundary_(backend.supervisor.loop(),
                    [this, peer](std::string_view what) {
                        closed_();
                        backend_.supervisor.report(
                            notice(Severity::error, Reason::system,
                                   fmt::format("closed the connection of pid {} after a fault: {}",
                                               peer, what)));
                    }),
          transport_(boundary_.scope(), std::move(socket), backend.supervisor.dropped_lines,
                     {.message = [this](const mcp::Message& message) { take(message); },
                      .is_busy = [this] { return !caller_.operations.empty(); },
                      .closed = closed_}),
          caller_{boundary_.scope(), backend, transport_, peer,
                  platform::shares_our_namespaces(peer)},
          attach_(boundary_.scope(), [this] { attach(); }) {}

    ~Connection() { transport_.close(); }

    bool is_passive() const { return caller_.is_passive; }
    bool is_session() const { return session_.has_value(); }
    /// Whether it is a server's client, or has registered a config.
    bool uses_servers() const { return session_ || !caller_.registrations.empty(); }

private:
    void take(const mcp::Message& message) {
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
    const Method& method_of(const mcp::Message& message) const {
        using Fault = mcp::Message::Fault;
        using enum mcp::ErrorCode;
        if (message.fault == Fault::too_long) {
            throw Refusal(invalid_request,
                          "this message is longer than " + format_size(longest_request),
                          "send less");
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

    void attach() {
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

    Service::Backend& backend_;
    io::Callback closed_;
    io::FaultBoundary boundary_;
    Transport transport_;
    Caller caller_;
    io::Task attach_;
    std::optional<AttachedSession> session_;
};

Service::Service(supervisor::Supervisor& supervisor, std::string socket,
                 std::optional<Daemon> daemon)
    : Observer(supervisor.observers()),
      backend_{supervisor, std::move(socket), std::move(daemon)},
      destroy_closed_(supervisor.loop(), [this] {
          std::exchange(closed_, {}).clear();
          backend_.supervisor.review_soon();
      }) {
    const Refusal exhausted(mcp::ErrorCode::internal,
                            "the supervisor has run out of file descriptors",
                            "close some of its clients, or restart it with a higher ulimit -n");
    listener_.emplace(
        supervisor.loop(), io::listen_on_path(backend_.socket),
        [this](io::Fd caller) { accept(std::move(caller)); }, error_reply({}, exhausted) + "\n");
    socket_file_ = io::link_status_of(backend_.socket).identity;
}

Service::~Service() {
    stop_listening();
    // One by one, since the end of each may be an event for the rest.
    while (!connections_.empty()) {
        connections_.extract(connections_.begin());
    }
}

void Service::stop_listening() {
    // For as long as we listen, no other file can get the number of ours.
    if (listener_ && io::link_status_of(backend_.socket).identity == socket_file_) {
        io::remove_file(backend_.socket);
    }
    listener_.reset();
}

void Service::accept(io::Fd socket) {
    try {
        if (const platform::PeerIdentity peer = platform::peer_of(socket); peer.is_our_user) {
            auto connection =
                std::make_unique<Connection>(backend_, std::move(socket), peer.pid,
                                             [this](Connection& closed) { remove(closed); });
            Connection* const key = connection.get();
            connections_.emplace(key, std::move(connection));
        }
    } catch (const std::exception& error) {
        backend_.supervisor.report(notice(Severity::error, Reason::system,
                                          fmt::format("can't take a caller: {}", error.what())));
    }
}

void Service::remove(Connection& connection) {
    if (auto entry = connections_.extract(&connection)) {
        closed_.push_back(std::move(entry.mapped()));
        destroy_closed_.schedule();
    }
}

bool Service::is_in_use() const {
    return std::ranges::any_of(connections_,
                               [](const auto& entry) { return !entry.first->is_passive(); });
}

bool Service::are_servers_used() const {
    return std::ranges::any_of(connections_,
                               [](const auto& entry) { return entry.first->uses_servers(); });
}

bool Service::has_sessions() const {
    return std::ranges::any_of(connections_,
                               [](const auto& entry) { return entry.first->is_session(); });
}

void Service::on_event(const Event& event) {
    constexpr std::size_t events_kept = 32;
    auto& recent = backend_.recent_events;
    recent.push_back(event);
    for (auto [at, end] = backend_.attached.equal_range(event.server); at != end; ++at) {
        at->second->on_event(event);
    }
    if (recent.size() > events_kept) {
        recent.pop_front();
    }
}

void Service::on_output(const supervisor::Journal& server, std::string_view line) {
    for (auto [at, end] = backend_.attached.equal_range(server.name()); at != end; ++at) {
        at->second->on_output(server, line);
    }
}

}  // namespace mcpvisor::control
