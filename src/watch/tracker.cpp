#include "mcpvisor/watch/tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

using enum Obstacle::Kind;

/// A writer that never pauses doesn't put the scan off for longer than this.
constexpr Duration longest_burst = 5s;
/// The quiet that ends a clean rebuild whose entry script is back while other files aren't.
constexpr Duration straggler_wait = 1s;
/// What a process gets to start from one build before the next build begins.
constexpr Duration time_to_launch = 1s;
constexpr Duration poll_interval = 1s;
/// A file's time is that of the kernel's last tick.
constexpr Duration file_clock_lag = 10ms;

}  // namespace

Tracker::Tracker(Options options, Host& host)
    : options_(std::move(options)),
      host_(host),
      verdict_{.seen = Epoch{options_.after.value + 1}},
      dirty_{{path::top, Instant{}}},
      outputs_(options_.entries) {}

void Tracker::hint(const std::string& path, Instant now) {
    last_hint_ = now;
    const auto began = dirty_.empty() ? now : burst_began_;
    note_dirty(path, std::min(now, began + longest_burst) + options_.debounce, now);
}

void Tracker::look(Instant now) {
    was_looked_at_early_ |= phase_ == Phase::first_scan && scanning_through_;
    const auto due = dirty_.empty() ? now : scan_due_;
    for (const auto& folder : unwatched_) {
        note_dirty(folder, due, now);
    }
    // An entry may lie outside what is watched, and its last writer may go without a hint.
    if (verdict_.obstacle.kind == build_under_way) {
        for (const auto& entry : options_.entries) {
            note_dirty(entry, due, now);
        }
    }
}

void Tracker::retry(Instant now) {
    if (!build_failure_.empty()) {
        differs_anew_ = true;
        note_dirty(path::top, now, now);
    }
}

void Tracker::rebuild(Instant now) {
    if (!verdict_.building) {
        retry(now);
        return;
    }
    differs_anew_ = true;
    if (!has_build_ended_) {
        host_.supersede_build();
    }
}

bool Tracker::is_polled(const std::string& file) const {
    return std::ranges::any_of(
        unwatched_, [&](const std::string& folder) { return path::is_within(file, folder); });
}

void Tracker::note_dirty(const std::string& path, Instant due, Instant now) {
    if (dirty_.empty()) {
        burst_began_ = now;
    }
    if (dirty_.empty() || !hurried_) {
        scan_due_ = due;
    }
    dirty_.try_emplace(dirty_.size() < options_.most_dirty ? path : path::top, now);
    verdict_.seen.advance();
}

Instant Tracker::deadline() const {
    if (phase_ == Phase::first_scan) {
        return scanning_through_ ? never : Instant{};
    }
    if (phase_ == Phase::building) {
        return dirty_.empty() && unwatched_.empty() ? never : build_check_due_;
    }
    if (phase_ != Phase::waiting) {
        return never;
    }
    return dirty_.empty() ? poll_due_ : scan_due_;
}

void Tracker::tick(Instant now) {
    if (now < deadline()) {
        return;
    }
    if (phase_ == Phase::building) {
        start_scan(Phase::scanning_in_build);
        return;
    }
    if (dirty_.empty()) {
        look(now);
    }
    start_scan(phase_ == Phase::first_scan ? phase_ : Phase::scanning);
}

void Tracker::start_scan(Phase phase) {
    phase_ = phase;
    scanning_through_ = verdict_.seen;
    scanning_ = std::exchange(dirty_, {});
    Strings paths = unwatched_;
    for (const auto& [path, when] : scanning_) {
        paths.push_back(path);
    }
    host_.scan(std::move(paths));
}

void Tracker::scanned(Scan scan, Instant now) {
    unwatched_ = std::move(scan.unwatched);
    content_ = scan.content;
    const Phase phase = std::exchange(phase_, Phase::waiting);
    if (phase == Phase::scanning_output) {
        judge_build(std::move(scan), now);
        return;
    }
    if (phase == Phase::scanning_in_build) {
        judge_during_build(std::move(scan), now);
        return;
    }
    if (phase == Phase::scanning) {
        record(scan.findings, now);
        // What fixes a build may be unwatched, so saving a file unchanged tries again.
        const auto was_saved = [&](const Finding& file) {
            return scanning_.contains(file.path) || (file.written && is_polled(file.path));
        };
        differs_anew_ |= !build_failure_.empty() && std::ranges::any_of(scan.findings, was_saved);
        if (scan.raced && !dirty_.empty()) {
            return;
        }
    }
    judge_scan(scan, phase == Phase::first_scan, now);
}

void Tracker::record(const std::vector<Finding>& findings, Instant now) {
    for (const auto& [path, before, after, written] : findings) {
        if (before == after) {
            continue;
        }
        const auto hinted = scanning_.find(path);
        Instant when = hinted == scanning_.end() ? last_hint_ : hinted->second;
        if (written && is_polled(path)) {
            when = std::min(*written + file_clock_lag, now);
        }
        const auto entry = differences_.try_emplace(path, Difference{before, after, when}).first;
        entry->second.is = after;
        if (entry->second.was == after) {
            differences_.erase(entry);
        }
        differs_anew_ = true;
    }
}

