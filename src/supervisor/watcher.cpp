#include "mcpvisor/supervisor/watcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/builder.hpp"
#include "mcpvisor/watch/plan.hpp"
#include "scan_job.hpp"

namespace mcpvisor::supervisor {

using Kind = platform::FileEvent::Kind;

Watcher::Watcher(io::Scope scope, platform::FileEvents& file_events, Handlers handlers,
                 Builder* builder)
    : scope_(scope),
      file_events_(file_events),
      handlers_(std::move(handlers)),
      builder_(builder),
      timer_(scope, [this] {
          file_events_.catch_up();
          tracker_->tick(scope_.now());
          timer_.set(tracker_->deadline());
      }) {}

Watcher::~Watcher() {
    let_go();
}

void Watcher::watch(std::optional<watch::Plan> plan) {
    const watch::Epoch seen = verdict().seen;
    let_go();
    last_verdict_ = {.seen = seen, .judged = seen};
    if (builder_ != nullptr) {
        builder_->abandon([this] { handlers_.verdict({}); });
    }
    if (plan) {
        plan->was_left_unbuilt = plan->options.builds && builder_->was_left_unbuilt();
        take(std::move(*plan), Instant::min());
    }
}

void Watcher::widen(watch::Plan plan, Instant launched_at) {
    plan.options.is_late = !tracker_;
    take(std::move(plan), launched_at);
}

void Watcher::take(watch::Plan plan, Instant since) {
    plan.options.after = verdict().seen;
    plan.poll = platform::EventQueue::exists ? plan.poll : true;
    plan_ = std::make_shared<const watch::Plan>(std::move(plan));
    replanned_for_ = std::min(replanned_for_.value_or(never), since);
    if (tracker_) {
        tracker_->aim(plan_->options, scope_.now());
        timer_.set(tracker_->deadline());
    } else {
        selection_ = plan_->selection;
        Host& host = *this;
        tracker_.emplace(plan_->options, host, scope_.now()).tick(scope_.now());
    }
}

void Watcher::note_started() {
    if (tracker_) {
        tracker_->note_started(scope_.now());
    }
}

/// Of all that is for one plan.
void Watcher::let_go() {
    if (const auto job = std::exchange(job_, nullptr)) {
        job->is_awaited = false;
        job->file_scan.abandon();
    }
    for (const auto& [id, uses] : std::exchange(uses_, {})) {
        file_events_.unsubscribe(id, *this);
    }
    timer_.set(never);
    tracker_.reset();
    plan_.reset();
    selection_.reset();
    replanned_for_.reset();
    survey_ = {};
    watches_.clear();
    edited_modules_.clear();
    open_entries_.clear();
    has_scanned_ = false;
    has_warned_ = false;
}

void Watcher::catch_up() {
    if (tracker_) {
        file_events_.catch_up();
        tracker_->look(scope_.now());
        timer_.set(tracker_->deadline());
    }
}

void Watcher::retry() {
    if (tracker_) {
        tracker_->retry(scope_.now());
        catch_up();
    }
}

void Watcher::rebuild() {
    if (tracker_) {
        tracker_->rebuild(scope_.now());
        catch_up();
    }
}

void Watcher::build(const watch::Changes& cause, Instant since) {
    builder_->start(cause, since, [this](std::string failure, bool waited_for_other_command) {
        file_events_.catch_up();
        tracker_->built(std::move(failure), waited_for_other_command);
    });
}

watch::Activity Watcher::activity_at(Instant when) const {
    return handlers_.activity_at ? handlers_.activity_at(when) : watch::Activity::idle;
}

void Watcher::supersede_build() {
    builder_->supersede();
}

void Watcher::tell(const std::string& text) {
    handlers_.report(notice(Severity::info, Reason::watch, text));
}

void Watcher::warn(const std::string& text) {
    handlers_.report(notice(Severity::warning, Reason::watch, text));
}

void Watcher::publish(const watch::Changes& changes) {
    const auto& obstacle = verdict().obstacle;
    if (obstacle.kind == watch::Obstacle::Kind::build_under_way &&
        obstacle.text != last_verdict_.obstacle.text) {
        handlers_.report(
            notice(Severity::info, Reason::watch, obstacle.text + "; waiting for its build"));
    }
    last_verdict_ = verdict();
    handlers_.verdict(changes);
}

/// A process that was compiling a module as it was edited has since cached the old code.
void Watcher::prepare_launch() {
    for (const auto& file : std::exchange(edited_modules_, {})) {
        platform::remove_cached_bytecode(file, plan_->bytecode_prefix);
    }
}

void Watcher::on_file_event(const platform::FileEvent& event) {
    for (const auto& [watched, step, id] : uses_.at(event.watch)) {
        if (!step.empty()) {
            if (event.name.empty() || event.name == step) {
                hint(watched);
            }
            continue;
        }
        const auto path = event.name.empty() ? watched : path::join(watched, event.name);
        if (!matters(path, event)) {
            continue;
        }
        if (event.kind != Kind::written) {
            open_entries_.erase(path);
        } else if (includes(plan_->options.entries, path)) {
            open_entries_.insert(path);
        }
        hint(path);
    }
}

bool Watcher::matters(const std::string& path, const platform::FileEvent& event) const {
    const auto& selection = *selection_;
    const auto known = watches_.lower_bound({path});
    if ((known != watches_.end() && known->path == path) || selection.leads_to_base(path)) {
        return true;
    }
    if (event.is_folder) {
        return selection.enters(path);
    }
    // A link to a folder is reported as a file.
    return selection.covers(path) || (event.kind == Kind::appeared && selection.enters(path) &&
                                      io::real_disk().kind(path) == Disk::Kind::folder);
}

void Watcher::on_events_lost() {
    open_entries_.clear();
    hint(everything());
}

void Watcher::hint(const std::string& path) {
    tracker_->hint(path, scope_.now());
    timer_.set(tracker_->deadline());
}

/// The path that has all scanned.
std::string Watcher::everything() const {
    return std::string(path::root(plan_->options.cwd));
}

void Watcher::scan(Strings paths) {
    job_ = std::make_shared<ScanJob>(file_events_, plan_, scope_.now());
    job_->paths = std::move(paths);
    job_->survey = std::move(survey_);
    job_->replanned_for = std::exchange(replanned_for_, {});
    job_->build_record = plan_->options.builds ? builder_->record_path() : "";
    job_->open_entries = open_entries_;
    job_->is_first = !std::exchange(has_scanned_, true);
    scope_.offload([job = job_] { job->run(); },
                   [this, job = job_] {
                       if (job->is_awaited) {
                           finish_scan(*job);
                       }
                   });
}

void Watcher::finish_scan(ScanJob& job) {
    job_.reset();
    scope_.loop().trim_soon();
    survey_ = std::move(job.survey);
    const bool is_wider =
        job.replanned_for || survey_.selection().rules().size() != selection_->rules().size();
    has_new_manifest_ |=
        std::ranges::count(job.result.findings, watch::Role::manifest, &watch::Finding::role) > 0;
    constexpr std::size_t most_modules = 256;
    for (auto& file : job.edited_modules) {
        if (edited_modules_.size() < most_modules) {
            edited_modules_.insert(std::move(file));
        }
    }
    file_events_.catch_up();
    selection_ = survey_.selection();

    const auto fresh = job.is_first ? adopt_first_watches(job) : adopt_watches(job);
    const watch::Epoch seen = verdict().seen;
    for (const auto& event : job.recording.events) {
        if (fresh.contains(event.watch) || (is_wider && uses_.contains(event.watch))) {
            on_file_event(event);
        }
    }
    if (job.recording.is_incomplete && (is_wider || !fresh.empty())) {
        on_events_lost();
    }
    job.result.raced = verdict().seen != seen;

    warn_of_polling(job.file_scan);
    constexpr std::size_t most_polled_apart = 16;
    job.result.unwatched = job.file_scan.unwatched.size() > most_polled_apart
                               ? Strings{everything()}
                               : job.file_scan.unwatched;
    tracker_->scanned(std::move(job.result), scope_.now());
    timer_.set(tracker_->deadline());
}

std::set<platform::WatchId> Watcher::adopt_first_watches(ScanJob& job) {
    watches_ = std::move(job.file_scan.watches);
    uses_ = std::move(job.first_uses);
    std::set<platform::WatchId> fresh;
    for (const auto& [id, uses] : uses_) {
        file_events_.subscribe(id, *this);
        fresh.insert(fresh.end(), id);
    }
    return fresh;
}

/// Takes over the scan's watches, drops those that it didn't renew, and returns the new ones.
std::set<platform::WatchId> Watcher::adopt_watches(ScanJob& job) {
    std::set<platform::WatchId> fresh;
    const auto& renewed = job.file_scan.watches;
    std::set<Watch> outdated;
    const auto review = [&](const std::string& prefix, const auto& was_surveyed) {
        for (auto old = watches_.lower_bound({prefix});
             old != watches_.end() && old->path.starts_with(prefix); ++old) {
            if (was_surveyed(*old) && !renewed.contains(*old)) {
                outdated.insert(*old);
            }
        }
    };
    for (const auto& scanned : job.paths) {
        review(scanned, [&](const Watch& old) { return path::is_within(old.path, scanned); });
    }
    for (const Watch& watch : renewed) {
        if (watches_.contains(watch)) {
            continue;
        }
        // A scan also passes by paths that it wasn't asked about.
        review(watch.path, [&](const Watch& old) {
            return old.path == watch.path && old.step.empty() == watch.step.empty();
        });
        watches_.insert(watch);
        uses_[watch.id].insert(watch);
        file_events_.subscribe(watch.id, *this);
        fresh.insert(watch.id);
    }
    // Last, so that a folder that has only moved keeps its watch.
    for (const Watch& watch : outdated) {
        watches_.erase(watch);
        uses_[watch.id].erase(watch);
        if (uses_[watch.id].empty()) {
            uses_.erase(watch.id);
            file_events_.unsubscribe(watch.id, *this);
        }
    }
    return fresh;
}

void Watcher::warn_of_polling(const platform::FileScan& file_scan) {
    const bool is_asked_for = plan_->poll == true && file_scan.trouble.empty();
    if (file_scan.unwatched.empty() || is_asked_for || std::exchange(has_warned_, true)) {
        return;
    }
    const auto what = path::relative(file_scan.unwatched.back(), plan_->options.cwd);
    if (file_scan.trouble.empty()) {
        handlers_.report(notice(
            Severity::info, Reason::watch,
            fmt::format("polling {}, since its file system doesn't report all writes", what)));
    } else {
        warn(fmt::format("polling {} instead of watching it: {}", what, file_scan.trouble));
    }
}

}  // namespace mcpvisor::supervisor
