#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "mcpvisor/watch/snapshot.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::watch {

/// Tells what a server or its launcher writes from an edit, by when it is written. A prompt that
/// changes while the server is at work is really a store. Starts are when people save too, so a
/// file is put down to a start only if the first start wrote it, and code only if the second did
/// too.
class OwnWrites {
public:
    enum class Writer : std::uint8_t { person, server, server_for_first_time };

    static bool may_be_own(Role role) {
        return role == Role::staged || role == Role::manifest || role == Role::prompt;
    }

    /// A process has answered for the first time, or failed to.
    void note_started(Instant now);
    /// A person's save of what was once held back becomes a change, whatever its content.
    Writer judge(Finding& file, Activity server, Instant when);

private:
    struct Record {
        unsigned starts = 0;  ///< that wrote it, counted from the first
        bool is_held_back = false;
    };

    std::array<Instant, 2> start_ends_{never, never};
    std::map<std::string, Record> files_;
};

}  // namespace mcpvisor::watch