void Tracker::judge_scan(const Scan& scan, bool is_first, Instant now) {
    scanning_.clear();
    const bool entry_is_away = !scan.entry_problem.empty();
    if (options_.builds) {
        // A failed build may have spoilt its output, so undoing the edit takes a build too.
        const bool needs_build =
            differs_anew_ && (!differences_.empty() || !build_failure_.empty());
        // A first scan shows no edit: not one made as it ran, nor one that an earlier tracker had
        // yet to build.
        const bool may_be_behind =
            entry_is_away || scan.is_output_stale || !dirty_.empty() || options_.after;
        if (needs_build || (is_first && may_be_behind)) {
            for (const auto& [path, difference] : differences_) {
                outputs_.note_source(path);
            }
            start_build(now);
            return;
        }
        // Only now is it known which folders that look should have polled.
        const bool look_missed_folders = was_looked_at_early_ && !unwatched_.empty();
        if (is_first && look_missed_folders) {
            look(now);
            return;
        }
    }
    if (!build_failure_.empty()) {
        conclude({build_failed, build_failure_}, now);
    } else if (entry_is_away) {
        entry_last_away_ = now;
        conclude({build_under_way, scan.entry_problem}, now);
    } else if (!awaits_stragglers(now)) {
        conclude({}, now);
    }
}

bool Tracker::awaits_stragglers(Instant now) {
    const auto missing =
        std::ranges::find_if(differences_, [](const auto& entry) { return !entry.second.is; });
    const Instant due = std::min(last_hint_ + straggler_wait, entry_last_away_ + longest_burst);
    if (missing == differences_.end() || now >= due) {
        return false;
    }
    if (dirty_.empty()) {
        note_dirty(missing->first, due, now);
    }
    hurried_ = false;
    return true;
}

void Tracker::start_build(Instant now) {
    build_began_ = now;
    build_check_due_ = options_.build_patience
                           ? now + std::max(*options_.build_patience, 2 * last_build_took_)
                           : never;
    has_build_ended_ = false;
    phase_ = Phase::building;
    built_through_ = scanning_through_;
    differs_anew_ = false;
    verdict_.building = true;
    host_.build(list_changes());
}

void Tracker::built(std::string failure) {
    build_failure_ = std::move(failure);
    may_differ_unseen_ = true;
    has_build_ended_ = true;
    if (phase_ == Phase::building) {
        start_scan(Phase::scanning_output);
    }
}

void Tracker::judge_during_build(Scan scan, Instant now) {
    const bool is_outdated = std::ranges::any_of(scan.findings, [&](const Finding& file) {
        // A file that comes or goes may be the build's doing, unless it set the build off.
        return file.before != file.after && !outputs_.is_output(file.path) &&
               ((file.before && file.after) || outputs_.is_source(file.path));
    });
    std::ranges::move(scan.findings, std::back_inserter(found_in_build_));
    if (has_build_ended_) {
        start_scan(Phase::scanning_output);
        return;
    }
    phase_ = Phase::building;
    build_check_due_ = is_outdated ? never : now + poll_interval;
    if (is_outdated) {
        rebuild(now);
    }
}

/// Learns from what was written during a build, and returns what the build may not have written.
std::vector<Finding> Tracker::edits_among(const std::vector<Finding>& findings) {
    Strings written;
    std::ranges::transform(findings, std::back_inserter(written), &Finding::path);
    outputs_.note_build(written);
    std::vector<Finding> edits;
    Strings made;
    for (const auto& file : findings) {
        if (!outputs_.is_output(file.path)) {
            edits.push_back(file);
            if (!file.before) {
                made.push_back(file.path);
            }
        }
    }
    outputs_.note_made(made);
    const auto folder = outputs_.folder_of_new_names();
    const auto is_named_anew = [&](const Finding& file) {
        return !(file.before && file.after) && path::is_within(file.path, folder);
    };
    if (!folder.empty() && std::erase_if(edits, is_named_anew) > 0 &&
        !std::exchange(has_warned_, true)) {
        host_.warn(
            fmt::format("each build makes new files, such as {}, so files that come or go there "
                        "during a build are taken for its output; --ignore them",
                        path::relative(made.front(), options_.cwd)));
    }
    return edits;
}

void Tracker::judge_build(Scan scan, Instant now) {
    last_build_took_ = now - build_began_;
    std::ranges::move(scan.findings, std::back_inserter(found_in_build_));
    const auto edits = edits_among(std::exchange(found_in_build_, {}));
    const auto is_source = [&](const Finding& edit) {
        return edit.before != edit.after && outputs_.is_source(edit.path);
    };
    const bool can_serve = build_failure_.empty() && scan.entry_problem.empty();
    if (hurried_ && can_serve && std::ranges::any_of(edits, is_source)) {
        // An edit that came after a request must not hold it longer, so this build gets to serve.
        scanning_through_ = built_through_;
        verdict_.building = false;
        conclude({}, now);
        record(edits, now);
        note_dirty(edits.front().path, now + time_to_launch, now);
        return;
    }
    record(edits, now);
    if (differs_anew_) {
        start_build(now);
        return;
    }
    outputs_.note_settled();
    verdict_.building = false;
    judge_scan(scan, false, now);
}

void Tracker::conclude(Obstacle obstacle, Instant now) {
    obstacle.since = obstacle.kind == verdict_.obstacle.kind ? verdict_.obstacle.since : now;
    verdict_.obstacle = std::move(obstacle);
    verdict_.judged = scanning_through_;
    verdict_.content = content_;
    hurried_ = false;
    differs_anew_ = false;
    const bool polls = !unwatched_.empty() || verdict_.obstacle.kind == build_under_way;
    poll_due_ = polls ? now + poll_interval : never;

    Changes changes;
    if (!verdict_.obstacle) {
        changes = list_changes();
        if (!changes.empty() || may_differ_unseen_) {
            verdict_.changed = verdict_.judged;
        }
        differences_.clear();
        entry_last_away_ = {};
        may_differ_unseen_ = false;
    }
    host_.publish(changes);
}

Changes Tracker::list_changes() const {
    Changes changes;
    for (const auto& [file, difference] : differences_) {
        changes.push_back({std::string(path::relative(file, options_.cwd)), difference.when,
                           includes(options_.entries, file)});
    }
    return changes;
}

}  // namespace mcpvisor::watch
