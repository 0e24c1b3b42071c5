#pragma once

#include <cstdint>
#include <optional>

#include "mcpvisor/policy/attempts.hpp"
#include "mcpvisor/policy/releases.hpp"

// When a package's registry is asked, and who waits for how long.
namespace mcpvisor::policy {

enum class Need : std::uint8_t {
    recheck,  ///< unless another window has just done so
    overdue,  ///< the same, but the last session was too short for it
    restart,
    first_install,  ///< nothing of it has ever answered
    mend,           ///< the last good release afresh or, with none, the newest
};

/// From then on a lookup counts as trouble, so that no other launch waits for it.
inline constexpr Duration slow_lookup = 3s;

struct LookupFacts {
    Attempts::Stock stock;
    bool is_restart = false;
    bool is_due = false;
    bool was_cut_short = false;
    bool is_pinned = false;
    bool hands_over = false;  ///< see `command::PackageLaunch`
};

/// For the first launch of a try.
constexpr std::optional<Need> need_for(const LookupFacts& facts) {
    if (!facts.stock.has_good && !(facts.is_pinned && facts.stock.has_next)) {
        // A launch as written asks the registry by itself.
        return facts.hands_over ? std::nullopt : std::optional(Need::first_install);
    }
    if (facts.is_pinned || (!facts.is_restart && !facts.is_due)) {
        return std::nullopt;
    }
    if (facts.is_restart) {
        return Need::restart;
    }
    return facts.was_cut_short ? Need::overdue : Need::recheck;
}

constexpr Duration wait_for(Need need, Releases::Occasion occasion, Duration start_timeout) {
    if (need >= Need::first_install || occasion == Releases::Occasion::check) {
        return start_timeout;
    }
    if (need == Need::restart) {
        return 15s;  // its clients' calls are held meanwhile
    }
    return occasion == Releases::Occasion::start || need == Need::overdue ? slow_lookup : 0s;
}

}  // namespace mcpvisor::policy
