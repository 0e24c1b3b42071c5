#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/wire/message.hpp"

namespace mcpvisor::wire {

class Parser;

/// The server's end of an HTTP/1.1 connection: one request at a time, each answered with a body or
/// with a stream of events. Every phase has a deadline, so no peer can hold it for nothing.
///
/// It calls its host and its handlers only from the loop, never from within a response.
class Connection : Pinned {
public:
    class Host {
    public:
        /// Must `respond` or `read_body`.
        virtual void on_head(Connection& connection, const Request& request) = 0;
        /// Must `respond` or `attend`.
        virtual void on_request(Connection& connection, Request request) = 0;
        /// The last call, which `close` makes too. Destroy it with `Loop::dispose`.
        virtual void on_closed(Connection& connection) = 0;
        /// An exception in serving a connection has ended it.
        virtual void on_fault(std::string_view /*what*/) {}

    protected:
        ~Host() = default;
    };

    /// They are dropped when the response ends.
    struct Handlers {
        io::Callback drained{};
        /// The peer has gone or stopped reading. The connection may not be used again.
        io::Callback lost{};
    };

    Connection(io::Loop& loop, io::Fd socket, Host& host);
    ~Connection();

    void read_body(std::size_t limit);
    /// The response will come later. A peer that takes none of it for `patience` is lost; we wait
    /// no less than a second, and no more than a minute.
    void attend(Handlers handlers, Duration patience);

    /// For the coming response.
    void add_field(std::string_view name, std::string_view value);
    void respond(Status status, std::string_view type = {}, Pieces body = {});
    void respond(Status status, std::string_view type, std::string_view body) {
        respond(status, type, {&body, 1});
    }

    /// Whether the request accepts a stream. If not, events are dropped, and their end is a 202.
    bool takes_events() const { return takes_events_; }
    /// Makes the response a stream, if it isn't one. So does a long silence.
    void open_events();
    void send_event(std::string_view name, Pieces data);
    void end_events();
    bool is_streaming() const { return phase_ == Phase::streaming; }

    std::size_t queued() const { return stream_.queued(); }
    /// For a response that has ended. `flushed` is called once it has gone, or the connection has.
    void await_flush(io::Callback flushed) { flushed_ = std::move(flushed); }
    /// At once, and without calling `lost`.
    void close();

private:
    enum class Phase : std::uint8_t {
        idle,
        head,
        body,
        answering,
        streaming,
        flushing,   ///< the response is whole, and some of it is still here
        lingering,  ///< closing with input unread would reset it, and lose the response
        closed,
    };

    Duration time_allowed() const;
    void enter(Phase phase);
    void on_data(std::string_view bytes);
    bool parse(std::string_view& input);
    void refuse(Status status);
    void on_end();
    void on_drained();
    void on_deadline();
    void check_progress();
    void lose();

    std::string make_head(Status status);
    void write(Pieces pieces);
    void write_chunk(std::string_view before, Pieces data, std::string_view after);
    void end_response();
    void tell_flushed();

    Host& host_;
    int socket_;
    io::FaultBoundary faults_;
    io::Stream stream_;
    io::Timer deadline_;
    io::Timer stall_;
    Phase phase_ = Phase::head;
    std::string unread_;
    std::unique_ptr<Parser> parser_;
    std::size_t longest_body_ = 0;
    std::string fields_;
    Handlers handlers_;
    io::Callback flushed_;
    Duration patience_;
    std::uint64_t written_ = 0;
    bool wants_body_ = true;  ///< false for HEAD
    bool takes_events_ = true;
    bool is_peer_done_ = false;
};

}  // namespace mcpvisor::wire
