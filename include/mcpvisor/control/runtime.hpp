#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "mcpvisor/control/caller.hpp"

namespace mcpvisor::control {

/// The runtime folder: where supervisors are found, and how there comes to be just one daemon.
///
/// The daemon holds `daemon.lock` for its whole life, and only its holder may replace the socket.
/// One who starts a daemon takes the lock first and hands it down, so racing callers start just
/// one. `serve` also holds `serve.lock`, which keeps them from starting any while it takes over.
class Runtime {
public:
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

    /// Nothing if there is no daemon. One that is on its way up or down is waited for.
    std::optional<Caller> find_daemon(Duration patience, bool is_passive = false) const;
    /// Nothing if nobody listens there any more. Throws if we are not let through.
    static std::optional<Caller> find(const std::string& socket, bool is_passive = false);

    struct Answered {
        Caller caller;
        std::string result;
    };
    /// Is shown a daemon's answer to `hello`, and throws if that daemon won't do.
    using Vet = std::function<void(std::string_view hello)>;
    /// Makes a call on the daemon, which is started if need be. Gives up early once `cancelled` is
    /// set.
    Answered call_daemon(std::string_view method, std::string_view params, Instant deadline,
                         const std::atomic<bool>* cancelled = nullptr, const Vet& vet = {}) const;

    /// Returns `serve.lock`. Throws if there is another `serve`.
    io::Fd lock_serve() const;
    /// For its holder: has an on-demand daemon leave, and returns `daemon.lock`.
    io::Fd take_over() const;

private:
    std::string file(std::string_view name) const;
    bool start_daemon() const;

    Environment environment_;
    std::string folder_;
};

}  // namespace mcpvisor::control
