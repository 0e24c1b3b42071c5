#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "mcpvisor/http/port.hpp"
#include "mcpvisor/io/socket.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/wire/connection.hpp"

namespace mcpvisor::http {

struct Access;
class Call;
class Conversation;
class MirrorCache;
struct Route;

/// The way in over HTTP. It owns the listener, the connections and the sessions, and takes each
/// request that is let in to the session that it is for.
class Front final : wire::Connection::Host, Pinned {
public:
    /// The server at `/mcp/NAME`, or null. The name is empty for `/mcp`.
    using Finder = std::function<supervisor::Server*(std::string_view name)>;

    Front(supervisor::Supervisor& supervisor, Port port, Finder find);
    ~Front();

    /// "http://127.0.0.1:8931"
    std::string url() const;
    /// Empty if it isn't served here.
    std::string url_of(const supervisor::Server& server) const;
    /// Empty if the token is from the environment, or there is none.
    const std::string& token_file() const { return token_file_; }
    bool needs_token() const;

    /// Says that it listens at this path, and what a client needs.
    void announce(std::string_view path) const;
    /// From now on only the sessions that it has are served, and the finder is not called.
    void turn_away() { is_turning_away_ = true; }
    /// Whether some response has yet to be taken in whole.
    bool is_sending() const;

private:
    void accept(io::Fd socket);
    void on_head(wire::Connection& connection, const wire::Request& request) override;
    void on_request(wire::Connection& connection, wire::Request request) override;
    void on_closed(wire::Connection& connection) override;
    void on_fault(std::string_view what) override;

    bool is_ready() const;
    supervisor::Server* find_server(wire::Connection& connection, const wire::Request& request,
                                    const Route& route);
    Conversation* conversation_of(const wire::Request& request, const Route& route) const;
    void post(wire::Connection& connection, wire::Request request, const Route& route,
              supervisor::Server& server);
    void call(wire::Connection& connection, wire::Request request, supervisor::Server& server);
    Conversation* open_conversation(wire::Connection& connection, const Route& route,
                                    supervisor::Server& server);
    Conversation* find_conversation(wire::Connection& connection, const wire::Request& request,
                                    const Route& route);

    supervisor::Supervisor& supervisor_;
    Finder find_;
    std::unique_ptr<const Access> access_;
    std::string token_file_;
    std::size_t most_connections_;
    std::unique_ptr<MirrorCache> mirror_cache_;
    std::map<const wire::Connection*, std::unique_ptr<wire::Connection>> connections_;
    std::map<std::string, std::unique_ptr<Conversation>, std::less<>> conversations_;
    std::map<std::uint64_t, std::unique_ptr<Call>> calls_;
    std::uint64_t last_call_ = 0;
    io::Listener listener_;
    bool is_turning_away_ = false;
};

}  // namespace mcpvisor::http
