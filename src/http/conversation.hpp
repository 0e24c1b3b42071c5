#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/supervisor/flow_control.hpp"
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
                 io::Callback closed)
        : Peer(server, supervisor::Session::Kind::conversation, std::move(closed)),
          transport_(route.kind),
          name_(route.server),
          id_(std::move(id)),
          expiry_(scope(), [this] { close(Reason::expired); }),
          handshake_failed_(scope(), [this] { close(Reason::handshake_failed); }) {}

    Route::Kind transport() const { return transport_; }
    bool is_at(const Route& route) const {
        return route.kind == transport_ && route.server == name_;
    }

    void post(wire::Connection& connection, std::string_view body, const Post& post) {
        if (post.requests > 0 && transport_ == Route::Kind::streamable) {
            await(connection, body, post);
        } else if (session().receive({body}, {})) {
            connection.respond(wire::Status::accepted);
        } else {
            refuse(connection, overloaded());
        }
        restart_clock();
    }

    /// Makes this the stream for messages that belong to no request.
    void listen(wire::Connection& connection) {
        if (stream_ != nullptr) {
            refuse(connection,
                   refusal(wire::Status::conflict, "this session has a stream open already"));
            return;
        }
        stream_ = &connection;
        attend(connection, [this] {
            stream_ = nullptr;
            after_loss(transport_ == Route::Kind::sse);
        });
        connection.open_events();
        send_unsent(connection, false);
        restart_clock();
    }

private:
    /// Enough for what a server says between the handshake and the GET, or while a client
    /// reconnects.
    static constexpr std::size_t most_unsent = 64 * kib;

    /// Nothing waits for it, as a server does for the answer to its request.
    static bool is_chatter(std::string_view message) {
        const auto method = mcp::scan(message).method;
        return method == mcp::Method::log || method == mcp::Method::progress;
    }

    /// The response to a POST that held requests.
    struct Reply {
        wire::Connection* connection;
        std::size_t awaited;
        bool is_batch;
        bool is_handshake;
        Strings answers{};  ///< of a batch, for a client that takes no stream
    };

    void deliver(const routing::Delivery& delivery) override {
        const auto reply = replies_.find(delivery.stream);
        if (reply == replies_.end()) {
            // An answer may go only where its request came from.
            if (!delivery.pieces.empty() &&
                (!delivery.is_final || transport_ == Route::Kind::sse)) {
                send_unprompted(delivery.pieces);
            }
        } else if (delivery.is_final && --reply->second.awaited == 0) {
            answer(delivery.stream, delivery.pieces);
        } else if (delivery.pieces.empty()) {
            return;
        } else if (reply->second.connection->takes_events()) {
            reply->second.connection->send_event("message", delivery.pieces);
        } else if (delivery.is_final) {
            reply->second.answers.push_back(concatenate(delivery.pieces));
        } else {
            send_unprompted(delivery.pieces);
        }
    }

    std::size_t queued() const override {
        std::size_t total = stream_ != nullptr ? stream_->queued() : 0;
        for (const auto& [stream, reply] : replies_) {
            total += reply.connection->queued();
        }
        // A client may read its answers in any order, so those that are whole hold nothing up until
        // they pass the limit.
        std::size_t whole = 0;
        for (const wire::Connection* connection : unread_) {
            whole += connection->queued();
        }
        return total +
               (whole > supervisor::queue_limit(server().definition().settings) ? whole : 0);
    }

    void release(Ending ending) override {
        for (wire::Connection* connection : std::exchange(unread_, {})) {
            connection->await_flush({});
            if (ending == &wire::Connection::close) {
                connection->close();
            }
        }
        for (const auto& [stream, reply] : std::exchange(replies_, {})) {
            (reply.connection->*ending)();
        }
        if (stream_ != nullptr) {
            (std::exchange(stream_, nullptr)->*ending)();
        }
        expiry_.set(never);
    }

    void await(wire::Connection& connection, std::string_view body, const Post& post) {
        const auto stream = last_stream_.advance();
        replies_.emplace(stream,
                         Reply{&connection, post.requests, post.is_batch, post.is_handshake});
        attend(connection, [this, stream, is_handshake = post.is_handshake] {
            replies_.erase(stream);
            after_loss(is_handshake);  // a client that left before its welcome can't come back
        });
        if (post.is_handshake) {
            connection.add_field("Mcp-Session-Id", id_);
        }
        if (!session().receive({body}, stream) && replies_.erase(stream) > 0) {
            refuse(connection, overloaded());
            if (post.is_handshake) {
                handshake_failed_.schedule();
            }
        } else if (replies_.contains(stream) && connection.takes_events()) {
            // The server may be waiting for one of these, from a client that opens no stream.
            send_unsent(connection, true);
        }
    }

    void answer(routing::StreamId stream, Pieces message) {
        Reply reply = std::move(replies_.extract(stream).mapped());
        wire::Connection& connection = *reply.connection;
        if (reply.is_handshake && error_in(message)) {
            handshake_failed_.schedule();
        }
        if (reply.is_batch && !connection.takes_events()) {
            if (!message.empty()) {
                reply.answers.push_back(concatenate(message));
            }
            connection.respond(wire::Status::ok, wire::json_type, json::array(reply.answers));
        } else {
            if (reply.is_batch) {
                connection.open_events();  // so that no answer waits for another
            }
            conclude(connection, wire::Status::ok, message);
        }
        if (connection.queued() > 0) {
            unread_.insert(&connection);
            connection.await_flush([this, &connection] {
                unread_.erase(&connection);
                session().drained();
            });
        }
        restart_clock();
    }

    void send_unprompted(Pieces message) {
        if (stream_ != nullptr) {
            stream_->send_event("message", message);
            return;
        }
        auto text = concatenate(message);
        // A call may be held until the server has its answer, and this client may never open a
        // stream.
        const auto waiting = std::ranges::find_if(replies_, [](const auto& entry) {
            return !entry.second.is_handshake && entry.second.connection->takes_events();
        });
        if (waiting != replies_.end() && mcp::scan(text).is_request()) {
            waiting->second.connection->send_event("message", message);
            return;
        }
        unsent_size_ += unsent_.emplace_back(std::move(text)).size();
        while (unsent_size_ > most_unsent && unsent_.size() > 1) {
            const auto chatter = std::ranges::find_if(unsent_, is_chatter);
            const auto dropped = chatter != unsent_.end() ? chatter : unsent_.begin();
            unsent_size_ -= dropped->size();
            unsent_.erase(dropped);
        }
    }

    void send_unsent(wire::Connection& connection, bool requests_only) {
        unsent_.remove_if([&](std::string_view message) {
            const bool goes = !requests_only || mcp::scan(message).is_request();
            if (goes) {
                connection.send_event("message", {&message, 1});
                unsent_size_ -= message.size();
            }
            return goes;
        });
    }

    void after_loss(bool is_fatal) {
        if (is_fatal) {
            close(Reason::disconnected);
        } else {
            session().drained();  // what was queued has gone with the connection
            restart_clock();
        }
    }

    void restart_clock() {
        const bool is_idle = session().is_open() && replies_.empty() && stream_ == nullptr;
        is_idle ? expiry_.set_after(idle_limit()) : expiry_.set(never);
    }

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
