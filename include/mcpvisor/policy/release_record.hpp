#pragma once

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

    /// The tools that a release gave for one command line.
    struct Listing {
        Digest command{};
        std::string version{};
        ToolDigests tools{};
    };

    Environment settings{};         ///< see `command::Installed`
    std::optional<Release> good{};  ///< the last to answer a handshake
    std::optional<Release> next{};  ///< installed, and yet to answer one
    Duration first_start{};         ///< how long `good` took over that
    WallTime checked{};             ///< when the registry last answered
    WallTime tried{};               ///< when it was last asked in vain
    /// Why `good` may not be the newest, as in "1.0.1 exited with status 1".
    std::string trouble{};
    unsigned serial = 0;  ///< of the next folder of our own
    Strings spent{};      ///< folders of our own, to be removed once nothing runs from them
    std::vector<Listing> listings{};  ///< the latest last

    /// Whether to ask the registry again.
    bool is_due(WallTime now, Duration recheck) const;
    /// How long a new release may take to answer, while there is one that does.
    Duration patience() const { return 5s + (3 * first_start); }

    /// The registry has nothing newer.
    void note_checked(WallTime now);
    void note_fetched(command::Installed installed, WallTime now);
    void note_trouble(std::string what, WallTime now);
    /// A fetch has left that folder half installed.
    void note_spoilt(std::string folder);

    /// `next` has answered.
    void promote(const Release& release, Duration took);
    /// A launch as written has answered.
    void note_seen(command::Installed installed, Duration took, WallTime now);
    /// `next` has failed where another has then answered.
    void reject(const Release& release, std::string_view cause);

    bool has_listed(Digest command, std::string_view version) const;
    /// Returns the words for an upgrade, if that is one.
    std::string note_listing(Listing listing);

    /// As JSON, on one line. mcpvisor(7) has the format.
    std::string serialize() const;
    /// One that is damaged, or of another format, is empty.
    static ReleaseRecord parse(std::string_view text);
};

}  // namespace mcpvisor::policy
