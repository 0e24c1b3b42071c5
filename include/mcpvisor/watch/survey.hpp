#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/watch/plan.hpp"
#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::watch {

/// The names that code has been found to use, as far as they matter beyond one scan.
struct UsedNames {
    using Set = std::set<std::string, std::less<>>;

    Set modules;    ///< that it imports by name, and that may yet be found
    Set mentioned;  ///< files that it may write, for all that shows
    Set stores;     ///< files that it does write
};

/// A snapshot whose selection moves: it takes in what the code turns out to import, and a new plan.
/// A file that merely comes into view is no finding, and neither is one that goes out of it.
class Survey {
public:
    /// Of a file that comes into view with this plan, only a write after `since` is news. The next
    /// scan must be of everything.
    void replan(const Plan& plan, Instant since);

    /// Only once there is a plan.
    std::vector<Finding> scan(const Strings& paths, FileSystem& file_system, const Disk& disk);

    const Selection& selection() const { return *selection_; }
    Digest content() const { return snapshot_.content(); }

private:
    bool is_store(Finding& file) const;

    Snapshot snapshot_;
    std::optional<Selection> selection_;
    std::optional<Selection> scanned_with_;
    Strings import_folders_;
    std::vector<Rule> found_;  ///< by reading the code
    UsedNames names_;
    Instant since_{};
    bool is_replanned_ = false;
};

}  // namespace mcpvisor::watch
