#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mcpvisor/control/connection.hpp"
#include "mcpvisor/io/socket.hpp"

namespace mcpvisor::control {

/// A supervisor's control socket, and all who are connected to it.
class Service final : supervisor::Observer {
public:
    /// Throws if it can't listen.
    Service(supervisor::Supervisor& supervisor, std::string socket,
            std::optional<Backend::Daemon> daemon = {});
    ~Service();

    void set_http(Backend::Http http) { backend_.http = std::move(http); }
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
    AttachedSession::Index attached_;
    std::map<Connection*, std::unique_ptr<Connection>> connections_;
    std::vector<std::unique_ptr<Connection>> closed_;
    io::Task destroy_closed_;
    std::optional<io::Listener> listener_;
    std::optional<std::pair<dev_t, ino_t>> socket_file_;
};

}  // namespace mcpvisor::control
