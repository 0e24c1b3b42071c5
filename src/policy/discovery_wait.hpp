#pragma once

#include "parts.hpp"

namespace mcpvisor::policy {

/// How long a process gets to answer `server/discover`, which many pass over in silence. A slow
/// start is silent too, so only the time since it read the request counts.
class DiscoveryWait {
public:
    DiscoveryWait(Parts& parts, const HoldQueue& held) : parts_(parts), held_(held) {}

    void cancel();
    /// Gives the discovery up if its time is over. Returns when to check again.
    Instant check(Instant now);

private:
    bool can_client_judge_silence() const;

    Parts& parts_;
    const HoldQueue& held_;
    Instant next_look_ = never;
    unsigned silent_looks_ = 0;
};

}  // namespace mcpvisor::policy
