#pragma once

#include <set>
#include <string>

#include "mcpvisor/watch/selection.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::watch {

/// Tells what a server or its launcher writes from an edit, by when it is written. A prompt that
/// changes while the server is at work is really a store. Starts are when people save too, so a
/// file is put down to a start only if the first start wrote it as well.
class OwnWrites {
public:
    static bool may_be_own(Role role) { return role == Role::prompt || role == Role::manifest; }

    void note_started(Instant now) { first_start_end_ = std::min(first_start_end_, now); }

    bool judge(const std::string& path, Role role, Activity server, Instant when) {
        if (server != Activity::starting) {
            return server == Activity::working && role == Role::prompt;
        }
        if (when <= first_start_end_ && written_by_start_.size() < most_files) {
            written_by_start_.insert(path);
        }
        return written_by_start_.contains(path);
    }

private:
    static constexpr std::size_t most_files = 4096;

    Instant first_start_end_ = never;
    std::set<std::string> written_by_start_;
};

}  // namespace mcpvisor::watch
