#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::control {

/// The runtime folder: where supervisors are found, and how there comes to be just one daemon.
///
/// The daemon holds `daemon.lock` for its whole life, and only its holder may replace the socket.
/// One who starts a daemon takes the lock first and hands it down, so racing callers start just
/// one. `serve` also holds `serve.lock`, which keeps them from starting any while it takes over.
class Runtime {
public:
    static constexpr std::string_view socket_suffix = ".sock";
    /// Longer than a daemon takes to drain and stop its servers, with the default timeouts.
    static constexpr Duration longest_change_over = 20s;

    /// Throws if the folder won't do.
    explicit Runtime(Environment environment);

    const std::string& folder() const { return folder_; }
    std::string daemon_socket() const { return file("daemon.sock"); }
    /// For this process, as a `run`. Those of dead ones are removed on the way.
    std::string own_socket() const;
    /// The daemon's first.
    Strings sockets() const;
    /// Those that nobody listens on.
    void remove_stale_sockets() const;

    /// Whether a daemon runs, or is on its way up or down.
    bool expects_daemon() const;
    /// 0 if it isn't known.
    Pid daemon_lock_holder() const;
    /// Returns false if another is ahead of us.
    bool start_daemon() const;

    /// Returns `serve.lock`. Throws if there is another `serve`.
    io::Fd lock_serve() const;
    /// For its holder: has an on-demand daemon leave, and returns `daemon.lock`.
    io::Fd take_over() const;

private:
    std::string file(std::string_view name) const;

    Environment environment_;
    std::string folder_;
};

/// Nothing tells us when a lock is freed or a daemon begins to listen, so we look this often.
inline constexpr Duration poll_interval = 2ms;
/// Blocks until the condition holds, and returns false if `patience` runs out first.
bool poll_until(const std::function<bool()>& condition, Duration patience);

}  // namespace mcpvisor::control
