#pragma once

#include "parts.hpp"

namespace mcpvisor::policy {

/// How long a process gets to answer `server/discover`, which many pass over in silence. A slow
/// start is silent too, so only the time since it read the request counts.
class DiscoveryWait {
public:
    explicit DiscoveryWait(Parts& parts) : parts_(parts) {}

    void cancel() {
        next_look_ = never;
        silent_looks_ = 0;
    }

    /// Gives the discovery up if its time is over. Returns when to check again.
    Instant check(Instant now) {
        const bool is_awaited =
            parts_.router.server.is_greeting_by_discovery() && parts_.machine.is_serving();
        if (!is_awaited || can_client_judge_silence()) {
            cancel();
            return never;
        }
        if (now >= next_look_) {
            silent_looks_ = parts_.host.has_read_input() ? silent_looks_ + 1 : 0;
        }
        if (silent_looks_ >= most_silent_looks) {
            cancel();
            parts_.router.greeter.give_up_discovery();
        } else if (now >= next_look_ || next_look_ == never) {
            next_look_ = now + time_between_looks;
        }
        return next_look_;
    }

private:
    static constexpr Duration time_between_looks = 1s;
    static constexpr unsigned most_silent_looks = 3;

    /// On stdio a client falls back by itself when its probe meets silence, as it would without us.
    bool can_client_judge_silence() const {
        const routing::Router& router = parts_.router;
        const SessionId prober = router.calls.at(router.server.greeting()).request.session;
        return prober && !router.clients.role_of(prober).is_stateless && parts_.held.empty();
    }

    Parts& parts_;
    Instant next_look_ = never;
    unsigned silent_looks_ = 0;
};

}  // namespace mcpvisor::policy
