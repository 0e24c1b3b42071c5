#include "mcpvisor/watch/tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

using enum Obstacle::Kind;

/// The quiet that ends a clean rebuild whose entry script is back while other files aren't.
constexpr Duration straggler_wait = 1s;
/// What a process gets to start from one build before the next build begins.
constexpr Duration time_to_launch = 1s;
constexpr Duration poll_interval = 1s;
constexpr Duration quick_poll_interval = 100ms;
constexpr Duration patience_with_wrapper = 10s;

}  // namespace

Tracker::Tracker(Options options, Host& host, Instant now)
    : options_(std::move(options)),
      host_(host),
      verdict_{.seen = Epoch{options_.after.value + 1}, .is_catching_up = options_.is_late},
      may_differ_unseen_(!options_.is_late),
      outputs_(options_.cwd) {
    outputs_.aim(options_.entries, options_.outputs);
    unbuilt_.aim(options_.compilations, options_.planned, now);
}

void Tracker::aim(Options options, Instant now) {
    options.after = options_.after;
    options_ = std::move(options);
    outputs_.aim(options_.entries, options_.outputs);
    unbuilt_.aim(options_.compilations, options_.planned, now);
    note_dirty(path::top, hints_.due_or(now), now);
}

void Tracker::hint(const std::string& path, Instant now) {
    hints_.note_event(path, now);
    verdict_.seen.advance();
}

void Tracker::look(Instant now) {
    was_looked_at_early_ |= phase_ == Phase::first_scan && scanning_through_;
    const auto due = hints_.due_or(now);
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
        last_change_ = now;
        note_dirty(path::top, now, now);
    }
}

void Tracker::rebuild(Instant now) {
    if (!verdict_.building) {
        retry(now);
        return;
    }
    differs_anew_ = true;
    last_change_ = now;
    if (!has_build_ended_) {
        host_.supersede_build();
    }
}

bool Tracker::is_polled(const std::string& file) const {
    return std::ranges::any_of(
        unwatched_, [&](const std::string& folder) { return path::is_within(file, folder); });
}

void Tracker::note_dirty(const std::string& path, Instant due, Instant now) {
    hints_.add(path, due, now);
    verdict_.seen.advance();
}

Instant Tracker::deadline() const {
    if (phase_ == Phase::first_scan) {
        return scanning_through_ ? never : Instant{};
    }
    if (phase_ == Phase::building) {
        return hints_.empty() && unwatched_.empty() ? never : build_check_due_;
    }
    if (phase_ != Phase::waiting) {
        return never;
    }
    return hints_.due_or(poll_due_);
}

void Tracker::tick(Instant now) {
    if (now < deadline()) {
        return;
    }
    if (phase_ == Phase::building) {
        start_scan(Phase::scanning_in_build);
        return;
    }
    if (hints_.empty()) {
        look(now);
    }
    start_scan(phase_ == Phase::first_scan ? phase_ : Phase::scanning);
}

void Tracker::start_scan(Phase phase) {
    phase_ = phase;
    scanning_through_ = verdict_.seen;
    Strings paths = hints_.take();
    paths.insert(paths.end(), unwatched_.begin(), unwatched_.end());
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
    if (scan.has_compiler) {
        unbuilt_.note_compiler(*scan.has_compiler);
    }
    unbuilt_.note(scan.findings, now);
    judge_findings(std::move(scan.findings), now);
    if (phase != Phase::scanning || !scan.raced || hints_.empty()) {
        judge_scan(scan, phase == Phase::first_scan, now);
    }
}

/// Of its last write. A hint tells that more exactly than the file does.
Instant Tracker::time_of(const Finding& file, Instant now) const {
    const Instant guess = is_polled(file.path) ? now : hints_.last_event();
    return hints_.last_of(file.path).value_or(std::min(file.touched.value_or(guess), now));
}

bool Tracker::is_servers_own(Finding& file, Instant now) {
    using enum OwnWrites::Writer;
    if (!OwnWrites::may_be_own(file.role)) {
        return false;
    }
    const Instant when = time_of(file, now);
    const Activity activity = host_.activity_at(when);
    const bool is_new_data = !file.before && activity == Activity::working;
    const auto writer = own_writes_.judge(file, activity, when);
    if (writer == server_for_first_time && file.role == Role::prompt && !is_new_data) {
        host_.tell(
            fmt::format("{} changed while the server was at work, so it is taken for its "
                        "own data; if that was your edit, save it again",
                        path::relative(file.path, options_.cwd)));
    }
    return writer != person;
}

/// For a scan with no build of ours behind it.
void Tracker::judge_findings(std::vector<Finding> findings, Instant now) {
    std::vector<Finding> edits;
    std::vector<Finding> in_build;
    for (auto& file : findings) {
        if (file.is_in_build) {
            may_differ_unseen_ |= file.before != file.after && outputs_.lies_with_entry(file.path);
            in_build.push_back(std::move(file));
        } else if (!is_servers_own(file, now)) {
            // What fixes a build may be unwatched, so saving a file unchanged tries again.
            const bool was_saved =
                hints_.of_scanned(file.path) != nullptr || (file.written && is_polled(file.path));
            if (was_saved && !build_failure_.empty()) {
                differs_anew_ = true;
                last_change_ = now;
            }
            if (options_.builds && file.before != file.after) {
                outputs_.note_edit(file.path);
            }
            edits.push_back(std::move(file));
        }
    }
    record(edits, now);
    sift(in_build, BuildOutputs::Build::another_command);
    record(in_build, now);
}

