#include "mcpvisor/http/front.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "call.hpp"
#include "conversation.hpp"
#include "mcpvisor/io/secret.hpp"

namespace mcpvisor::http {
namespace {

using supervisor::Server;
using wire::Connection;
using wire::Status;

constexpr std::size_t most_sessions = 10'000;
constexpr std::size_t most_connections = 10'000;
/// Beyond the limit, this many connections at a time are told why; the rest are only closed.
constexpr std::size_t most_refusals = 16;

std::string_view session_in(const wire::Request& request, const Route& route) {
    return route.kind == Route::Kind::sse ? route.session
                                          : request.field("mcp-session-id").value_or("");
}

void answer_preflight(Connection& connection, const wire::Request& request, const Route& route) {
    connection.add_field("Allow", route.methods());
    connection.add_field("Access-Control-Allow-Methods", route.methods());
    // Echoed, because the names of `Mcp-Param-*` are the tools' to choose.
    if (const auto names = request.field("access-control-request-headers")) {
        connection.add_field("Access-Control-Allow-Headers", *names);
    }
    connection.add_field("Access-Control-Max-Age", "600");
    connection.respond(Status::no_content);
}

}  // namespace

Front::Front(supervisor::Supervisor& supervisor, Port port, Finder find)
    : supervisor_(supervisor),
      find_(std::move(find)),
      access_(std::make_unique<Access>(
          Access{port.options.address, port.token, port.options.origins, port.options.hosts})),
      token_file_(std::move(port.token_file)),
      // The other half is for the servers, which must be able to restart whatever clients do.
      most_connections_(std::min(most_connections, io::descriptor_limit() / 2)),
      mirror_cache_(std::make_unique<MirrorCache>(supervisor.servers())),
      listener_(
          supervisor.loop(), std::move(port.socket),
          [this](io::Fd socket) { accept(std::move(socket)); },
          "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n") {}

Front::~Front() {
    const auto close_all = [](auto& peers) {
        while (!peers.empty()) {
            peers.begin()->second->close(Reason::shutdown, "is no longer served at this address");
        }
    };
    close_all(conversations_);
    close_all(calls_);
}

std::string Front::url() const {
    return fmt::format("http://{}:{}", access_->address.host, access_->address.port);
}

std::string Front::url_of(const Server& server) const {
    const bool is_served = !is_turning_away_ && find_(server.name()) == &server;
    return is_served ? fmt::format("{}/mcp/{}", url(), percent_encode(server.name())) : "";
}

bool Front::needs_token() const {
    return access_->token.has_value();
}

void Front::announce(std::string_view path) const {
    const auto source = token_file_.empty() ? fmt::format("${}", token_variable) : token_file_;
    const auto terms = needs_token() ? "with the bearer token in " + source : "with no token";
    supervisor_.report(notice(Severity::info, Reason::system,
                              fmt::format("listening on {}{} {}", url(), path, terms)));
    if (!io::is_loopback(access_->address.host)) {
        supervisor_.report(notice(Severity::warning, Reason::system,
                                  "other machines can connect, and the token travels unencrypted; "
                                  "put a reverse proxy with TLS in front"));
    }
}

bool Front::is_sending() const {
    return std::ranges::any_of(connections_,
                               [](const auto& entry) { return entry.second->queued() > 0; });
}

void Front::accept(io::Fd socket) {
    if (connections_.size() >= most_connections_ + most_refusals) {
        return;
    }
    std::unique_ptr<Connection> owned;
    try {
        Host& host = *this;
        owned = std::make_unique<Connection>(supervisor_.loop(), std::move(socket), host);
    } catch (const std::exception&) {
        return;  // there is no room to watch it, which is no reason to end the others
    }
    Connection& connection = *connections_.emplace(owned.get(), std::move(owned)).first->second;
    if (connections_.size() > most_connections_) {
        refuse(connection, unavailable("too many connections are open; try again later"));
    }
}

void Front::on_closed(Connection& connection) {
    supervisor_.loop().dispose(std::move(connections_.extract(&connection).mapped()));
}

void Front::on_fault(std::string_view what) {
    supervisor_.report(notice(Severity::error, Reason::system,
                              fmt::format("closed an HTTP connection after a fault: {}", what)));
}

void Front::on_head(Connection& connection, const wire::Request& request) {
    if (const auto origin = request.field("origin"); origin && access_->allows_origin(*origin)) {
        connection.add_field("Access-Control-Allow-Origin", *origin);
        connection.add_field("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate");
        connection.add_field("Vary", "Origin");
    }
    const Route route = route_of(request.target);
    if (const auto refused = access_->check(request, route)) {
        if (refused->status == Status::method_not_allowed) {
            connection.add_field("Allow", route.methods());
        }
        refuse(connection, *refused);
    } else if (request.method == "OPTIONS") {
        answer_preflight(connection, request, route);
    } else if (route.kind == Route::Kind::readiness && !is_ready()) {
        connection.respond(Status::unavailable, wire::text_type, "not ready\n");
    } else if (route.kind == Route::Kind::metrics) {
        connection.respond(Status::ok, "text/plain; version=0.0.4; charset=utf-8",
                           supervisor_.metrics());
    } else if (route.is_probe()) {
        connection.respond(Status::ok, wire::text_type, "ok\n");
    } else if (const Server* server = find_server(connection, request, route)) {
        connection.read_body(server->definition().settings.max_message);
    }
}

/// A process is told nothing until a client shows its era, so `ready` would be too much to ask.
bool Front::is_ready() const {
    const auto is_down = [](const supervisor::Instance& instance) {
        const auto state = instance.status().state;
        return !instance.is_retired() &&
               (state == lifecycle::State::backoff || state == lifecycle::State::failed);
    };
    return !is_turning_away_ && std::ranges::none_of(supervisor_.servers(), [&](Server& server) {
        return find_(server.name()) == &server && std::ranges::any_of(server.instances(), is_down);
    });
}

/// This and the other functions that may return null have then answered the request.
Server* Front::find_server(Connection& connection, const wire::Request& request,
                           const Route& route) {
    // A server that is winding down may need its clients' responses to finish their calls.
    if (const Conversation* conversation = conversation_of(request, route)) {
        return &conversation->server();
    }
    Server* const server = is_turning_away_ ? nullptr : find_(route.server);
    if (server != nullptr && !server->is_retired()) {
        return server;
    }
    refuse(connection, is_turning_away_
                           ? unavailable("it is shutting down")
                           : refusal(Status::not_found,
                                     "no such server; mcpvisor status shows the URL of each"));
    return nullptr;
}

void Front::on_request(Connection& connection, wire::Request request) {
    const Route route = route_of(request.target);
    Server* const server = find_server(connection, request, route);
    if (server == nullptr) {
        return;
    }
    if (request.method == "POST") {
        post(connection, std::move(request), route, *server);
    } else if (route.kind == Route::Kind::sse) {
        if (auto* conversation = open_conversation(connection, route, *server)) {
            conversation->listen(connection);
        }
    } else if (const auto refused = check_bodiless(request)) {
        connection.add_field("Allow", "POST");
        refuse(connection, *refused);
    } else if (auto* conversation = find_conversation(connection, request, route)) {
        if (request.method == "GET") {
            conversation->listen(connection);
        } else {
            conversation->close(Reason::requested, "had not answered when the session was ended");
            connection.respond(Status::no_content);
        }
    }
}

void Front::post(Connection& connection, wire::Request request, const Route& route,
                 Server& server) {
    request.body = wire::on_one_line(std::move(request.body));
    const Post post = inspect(request, route.kind);
    if (post.refusal) {
        refuse(connection, *post.refusal);
    } else if (post.era == mcp::Era::modern && post.requests == 0) {
        connection.respond(Status::accepted);  // without a session it concerns nothing
    } else if (post.era == mcp::Era::modern) {
        call(connection, std::move(request), server);
    } else if (auto* conversation = post.is_handshake && route.kind == Route::Kind::streamable
                                        ? open_conversation(connection, route, server)
                                        : find_conversation(connection, request, route)) {
        conversation->note_carrier(request);
        conversation->post(connection, request.body, post);
    }
}

void Front::call(Connection& connection, wire::Request request, Server& server) {
    const auto key = ++last_call_;
    auto& call = calls_[key] = std::make_unique<Call>(
        server, *mirror_cache_, connection, std::move(request),
        [this, key] { supervisor_.loop().dispose(std::move(calls_.extract(key).mapped())); });
    call->start();
}

Conversation* Front::open_conversation(Connection& connection, const Route& route, Server& server) {
    if (conversations_.size() >= most_sessions) {
        refuse(connection,
               unavailable("too many sessions are open; end some, or lower sessionIdle"));
        return nullptr;
    }
    const auto id = io::make_secret();
    auto& conversation = conversations_[id] = std::make_unique<Conversation>(
        server, route, id,
        [this, id] { supervisor_.loop().dispose(std::move(conversations_.extract(id).mapped())); });
    if (route.kind == Route::Kind::sse) {
        const auto target = post_target(route, id);
        const std::string_view data = target;
        connection.send_event("endpoint", {&data, 1});
    }
    return conversation.get();
}

Conversation* Front::conversation_of(const wire::Request& request, const Route& route) const {
    const auto found = conversations_.find(session_in(request, route));
    if (found == conversations_.end()) {
        return nullptr;
    }
    // One server may have two paths, as under `run`.
    Conversation& conversation = *found->second;
    const bool is_alias = !is_turning_away_ && conversation.transport() == route.kind &&
                          find_(route.server) == &conversation.server();
    return conversation.is_at(route) || is_alias ? &conversation : nullptr;
}

Conversation* Front::find_conversation(Connection& connection, const wire::Request& request,
                                       const Route& route) {
    if (Conversation* conversation = conversation_of(request, route)) {
        return conversation;
    }
    if (!session_in(request, route).empty()) {
        refuse(connection, refusal(Status::not_found,
                                   "this session has ended or expired; initialize a new one"));
    } else if (route.kind == Route::Kind::sse) {
        // By this a client that tried the newer transport first knows to fall back.
        connection.add_field("Allow", "GET");
        refuse(connection, refusal(Status::method_not_allowed, "GET this path for a session"));
    } else {
        refuse(connection,
               refusal(Status::bad_request, "send the Mcp-Session-Id that initialize gave"));
    }
    return nullptr;
}

}  // namespace mcpvisor::http
