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
#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/supervisor/build_lock.hpp"
#include "mcpvisor/watch/survey.hpp"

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
        if (replanned_for) {
            survey.replan(*plan, *replanned_for);
        }
        result.findings = survey.scan(paths, file_scan, io::real_disk());
        result.content = survey.content();
        if (is_first && !plan->options.is_late) {
            result.is_output_stale = plan->options.builds && is_output_stale();
            result.findings = std::vector<watch::Finding>();  // there is nothing to differ from
        }
        for (const auto& file : result.findings) {
            if ((file.before || replanned_for) && file.before != file.after &&
                file.path.ends_with(".py")) {
                platform::remove_cached_bytecode(file.path, plan->bytecode_prefix);
                edited_modules.push_back(file.path);
            }
        }
        mark_what_builds_wrote();
        look_for_compiler();
        if (is_first) {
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
    watch::Survey survey;
    std::optional<Instant> replanned_for;
    std::string build_record;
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
    void mark_what_builds_wrote() {
        const auto build = build_record.empty() ? std::nullopt : BuildLock::latest(build_record);
        if (!build) {
            return;
        }
        // A file's time lags by a tick, and a deletion is heard of after the debounce.
        const WallTime now = std::chrono::system_clock::now();
        const WallTime heard = std::max(now - plan->options.debounce - 100ms, build->began);
        for (auto& file : result.findings) {
            const WallTime when = file.touched ? file_scan.wall_time_of(*file.touched) : heard;
            file.is_in_build = when >= build->began - 10ms && when <= build->ended;
        }
    }

    /// It reads the whole process table, so only when a source is new.
    void look_for_compiler() {
        const auto& compilations = plan->options.compilations;
        const auto is_stale = [](const auto& one) { return !one.newer_source.empty(); };
        if (std::ranges::count(result.findings, watch::Role::source, &watch::Finding::role) == 0 &&
            !(replanned_for && std::ranges::any_of(compilations, is_stale))) {
            return;
        }
        result.has_compiler = false;
        for (const auto& [pid, process] : platform::read_process_table()) {
            for (const auto& one : compilations) {
                *result.has_compiler |=
                    process.is_ours && process.cwd != variable(process.environment, "HOME") &&
                    watch::is_watching_compiler(process.argv, process.cwd, one.project);
            }
        }
    }

    /// The latest write of a source, or change to a folder of them, as when one is deleted.
    std::optional<Instant> last_edit() const {
        const auto& entries = plan->options.entries;
        std::optional<Instant> last;
        std::set<std::string> folders;
        for (const watch::Finding& file : result.findings) {
            if (file.role == watch::Role::given && !includes(entries, file.path)) {
                last = std::max(last, file.written);
                for (auto folder = path::parent(file.path); !path::is_root(folder) &&
                                                            plan->selection.enters(folder) &&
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
