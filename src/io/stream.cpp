#include "mcpvisor/io/stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <span>
#include <utility>

namespace mcpvisor::io {
namespace {

/// Above this, copying a message into the queue costs more than a system call of its own.
constexpr std::size_t large_write = 16 * kib;
constexpr std::size_t most_parts = 16;
constexpr std::size_t smallest_read = kib;
constexpr Duration fair_turn = 2ms;
/// How much of a large message is copied between two writes.
constexpr std::size_t write_slice = 128 * kib;

mode_t type_of(int fd) {
    struct stat status{};
    return fstat(fd, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

iovec part_of(std::string_view text) {
    return {const_cast<char*>(text.data()), text.size()};
}

}  // namespace

Stream::Stream(Scope scope, Fd fd, Handlers handlers)
    : scope_(scope),
      fd_(std::move(fd)),
      kind_(type_of(fd_.get()) == S_IFSOCK ? Kind::socket : Kind::pipe),
      handlers_(std::move(handlers)),
      flush_(scope, [this] { scope_.guard([&] { flush(); }); }) {
    fcntl(fd_.get(), F_SETFL, O_NONBLOCK);
    start();
}

Stream::Stream(Scope scope, int standard_fd, Handlers handlers)
    : scope_(scope),
      handlers_(std::move(handlers)),
      flush_(scope, [this] { scope_.guard([&] { flush(); }); }) {
    const mode_t type = type_of(standard_fd);
    const bool is_output = standard_fd != STDIN_FILENO;
    if (type == S_IFSOCK) {
        kind_ = is_output && keeps_to_posix ? Kind::blocking : Kind::socket;
    } else if (type != S_IFIFO && isatty(standard_fd) == 0) {
        kind_ = Kind::file;
        always_ready_ = make_socket_pair(SOCK_STREAM);
        try_write(always_ready_.write.get(), "!");
    } else {
        // Opening it again gives us flags of our own. Reading needs none: we read when it's ready.
        if (is_output && !keeps_to_posix) {
            fd_ = Fd(open(fmt::format("/dev/fd/{}", standard_fd).c_str(),
                          O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
        }
        kind_ = fd_ && (fcntl(fd_.get(), F_GETFL) & O_NONBLOCK) != 0 ? Kind::pipe : Kind::blocking;
    }
    if (!fd_) {
        fd_ = Fd(fcntl(standard_fd, F_DUPFD_CLOEXEC, 0));
    }
    if (!fd_) {
        throw_errno("use a standard stream");
    }
    start();
}

void Stream::start() {
    poll_.emplace(scope_, kind_ == Kind::file ? always_ready_.read.get() : fd_.get(),
                  [this](unsigned events) { scope_.guard([&] { on_ready(events); }); });
    update_interest();
}

void Stream::set_handlers(Handlers handlers) {
    handlers_ = std::move(handlers);
    update_interest();
}

void Stream::update_interest() {
    if (!poll_) {
        return;
    }
    unsigned events = is_blocked_ ? Poll::writable : 0;
    if (handlers_.data && !has_ended_) {
        // What a peer that is done has left is bounded, and its end must be seen even in a pause.
        events |= !is_paused_ || peer_is_done_ ? Poll::readable : Poll::peer_shut_down;
    } else if (handlers_.broken && !is_broken_) {
        events |= Poll::hung_up;
    }
    poll_->watch(events);
}

void Stream::on_ready(unsigned events) {
    peer_is_done_ |= (events & Poll::peer_shut_down) != 0;
    if ((events & Poll::readable) != 0) {
        read_once();
    } else {
        is_broken_ |= (events & Poll::hung_up) != 0;
    }
    if ((events & Poll::writable) != 0 || is_broken_) {
        is_blocked_ = false;
        flush();
    }
    update_interest();
}

std::size_t Stream::read_once() {
    if (!fd_ || has_ended_) {
        return 0;
    }
    std::array<char, largest_read> chunk;  // on the stack, since a handler may drain another stream
    const ssize_t count = kind_ == Kind::socket
                              ? recv(fd_.get(), chunk.data(), read_size_, MSG_DONTWAIT)
                              : read(fd_.get(), chunk.data(), read_size_);
    if (count == static_cast<ssize_t>(chunk.size())) {
        scope_.loop().trim_soon();
    }
    if (count > 0) {
        try {
            hand_over({chunk.data(), static_cast<std::size_t>(count)});
        } catch (...) {
            has_ended_ = true;  // what follows would begin in mid-message
            update_interest();
            throw;
        }
        return count;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        has_ended_ = true;
        update_interest();
        if (handlers_.end) {
            handlers_.end();
        }
    }
    return 0;
}

/// What costs much to take in, such as a flood of short lines for the log, is read in smaller
/// bites, so that other streams and timers get their turn.
void Stream::hand_over(std::string_view bytes) {
    if (bytes.size() < smallest_read) {
        handlers_.data(bytes);
        return;
    }
    const Instant began = std::chrono::steady_clock::now();
    handlers_.data(bytes);
    const Duration took = std::max<Duration>(std::chrono::steady_clock::now() - began, 1ns);
    read_size_ =
        std::clamp<std::size_t>(bytes.size() * fair_turn / took, smallest_read, largest_read);
}

void Stream::drain() {
    // What is there now, and one read more for the end: a writer may keep filling it.
    int pending = 0;
    const bool is_known = fd_ && ioctl(fd_.get(), FIONREAD, &pending) == 0;
    const std::size_t most = is_known ? pending : mib;
    for (std::size_t total = 0; total <= most;) {
        const auto count = read_once();
        if (count == 0) {
            break;
        }
        total += count;
    }
}

void Stream::pause(bool paused) {
    if (std::exchange(is_paused_, paused) != paused) {
        update_interest();
    }
}

void Stream::queue(Pieces pieces, std::string_view last) {
    if (!fd_ || is_broken_ || is_finishing_) {
        return;
    }
    bool is_whole = false;
    scope_.guard([&] {
        if (queue_.empty() && size_of(pieces) >= large_write && pieces.size() < most_parts) {
            write_through(pieces, last);
        } else {
            queue_.append(pieces, last);
        }
        is_whole = true;
    });
    is_broken_ |= !is_whole;
    // The peer can start on the head of a burst while we see to the rest, and on a lone message
    // while we tidy up. Which it is can only be guessed from the turn before.
    ++writes_this_turn_;
    if ((expects_one_ || queue_.size() >= PIPE_BUF) && !std::exchange(has_sent_head_, true)) {
        write_queue();
    }
    flush_.schedule();
}

void Stream::write_through(Pieces pieces, std::string_view last) {
    if (size_of(pieces) > largest_read) {
        scope_.loop().trim_soon();
    }
    std::array<std::string_view, most_parts> parts;
    *std::ranges::copy(pieces, parts.begin()).out = last;
    std::size_t sent = write_some({parts.data(), pieces.size() + 1});
    const auto keep_unsent = [&](std::string_view piece) {
        const auto skipped = std::min(sent, piece.size());
        sent -= skipped;
        // In slices, so that the peer is kept reading while we copy.
        for (piece.remove_prefix(skipped); piece.size() > write_slice;
             piece.remove_prefix(write_slice)) {
            queue_.append(piece.substr(0, write_slice));
            is_blocked_ = false;
            write_queue();
        }
        queue_.append(piece);
    };
    std::ranges::for_each(pieces, keep_unsent);
    keep_unsent(last);
}

/// At most `most_parts` of them.
std::size_t Stream::write_some(Pieces pieces) {
    std::array<iovec, most_parts> room;
    const std::span parts(room.begin(), std::ranges::transform(pieces, room.begin(), part_of).out);
    ssize_t count = -1;
    if (kind_ == Kind::socket) {
        msghdr message{};
        message.msg_iov = parts.data();
        message.msg_iovlen = static_cast<int>(parts.size());
        count = sendmsg(fd_.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    } else if (kind_ != Kind::blocking) {
        count = parts.size() == 1 ? ::write(fd_.get(), parts[0].iov_base, parts[0].iov_len)
                                  : writev(fd_.get(), parts.data(), static_cast<int>(parts.size()));
    } else if (pollfd ready{fd_.get(), POLLOUT, 0}; poll(&ready, 1, 0) == 1) {
        // A pipe that is ready has room for this much.
        count = ::write(fd_.get(), parts[0].iov_base,
                        std::min<std::size_t>(parts[0].iov_len, PIPE_BUF));
    } else {
        errno = EAGAIN;
    }
    if (count < 0) {
        (errno == EAGAIN || errno == EINTR ? is_blocked_ : is_broken_) = true;
        return 0;
    }
    written_ += count;
    return count;
}

void Stream::write_queue() {
    while (fd_ && !queue_.empty() && !is_blocked_ && !is_broken_) {
        const std::string_view part = queue_.view();
        queue_.consume(write_some({&part, 1}));
    }
}

void Stream::flush() {
    has_sent_head_ = false;
    expects_one_ = std::exchange(writes_this_turn_, 0) == 1;
    if (queue_.size() > largest_read) {
        scope_.loop().trim_soon();
    }
    write_queue();
    if (!fd_) {
        return;
    }
    if (is_broken_) {
        queue_.clear();
        is_blocked_ = false;
    }
    update_interest();
    if (is_broken_ && !std::exchange(told_broken_, true) && handlers_.broken) {
        handlers_.broken();
    }
    if (fd_ && queue_.empty()) {
        if (is_finishing_ && keeps_reading_) {
            shutdown(fd_.get(), SHUT_WR);
        } else if (is_finishing_) {
            close();
        }
        if (handlers_.drained) {
            handlers_.drained();
        }
    }
}

void Stream::finish() {
    is_finishing_ = true;
    flush_.schedule();
}

void Stream::finish_writing() {
    keeps_reading_ = true;
    finish();
}

void Stream::close() {
    write_queue();
    poll_.reset();
    fd_ = {};
    queue_.clear();
}

bool Stream::is_all_read() const {
    int waiting = 0;
    struct stat status{};  // at the writing end, Darwin tells only by the size
    return queued() == 0 && ioctl(fd_.get(), FIONREAD, &waiting) == 0 && waiting == 0 &&
           fstat(fd_.get(), &status) == 0 && status.st_size == 0;
}

}  // namespace mcpvisor::io
