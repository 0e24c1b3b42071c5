#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/io/stream.hpp"

namespace mcpvisor::control {

/// The bytes of one control connection: framing, backpressure, fairness and deadlines.
class Transport : Pinned {
public:
    struct Handlers {
        std::function<void(const mcp::Message&)> message;
        /// Whether the caller is still owed an answer.
        std::function<bool()> is_busy;
        /// May be called more than once.
        io::Callback closed;
    };

    /// What the stream's next owner starts from.
    struct Remainder {
        io::Stream& stream;
        std::string unread;
        bool has_ended;
    };

    /// Each notification that it drops is also counted in `dropped_lines`.
    Transport(io::Scope scope, io::Fd socket, std::uint64_t& dropped_lines, Handlers handlers);

    /// All that a caller is told goes through here, where a byte that isn't UTF-8 becomes U+FFFD.
    void send(std::string_view line);
    /// Leaves such bytes alone, for a caller that has to tell two such names apart.
    void keep_bytes(bool keeps) { keeps_bytes_ = keeps; }
    /// Drops it if the caller is too far behind.
    void notify(std::string_view method, std::string_view params);
    /// Counts a notification as dropped if there isn't.
    bool has_room();

    /// The caller has made a valid request, and from now on may stay silent.
    void keep_open() { deadline_.set(never); }
    /// Closes if the caller has finished and has had all its answers.
    void close_if_done();
    void close() { stream_.close(); }

    /// No message is passed on until `resume`.
    void pause() { state_ = State::paused; }
    void resume();
    /// Gives up reading and closing for good. Not from within a handler.
    Remainder hand_over();

private:
    enum class State : std::uint8_t { reading, paused, handed_over };

    void receive(std::string_view bytes);
    void on_drained();

    Handlers handlers_;
    std::uint64_t& dropped_lines_;
    io::Stream stream_;
    mcp::Framer framer_{longest_request};
    std::string unread_;
    io::Timer deadline_;
    io::Timer next_turn_;
    std::uint64_t dropped_ = 0;  ///< that the caller has yet to be told of
    State state_ = State::reading;
    bool has_ended_ = false;
    bool keeps_bytes_ = false;
};

}  // namespace mcpvisor::control
