#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/platform/process.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

/// The detached helpers of a tree that others have come to rely on, as when each window's server
/// talks to one daemon that the first started.
///
/// A helper is a session or process group other than the server's, with all beneath it. It is in
/// use while it has a connection, accepted on a socket that it listens on, from outside the tree.
/// Another tree's spared helper is no outsider, or two could keep each other for ever.
class Helpers {
public:
    /// `record` is the tree's.
    explicit Helpers(std::string record) : record_(std::move(record)) {}

    /// Spares those that are in use as the server ends. `launched` is its first process. Here and
    /// below, a `tree` has parents first.
    void choose(const Processes& tree, pid_t launched, std::optional<Stdio> stdio, Instant now);
    /// Stops sparing those that have fallen out of use. Returns whether there are any.
    bool review(const Processes& tree, Instant now);
    void spare_none() { last_used_.clear(); }

    bool are_any_spared() const { return !last_used_.empty(); }
    /// Takes the processes that stay out of `tree`, and returns them.
    Processes withhold(Processes& tree) const;

private:
    void spare_if_used(const Processes& tree, Instant now);
    /// For each process that is part of one, the number of its session or group.
    std::map<pid_t, pid_t> helper_of_each(const Processes& tree) const;
    std::set<pid_t> in_use(const Processes& tree) const;

    std::string record_;
    std::set<pid_t> servers_;             ///< the groups and sessions that are the server's own
    std::map<pid_t, Instant> last_used_;  ///< of those that are spared
    std::set<pid_t> lapsed_;
};

}  // namespace mcpvisor::platform
