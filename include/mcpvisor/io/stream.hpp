#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::io {

/// A pipe, socket, terminal or file that never blocks the loop. Small writes are gathered and go
/// out together before the loop sleeps.
///
/// Handlers are called from the loop or from `drain`, and may `close` the stream. To destroy it
/// from one, use `Loop::dispose`.
///
/// Once `data` has thrown, nothing more is read. A write that fails for lack of memory breaks the
/// stream, and is a fault of its scope and not of the writer.
class Stream : Pinned {
public:
    struct Handlers {
        /// Without it the stream isn't read. The bytes are valid only during the call.
        std::function<void(std::string_view)> data{};
        /// Nothing more will be read.
        Callback end{};
        /// Nothing more can be written.
        Callback broken{};
        /// All that was queued has been written.
        Callback drained{};
    };

    /// Takes a descriptor that is ours alone.
    Stream(Scope scope, Fd fd, Handlers handlers);
    /// Uses stdin, stdout or stderr, without changing it for the other processes that have it.
    Stream(Scope scope, int standard_fd, Handlers handlers);

    void write(Pieces pieces) { queue(pieces, {}); }
    void write(std::string_view text) { write({&text, 1}); }
    void write_line(Pieces pieces) { queue(pieces, "\n"); }
    std::size_t queued() const { return queue_.size(); }
    /// Counts the bytes that the peer has taken, to tell a slow reader from a stalled one.
    std::uint64_t written() const { return written_; }
    /// For a pipe: whether nothing waits in it either.
    bool is_all_read() const;

    void pause(bool paused);
    /// Reads what has arrived, now, even if paused.
    void drain();
    /// Closes once all is written.
    void finish();
    /// For a socket: tells the peer, once all is written, that no more will come.
    void finish_writing();
    /// Writes what it can without waiting, and closes. No handler is called after this.
    void close();
    bool is_open() const { return static_cast<bool>(fd_); }

    /// Hands the stream to another owner. Not from within the handler that is being replaced.
    void set_handlers(Handlers handlers);
    void set_scope(Scope scope) { scope_ = scope; }

private:
    enum class Kind : std::uint8_t { pipe, socket, file, blocking };

    static constexpr std::size_t largest_read = 64 * kib;

    void start();
    void on_ready(unsigned events);
    std::size_t read_once();
    void hand_over(std::string_view bytes);
    void queue(Pieces pieces, std::string_view last);
    void write_through(Pieces pieces, std::string_view last);
    std::size_t write_some(Pieces pieces);
    void write_queue();
    void flush();
    void update_interest();

    Scope scope_;
    Fd fd_;
    Pipe always_ready_;  ///< polled in place of a file, which can't be
    Kind kind_ = Kind::pipe;
    Handlers handlers_;
    std::optional<Poll> poll_;
    Task flush_;
    Buffer queue_;
    std::size_t read_size_ = largest_read;
    std::uint64_t written_ = 0;
    std::size_t writes_this_turn_ = 0;
    bool expects_one_ = false;
    bool has_sent_head_ = false;  ///< in this turn of the loop
    bool is_paused_ = false;
    bool peer_is_done_ = false;
    bool has_ended_ = false;
    bool is_blocked_ = false;
    bool is_broken_ = false;
    bool told_broken_ = false;
    bool is_finishing_ = false;
    bool keeps_reading_ = false;
};

}  // namespace mcpvisor::io
