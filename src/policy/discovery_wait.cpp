#include "discovery_wait.hpp"

namespace mcpvisor::policy {
namespace {

constexpr Duration time_between_looks = 1s;
constexpr unsigned most_silent_looks = 3;

}  // namespace

void DiscoveryWait::cancel() {
    next_look_ = never;
    silent_looks_ = 0;
}

/// On stdio a client falls back by itself when its probe meets silence, as it would without us.
bool DiscoveryWait::can_client_judge_silence() const {
    const routing::Router& router = parts_.router;
    const SessionId prober = router.calls.at(router.server.greeting()).request.session;
    return prober && !router.clients.role_of(prober).is_stateless && held_.empty();
}

Instant DiscoveryWait::check(Instant now) {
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

}  // namespace mcpvisor::policy
