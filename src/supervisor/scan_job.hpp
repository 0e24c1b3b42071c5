#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/file_scan.hpp"
#include "mcpvisor/platform/files.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::supervisor {

/// One scan for a `Watcher`. It holds all that it touches, so that it can outlive that.
struct ScanJob : Pinned {
    ScanJob(platform::FileEvents& events, std::shared_ptr<const watch::Plan> its_plan, Instant now)
        : plan(std::move(its_plan)),
          file_scan(plan->poll == true ? nullptr : events.queue(), now, plan->poll == false),
          recording(events) {}

    ~ScanJob() {
        for (const auto& watch : file_scan.watches) {
            recording.release(watch.id);
        }
    }

    /// On another thread. It also removes the cached bytecode of each edited Python module.
    void run() {
        result.findings = snapshot.scan(paths, plan->selection, file_scan);
        result.content = snapshot.content();
        for (const auto& [file, before, after, written] : result.findings) {
            if (before && before != after && file.ends_with(".py")) {
                platform::remove_cached_bytecode(file, plan->bytecode_prefix);
                edited_modules.push_back(file);
            }
        }
        if (is_first) {
            result.is_output_stale = plan->options.builds && is_output_stale();
            result.findings = std::vector<watch::Finding>();  // there is nothing to differ from
            for (const auto& watch : file_scan.watches) {
                first_uses[watch.id].insert(watch);
            }
        }
        for (const auto& entry : plan->options.entries) {
            const auto name = path::relative(entry, plan->options.cwd);
            if (io::real_disk().kind(entry) == Disk::Kind::missing) {
                result.entry_problem = fmt::format("{} is missing", name);
            } else if (platform::is_open_for_writing(entry).value_or(
                           open_entries.contains(entry))) {
                result.entry_problem = fmt::format("{} is still being written", name);
            }
        }
    }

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
    /// The latest write of a source, or change to a folder of them, as when one is deleted.
    std::optional<Instant> last_edit() const {
        const auto& entries = plan->options.entries;
        std::optional<Instant> last;
        std::set<std::string> folders;
        for (const watch::Finding& file : result.findings) {
            if (!includes(entries, file.path)) {
                last = std::max(last, file.written);
                for (auto folder = path::parent(file.path);
                     !path::is_root(folder) && plan->selection.enters(std::string(folder)) &&
                     folders.emplace(folder).second;) {
                    folder = path::parent(folder);
                }
            }
        }
        for (const auto& folder : folders) {
            const auto holds_it = [&](const auto& entry) { return path::parent(entry) == folder; };
            last = std::ranges::any_of(entries, holds_it)
                       ? last
                       : std::max(last, file_scan.written(folder));
        }
        return last;
    }

    bool is_output_stale() const {
        const auto is_stale = [&, edit = last_edit()](const std::string& entry) {
            return edit && edit >= file_scan.written(entry);
        };
        return plan->was_left_unbuilt || plan->options.entries.empty() ||
               std::ranges::any_of(plan->options.entries, is_stale);
    }
};

}  // namespace mcpvisor::supervisor
