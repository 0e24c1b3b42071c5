#include "mcpvisor/control/service.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connection.hpp"
#include "mcpvisor/platform/peer_identity.hpp"

namespace mcpvisor::control {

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
