#pragma once

#include <functional>
#include <string>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/control/client.hpp"

namespace mcpvisor::control {

/// One request to the daemon, which is started if there is none, and waited for if it is being
/// replaced.
class DaemonCall : Pinned {
public:
    struct Order {
        std::string method;
        std::string params = "{}";
        /// The daemon answers at once, unless it is waiting for what a dead one left.
        Duration timeout = 15s;
        /// The names of the settings that are written for its server. A daemon that lacks one
        /// won't do. They are asked for only if it lacks any of ours.
        std::function<Strings()> settings = [] { return Strings{}; };
    };

    /// `done` is called from a task. Until then, destroy this only along with its client.
    DaemonCall(Client& client, Order order, io::Callback done);

    /// Once it is done. Throws its failure.
    const Answer& answer() const;

private:
    /// Each try begins with `hello`.
    void ask(bool has_greeted);
    void try_again(const Answer& answer);
    void require_settings(std::string_view hello) const;

    Client& client_;
    Order order_;
    Answer outcome_;
    int starts_ = 0;
    Instant give_up_at_;
    io::Timer next_try_;
    io::Task done_;
};

/// Runs the loop until the call is done. Throws its failure.
Answer call_daemon(Client& client, DaemonCall::Order order);

/// For `Order::settings`: those of a server in the user's config or `files`, read afresh each time.
std::function<Strings()> settings_named(std::string name, Strings files, config::Context context);

/// Calls the daemon about such a server, as seen from this process.
Answer call_daemon_about(Client& client, const std::string& name, const Strings& files,
                         DaemonCall::Order order);

}  // namespace mcpvisor::control
