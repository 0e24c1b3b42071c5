#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"

namespace mcpvisor::watch {

/// Counts hints that a server's files may have changed. A request notes the latest on arrival and a
/// process notes the latest judged at its launch; comparing the two is what keeps promise 2.
using Epoch = Id<struct EpochTag>;

/// Why the files can't be run as they are.
struct Obstacle {
    enum class Kind : std::uint8_t { none, build_under_way, build_failed };

    Kind kind = Kind::none;
    std::string text{};
    Instant since{};

    explicit operator bool() const { return kind != Kind::none; }
};

/// What is known of a server's files. For a server that isn't watched it never changes.
struct Verdict {
    Epoch seen{};     ///< the latest hint
    Epoch judged{};   ///< every hint up to this one has been looked into
    Epoch changed{};  ///< the latest that proved to be a change of content
    Epoch ordered{};  ///< the latest of those in a file that the user named, or built from one
    bool building = false;
    Obstacle obstacle{};
    Digest content{};  ///< of all the files, as judged
    /// The first scan is under way, and will tell whether a process that starts now has missed any.
    bool is_catching_up = false;
    std::string unbuilt{};  ///< see `Unbuilt::describe`

    bool is_settled() const { return judged == seen; }
};

/// What a server's processes were doing at some time.
enum class Activity : std::uint8_t { idle, starting, working };

struct Change {
    std::string path;  ///< as a person would name it
    Instant when;
    bool is_entry = false;
};

using Changes = std::vector<Change>;

}  // namespace mcpvisor::watch
