#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/daemon/catalog.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/socket.hpp"

namespace mcpvisor::control {

class AttachedSession;
class Connection;

/// A supervisor's control socket, and all who are connected to it.
class Service final : supervisor::Observer {
public:
    /// What only the daemon has.
    struct Daemon {
        daemon::Catalog& catalog;
        bool is_on_demand;
        std::function<void(Reason)> shut_down;
    };

    /// Empty for a server that isn't served over HTTP.
    using UrlOf = std::function<std::string(const supervisor::Server&)>;
    /// The other way in, for `status`.
    struct Http {
        std::string url;
        std::string token_file;
        bool needs_token;
        UrlOf url_of;
    };

    /// All that its callers can see and act on.
    struct Backend {
        supervisor::Supervisor& supervisor;
        std::string socket;
        std::optional<Daemon> daemon;
        std::optional<Http> http{};
        /// For a subscriber who comes just after the start.
        std::deque<Event> recent_events{};
        /// The sessions that want notifications, by their server's name.
        std::multimap<std::string, AttachedSession*> attached{};

        /// Null outside the daemon.
        daemon::Catalog* catalog() const { return daemon ? &daemon->catalog : nullptr; }
    };

    /// Throws if it can't listen.
    Service(supervisor::Supervisor& supervisor, std::string socket,
            std::optional<Daemon> daemon = {});
    ~Service();

    void set_http(Http http) { backend_.http = std::move(http); }
    /// Removes the socket, unless another supervisor's has taken its place. Those who are connected
    /// stay.
    void stop_listening();
    /// Whether anyone is connected who isn't just looking on.
    bool is_in_use() const;
    /// Whether a server's client or a registration is among them.
    bool are_servers_used() const;
    /// Even closed ones, whose clients have yet to read all.
    bool has_sessions() const;

private:
    void on_event(const Event& event) override;
    void on_output(const supervisor::Journal& server, std::string_view line) override;
    void accept(io::Fd socket);
    void remove(Connection& connection);

    Backend backend_;
    std::map<Connection*, std::unique_ptr<Connection>> connections_;
    std::vector<std::unique_ptr<Connection>> closed_;
    io::Task destroy_closed_;
    std::optional<io::Listener> listener_;
    io::FileStatus::Identity socket_file_;
};

}  // namespace mcpvisor::control
