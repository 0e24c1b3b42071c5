#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/policy/instance_status.hpp"

namespace mcpvisor::policy {

/// `has_workspace` is false for a client started in `/` or `$HOME`, which says nothing of where it
/// works.
Signature signature_of(const mcp::Message& first_request, bool has_workspace);

struct Placement {
    enum class Kind : std::uint8_t {
        join,
        replace,  ///< nobody uses that one, and its signature is another
        add,
        wrong_era,     ///< the single process speaks the other
        no_discovery,  ///< it would refuse the probe, so we do
        full,
    };

    Kind kind = Kind::add;
    std::size_t index = 0;
};

/// What a newcomer means for a process whose folder has been deleted or renamed.
enum class OldFolder : std::uint8_t {
    retire,
    leave_to_its_clients,
    restart,  ///< there may be no second process
};
OldFolder plan_for_old_folder(const config::Settings& settings, const Usage& usage);

/// Which of a server's instances a session gets, and how long one that nobody uses stays. It looks
/// at those that aren't retired, oldest first.
class ProcessPool {
public:
    static constexpr std::size_t most_processes = 64;

    ProcessPool(const config::Settings& settings, std::span<const InstanceStatus> live)
        : settings_(settings), live_(live) {}

    Placement place(const Signature& signature, Instant now) const;
    /// For a session that has left a process with other roots. It never joins one that has yet to
    /// be given any, which might have to send it on again.
    Placement place_by_roots(const Signature& signature, Digest roots, Instant now) const;
    /// For `server/discover`, which claims nothing: a handshake may well follow. So it takes no
    /// process from a client, not even from one that has just left.
    Placement place_probe(const Signature& signature, bool lacks_discovery, Instant now) const;
    /// When to retire it. A server that `is_kept` keeps one.
    Instant expiry(std::size_t index, bool is_kept) const;

private:
    bool is_unused(const InstanceStatus& instance, Instant now) const;
    template <typename Test>
    std::size_t first(Test wanted) const {
        return static_cast<std::size_t>(std::ranges::find_if(live_, wanted) - live_.begin());
    }
    Placement make_room(Instant now) const;

    const config::Settings& settings_;
    std::span<const InstanceStatus> live_;
};

}  // namespace mcpvisor::policy
