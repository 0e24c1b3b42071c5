#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <set>
#include <string>

#include "peer.hpp"
#include "post.hpp"

namespace mcpvisor::http {

/// A session of the legacy era, which spans many requests and connections.
///
/// Clients seldom say goodbye, so it expires once it has had no open response for `sessionIdle`.
/// A call whose client has hung up goes on, but keeps nothing alive. In the 2024 transport the one
/// stream carries everything, and the session ends with it.
class Conversation final : public Peer {
public:
    Conversation(supervisor::Server& server, const Route& route, std::string id,
                 io::Callback closed);

    Route::Kind transport() const { return transport_; }
    bool is_at(const Route& route) const {
        return route.kind == transport_ && route.server == name_;
    }

    void post(wire::Connection& connection, std::string_view body, const Post& post);
    /// Makes this the stream for messages that belong to no request.
    void listen(wire::Connection& connection);

private:
    /// The response to a POST that held requests.
    struct Reply {
        wire::Connection* connection;
        std::size_t awaited;
        bool is_batch;
        bool is_handshake;
        Strings answers{};  ///< of a batch, for a client that takes no stream
    };

    void deliver(const routing::Delivery& delivery) override;
    std::size_t queued() const override;
    void release(Ending ending) override;

    void await(wire::Connection& connection, std::string_view body, const Post& post);
    void answer(routing::StreamId stream, Pieces message);
    void send_unprompted(Pieces message);
    void send_unsent(wire::Connection& connection, bool requests_only);
    void after_loss(bool is_fatal);
    void restart_clock();

    Route::Kind transport_;
    std::string name_;  ///< as the path has it
    std::string id_;
    std::map<routing::StreamId, Reply> replies_;
    routing::StreamId last_stream_;
    std::set<wire::Connection*> unread_;  ///< whose responses have ended, but not yet gone
    wire::Connection* stream_ = nullptr;
    std::list<std::string> unsent_;  ///< for want of a stream
    std::size_t unsent_size_ = 0;
    io::Timer expiry_;
    io::Task handshake_failed_;
};

}  // namespace mcpvisor::http
