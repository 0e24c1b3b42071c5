#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/command/package_launch.hpp"
#include "mcpvisor/policy/releases.hpp"

namespace mcpvisor::policy {

/// What all of a user's windows know of one package, under one launcher and its settings.
struct ReleaseRecord {
    using Release = command::Release;

    /// Within `holdTimeout`, with time left for the old release.
    static constexpr Duration longest_patience = 30s;

    /// The release that one entry of the user's last ran, and its tools.
    struct Listing {
        Digest entry{};
        std::string version{};
        ToolDigests tools{};
    };

    Environment settings{};         ///< see `command::Installed`
    std::optional<Release> good{};  ///< the last to answer a handshake
    std::optional<Release> next{};  ///< installed, and yet to answer one
    std::vector<Release> older{};   ///< that some entry has yet to leave
    Duration start_time{};          ///< of `good` without its launcher; zero until we know
    WallTime trial_began{};         ///< of `next`, unless we know how that ended
    WallTime checked{};             ///< when the registry last answered
    WallTime tried{};               ///< when it was last asked in vain
    bool is_looking = false;        ///< a lookup has begun, and not come to any end
    /// Why `good` may not be the newest, as in "1.0.1 exited with status 1".
    std::string trouble{};
    unsigned serial = 0;  ///< of the next folder of our own
    Strings spent{};      ///< folders of our own, to be removed once nothing runs from them
    std::vector<Listing> listings{};  ///< the latest last

    /// Whether to ask the registry again.
    bool is_due(WallTime now, Duration recheck) const;
    /// How long a new release may take to answer, while there is one that does.
    Duration patience() const {
        return std::min<Duration>(5s + (3 * start_time), longest_patience);
    }
    /// Whether a client has left before `next` answered, as one does if it hangs.
    bool was_trial_abandoned(WallTime now) const;
    /// To an entry that has yet to run the good release, its own last one is good, and that is
    /// next: it may lack something that the new one needs.
    ReleaseRecord as_seen_by(Digest entry) &&;

    /// The registry has nothing newer.
    void note_checked(WallTime now);
    void note_fetched(command::Installed installed, WallTime now);
    void note_trouble(std::string what, WallTime now);

    /// `next` has answered.
    void promote(const Release& release, Duration took);
    /// A launch as written has answered.
    void note_seen(command::Installed installed, bool is_good_intact, WallTime now);
    /// `next` has failed where another has then answered.
    void reject(const Release& release, std::string_view cause);

    bool has_listed(Digest entry, std::string_view version) const;
    /// Returns the words for an upgrade, if that is one.
    std::string note_listing(Listing listing);

    /// As JSON, on one line. mcpvisor(7) has the format.
    std::string serialize() const;
    /// One that is damaged, or of another format, is empty.
    static ReleaseRecord parse(std::string_view text);
};

}  // namespace mcpvisor::policy
