#include "mcpvisor/io/fd.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "file_call.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::io {

Fd::~Fd() {
    if (number_ >= 0) {
        const int error = errno;  // a caller may be about to report it
        close(number_);
        errno = error;
    }
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    check(uv_pipe(ends.data(), 0, 0), "make a pipe");
    return {Fd(ends[0]), Fd(ends[1])};
}

Pipe make_socket_pair(int type) {
    std::array<int, 2> ends{};
    check(uv_socketpair(type, 0, ends.data(), 0, 0), "make a socket");
    return {Fd(ends[0]), Fd(ends[1])};
}

Fd open_socket(int family, int type) {
#ifdef SOCK_NONBLOCK
    return Fd(socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
#else
    Fd fd(socket(family, type, 0));
    if (fd) {
        fcntl(fd.get(), F_SETFD, FD_CLOEXEC);
        fcntl(fd.get(), F_SETFL, O_NONBLOCK);
    }
    return fd;
#endif
}

std::size_t descriptor_limit() {
    return getdtablesize();
}

bool await(const Fd& fd, Readiness readiness, Instant deadline) {
    pollfd wanted{fd.get(), readiness == Readiness::readable ? short{POLLIN} : short{POLLOUT}, 0};
    while (true) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(
            std::clamp<Duration>(deadline - std::chrono::steady_clock::now(), 0s, 24h));
        const int ready = poll(&wanted, 1, static_cast<int>(left.count()));
        if (ready > 0 || (ready == 0 && left < 24h)) {
            return ready > 0;
        }
    }
}

std::string read_some(int fd) {
    std::array<char, 4 * kib> chunk{};
    ssize_t count = 0;
    while ((count = read(fd, chunk.data(), chunk.size())) < 0 && errno == EINTR) {
    }
    return {chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

std::error_code write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto count = write(fd, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) {
            return last_error();
        }
        bytes.remove_prefix(count < 0 ? 0 : count);
    }
    return {};
}

bool is_terminal(int fd) {
    return uv_guess_handle(fd) == UV_TTY;
}

std::error_code last_error() {
    return {errno, std::generic_category()};
}

void throw_failure(std::string_view action, std::error_code error) {
    throw Error(fmt::format("can't {}: {}", action, error.message()),
                error == std::errc::too_many_files_open ? "raise the limit with ulimit -n" : "");
}

}  // namespace mcpvisor::io
