#pragma once

#include <cstdint>
#include <optional>

#include "mcpvisor/policy/guest_access.hpp"
#include "mcpvisor/policy/hold_queue.hpp"
#include "mcpvisor/policy/reload.hpp"
#include "mcpvisor/policy/watchdog.hpp"

namespace mcpvisor::policy {

/// Why a request is failed without reaching the server.
enum class Refusal : std::uint8_t {
    stopped,
    stuck,
    obstacle,      ///< its files can't be run
    last_failure,  ///< no launch is near
    other_roots,   ///< the single process has another client's
    timed_out,     ///< `holdTimeout`
};

/// What held requests are waiting for.
struct Wants {
    bool verdict = false;  ///< on the files, without waiting out the debounce
    bool any_process = false;
    bool clients_process = false;  ///< in place of one that a guest has greeted
    ReloadPolicy::Demand reload{};
    SessionId own_roots{};  ///< this session needs a process that has no other's roots
    Instant deadline = never;

    void add(const Wants& more);
};

struct Decision {
    enum class Kind : std::uint8_t { forward, hold, refuse };

    Kind kind = Kind::hold;
    Refusal refusal{};
    Wants wants{};
};

/// Whether a request goes, waits or fails. It only looks.
class Admission {
public:
    Admission(const config::Settings& settings, const lifecycle::Machine& machine,
              const routing::Router& router, const ReloadPolicy& reload, const GuestAccess& guests,
              const Watchdog& watchdog, const HoldQueue& held)
        : settings_(settings),
          machine_(machine),
          router_(router),
          reload_(reload),
          guests_(guests),
          watchdog_(watchdog),
          held_(held) {}

    Decision decide(const routing::Request& request, const watch::Verdict& files,
                    Instant now) const;

private:
    bool must_guest_wait(SessionId guest) const;
    std::optional<Decision> judge_roots(const routing::Request& request, Instant now) const;
    Decision judge_files(const routing::Request& request, const watch::Verdict& files,
                         Instant now) const;
    bool is_echo(const routing::Request& request) const;
    Decision with_obstacle(const routing::Request& request, const watch::Obstacle& obstacle,
                           Instant now) const;
    Decision without_process(const routing::Request& request, const watch::Verdict& files,
                             Instant now) const;

    const config::Settings& settings_;
    const lifecycle::Machine& machine_;
    const routing::Router& router_;
    const ReloadPolicy& reload_;
    const GuestAccess& guests_;
    const Watchdog& watchdog_;
    const HoldQueue& held_;
};

}  // namespace mcpvisor::policy