void Tracker::record(const std::vector<Finding>& findings, Instant now) {
    for (const auto& file : findings) {
        if (file.before == file.after || file.role == Role::source ||
            (file.role == Role::repair && build_failure_.empty())) {
            continue;
        }
        const Instant last = time_of(file, now);
        const auto* const hinted = hints_.of_scanned(file.path);
        const Instant when = hinted == nullptr ? last : hinted->first;
        const auto entry =
            differences_.try_emplace(file.path, Difference{file.before, {}, when, file.role}).first;
        entry->second.is = file.after;
        if (entry->second.was == file.after) {
            differences_.erase(entry);
        }
        differs_anew_ = true;
        // A file may be given any time, so only a hint vouches for one.
        last_change_ = std::max(last_change_, hinted == nullptr ? now : last);
    }
}

void Tracker::judge_scan(const Scan& scan, bool is_first, Instant now) {
    hints_.forget_scanned();
    if (options_.builds) {
        // A failed build may have spoilt its output, so undoing the edit takes a build too.
        const bool needs_build =
            differs_anew_ && (!differences_.empty() || !build_failure_.empty());
        // A first scan shows no edit: not one made as it ran, nor one that an earlier tracker had
        // yet to build.
        const bool may_be_behind = !scan.entry_problem.empty() || scan.is_output_stale ||
                                   !hints_.empty() || options_.after;
        if (needs_build || (is_first && may_be_behind)) {
            last_change_ = is_first ? now : last_change_;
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
    } else if (is_entry_awaited(scan, now)) {
        entry_last_away_ = now;
        conclude({build_under_way, scan.entry_problem}, now);
    } else if (!awaits_more(now)) {
        conclude({}, now);
    }
}

bool Tracker::is_entry_awaited(const Scan& scan, Instant now) {
    entry_away_since_ = scan.entry_problem.empty() ? never : std::min(entry_away_since_, now);
    if (scan.entry_problem.empty() || !options_.is_entry_wrapped) {
        return !scan.entry_problem.empty();
    }
    const bool has_wrapper_changed = std::ranges::any_of(differences_, [&](const auto& entry) {
        const auto& [file, difference] = entry;
        return difference.role == Role::manifest ||
               (difference.is && includes(options_.entries, file) &&
                !contains(scan.entry_problem, path::name(file)));
    });
    if (has_wrapper_changed) {
        entry_away_since_ = now - patience_with_wrapper;
    }
    return now < entry_away_since_ + patience_with_wrapper;
}

/// The rest of a clean rebuild, or a compiler's output.
bool Tracker::awaits_more(Instant now) {
    const bool lacks_files =
        std::ranges::any_of(differences_, [](const auto& entry) { return !entry.second.is; });
    const Instant rebuilt_by =
        std::min(hints_.last_event() + straggler_wait, entry_last_away_ + Hints::longest_burst);
    const Instant due = std::max(lacks_files ? rebuilt_by : Instant{}, unbuilt_.awaited_until());
    if (now >= due) {
        return false;
    }
    if (hints_.empty()) {
        note_dirty(options_.entries.empty() ? path::top : options_.entries.front(),
                   unwatched_.empty() ? due : std::min(due, now + quick_poll_interval), now);
    }
    hints_.expect_more();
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
    host_.build(list_changes(), last_change_);
}

void Tracker::built(std::string failure, bool waited_for_other_command) {
    was_other_command_ = waited_for_other_command;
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
        return file.before != file.after && file.role == Role::given && !outputs_.is_output(file) &&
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

void Tracker::sift(std::vector<Finding>& written, BuildOutputs::Build build) {
    const auto named = outputs_.sift(written, build);
    if (!named.empty() && !std::exchange(has_warned_, true)) {
        host_.warn(fmt::format(
            "{} changes in each build, so it is taken for output; --ignore it, or save it again "
            "if it is a source",
            path::relative(named, options_.cwd)));
    }
}

void Tracker::judge_build(Scan scan, Instant now) {
    last_build_took_ = now - build_began_;
    std::ranges::move(scan.findings, std::back_inserter(found_in_build_));
    auto edits = std::exchange(found_in_build_, {});
    using Build = BuildOutputs::Build;
    const auto outcome = build_failure_.empty() ? Build::succeeded : Build::failed;
    sift(edits, was_other_command_ ? Build::another_command : outcome);
    const auto is_source = [&](const Finding& edit) {
        return edit.before != edit.after && outputs_.is_source(edit.path);
    };
    const bool can_serve = build_failure_.empty() && scan.entry_problem.empty();
    if (hints_.is_hurried() && can_serve && std::ranges::any_of(edits, is_source)) {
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
    verdict_.building = false;
    judge_scan(scan, false, now);
}

void Tracker::conclude(Obstacle obstacle, Instant now) {
    obstacle.since = obstacle.kind == verdict_.obstacle.kind ? verdict_.obstacle.since : now;
    verdict_.obstacle = std::move(obstacle);
    verdict_.judged = scanning_through_;
    verdict_.content = content_;
    verdict_.is_catching_up = false;
    verdict_.unbuilt = unbuilt_.describe(options_.cwd);
    hints_.hurry(false);
    differs_anew_ = false;
    const bool polls = !unwatched_.empty() || verdict_.obstacle.kind == build_under_way;
    poll_due_ = polls ? now + poll_interval : never;

    Changes changes;
    if (!verdict_.obstacle) {
        changes = list_changes();
        if (!changes.empty() || may_differ_unseen_) {
            verdict_.changed = verdict_.judged;
        }
        const auto is_given = [](const auto& entry) { return entry.second.role == Role::given; };
        if (may_differ_unseen_ || std::ranges::any_of(differences_, is_given)) {
            verdict_.ordered = verdict_.changed;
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
