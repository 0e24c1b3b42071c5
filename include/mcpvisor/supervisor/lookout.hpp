#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

/// Keeps a server's `Watcher` on what the server really runs: first by its command, and then by a
/// look at each tree that is launched.
class Lookout : Pinned {
public:
    /// They outlive it, and the definition may change.
    Lookout(const config::Definition& definition, Watcher& watcher,
            std::function<void(Event)> report)
        : definition_(definition), watcher_(watcher), report_(std::move(report)) {}

    /// Throws if one of its patterns is malformed.
    static void check(const config::Definition& definition);

    /// Starts over, for a new definition. `seen` is what `sighting()` once gave, or empty. Throws
    /// as `check` does.
    void begin(std::string_view seen);
    void end();
    /// Returns whether other files are watched now.
    bool look(const watch::Look& look, Instant launched_at);
    /// For a tree that is slow to answer, which may be because of what it runs.
    void warn_of(const watch::Look& look);
    bool awaits_look() const { return is_on_ && inference_.awaits_look; }

    /// For a later supervisor; empty if the command tells it all.
    std::string sighting() const;

private:
    bool plan(std::optional<Instant> launched_at);
    void start_watcher(std::optional<watch::Plan> plan);
    void warn_once(const std::string& subject, std::string text);

    const config::Definition& definition_;
    Watcher& watcher_;
    std::function<void(Event)> report_;
    watch::Sighting sighting_;
    watch::Inference inference_;
    Digest tree_{};  ///< of the last look
    std::string description_;
    std::set<std::string> told_;
    bool is_on_ = false;
    bool has_begun_ = false;
    bool has_failed_ = false;  ///< the last start
};

}  // namespace mcpvisor::supervisor
