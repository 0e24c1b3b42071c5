#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/file_scan.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::supervisor {

/// One scan for a `Watcher`. It holds all that it touches, so that it can outlive that.
struct ScanJob : Pinned {
    ScanJob(platform::FileEvents& events, std::shared_ptr<const watch::Plan> its_plan, Instant now);
    ~ScanJob();

    /// On another thread.
    void run();

    std::shared_ptr<const watch::Plan> plan;
    Strings paths;
    watch::Snapshot snapshot;
    std::set<std::string> open_entries;
    platform::FileScan file_scan;
    platform::FileEvents::Recording recording;
    watch::Tracker::Scan result{};
    Strings edited_modules{};
    bool is_awaited = true;  ///< for the loop alone
    /// A first scan takes in a whole tree, so all that can be is done here and not on the loop.
    bool is_first = false;
    std::map<platform::WatchId, std::set<platform::FileScan::Watch>> first_uses{};

private:
    std::optional<Instant> last_edit() const;
    bool is_output_stale() const;
};

}  // namespace mcpvisor::supervisor
