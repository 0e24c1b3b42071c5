#pragma once

#include <functional>
#include <string>
#include <system_error>

#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::io {

/// Throws if `path` is too long to be a socket's.
void check_socket_path(const std::string& path);

/// The socket appears at `path` only once it listens, and replaces whatever was there.
Fd listen_on_path(const std::string& path);

struct Dialled {
    Fd socket;
    /// `connection_refused` if nobody listens; `resource_unavailable_try_again` if the listener is
    /// behind.
    std::error_code error;
};
/// Never waits.
Dialled connect_to_path(const std::string& path);
/// Whether, with this one just opened, at most `reserve` more files can be.
bool is_near_file_limit(const Fd& newest, int reserve);

/// Accepts connections. When descriptors run out it turns callers away instead of spinning.
class Listener : Pinned {
public:
    /// `refusal` is written to a caller who is turned away.
    Listener(Scope scope, Fd listening, std::function<void(Fd)> on_connection,
             std::string refusal = {});

private:
    void accept_some();

    Fd listening_;
    Fd spare_;
    std::function<void(Fd)> on_connection_;
    std::string refusal_;
    Poll poll_;
    Timer resume_;
};

}  // namespace mcpvisor::io
