#include "mcpvisor/io/socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "mcpvisor/base/error.hpp"

namespace mcpvisor::io {
namespace {

/// Room is left for the mark of a draft, and the terminator.
constexpr std::size_t longest_path = sizeof(sockaddr_un::sun_path) - 2;

template <typename Call>
Fd with_address(const std::string& path, Call call) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    Fd fd = open_socket(AF_UNIX, SOCK_STREAM);
    if (!fd || call(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        return {};
    }
    return fd;
}

}  // namespace

void check_socket_path(const std::string& path) {
    if (path.size() > longest_path) {
        throw Error(fmt::format("the path {} is too long for a socket, which takes {} bytes", path,
                                longest_path),
                    "set MCPVISOR_RUNTIME_DIR to a shorter one");
    }
}

Fd listen_on_path(const std::string& path) {
    check_socket_path(path);
    const auto draft = path + "~";
    unlink(draft.c_str());
    Fd fd = with_address(draft, bind);
    if (!fd || chmod(draft.c_str(), S_IRUSR | S_IWUSR) != 0 || listen(fd.get(), SOMAXCONN) != 0 ||
        std::rename(draft.c_str(), path.c_str()) != 0) {
        throw_errno("listen on " + path);
    }
    return fd;
}

Dialled connect_to_path(const std::string& path) {
    if (path.size() > longest_path) {
        return {{}, make_error_code(std::errc::filename_too_long)};
    }
    Fd socket = with_address(path, connect);
    const auto error = socket ? std::error_code() : last_error();
    return {std::move(socket), error};
}

bool is_near_file_limit(const Fd& newest, int reserve) {
    return newest.get() + reserve + 1 >= getdtablesize();  // the lowest free number is given
}

Listener::Listener(Scope scope, Fd listening, std::function<void(Fd)> on_connection,
                   std::string refusal)
    : listening_(std::move(listening)),
      spare_(open_socket(AF_UNIX, SOCK_STREAM)),
      on_connection_(std::move(on_connection)),
      refusal_(std::move(refusal)),
      poll_(scope, listening_.get(), [this](unsigned) { accept_some(); }),
      resume_(scope, [this] { poll_.watch(Poll::readable); }) {
    poll_.watch(Poll::readable);
}

void Listener::accept_some() {
    // The last few are kept for the servers and clients that we already have.
    constexpr int reserve = 15;
    constexpr int most_at_once = 64;
    const auto accept_one = [&] { return Fd(accept(listening_.get(), nullptr, nullptr)); };
    const auto turn_away = [&](const Fd& caller) {
        send(caller.get(), refusal_.data(), refusal_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    };
    for (int count = 0; count < most_at_once; ++count) {
        Fd caller = accept_one();
        if (caller && !is_near_file_limit(caller, reserve)) {
            fcntl(caller.get(), F_SETFD, FD_CLOEXEC);
            on_connection_(std::move(caller));
        } else if (caller) {
            turn_away(caller);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != ECONNABORTED && errno != EINTR) {
            spare_ = {};
            if (const Fd last = accept_one()) {
                turn_away(last);
            }
            spare_ = open_socket(AF_UNIX, SOCK_STREAM);
            poll_.watch(0);
            resume_.set_after(10ms);
            return;
        }
    }
}

}  // namespace mcpvisor::io
