#include "mcpvisor/supervisor/watcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/os/files.hpp"

namespace mcpvisor::supervisor {

using Kind = os::FileEvent::Kind;

/// All that a scan touches, so that it can outlive its watcher.
struct Watcher::Job {
    std::shared_ptr<const Plan> plan;
    Strings paths;
    watch::Snapshot snapshot;
    std::set<std::string> open_entries;
    os::Survey survey;
    watch::Tracker::Scan result{};
    Watcher* owner;

    void run() {
        result.findings = snapshot.scan(paths, plan->selection, survey);
        for (const auto& [file, before, after] : result.findings) {
            if (before && before != after && file.ends_with(".py")) {
                os::remove_cached_bytecode(file, plan->bytecode_prefix);
            }
        }
        for (const auto& entry : plan->options.entries) {
            const auto name = path::relative(entry, plan->options.cwd);
            if (os::real_disk().kind(entry) == Disk::Kind::missing) {
                result.entry_problem = fmt::format("{} is missing", name);
            } else if (os::is_open_for_writing(entry).value_or(open_entries.contains(entry))) {
                result.entry_problem = fmt::format("{} is still being written", name);
            }
        }
    }
};

Watcher::Watcher(os::Loop& loop, os::Inotify& inotify, Plan plan, Handlers handlers)
    : loop_(loop),
      inotify_(inotify),
      plan_(std::make_shared<const Plan>(std::move(plan))),
      handlers_(std::move(handlers)),
      tracker_(plan_->options, *this),
      timer_(loop, [this] {
          inotify_.catch_up();
          tracker_.tick(loop_.now());
          timer_.set(tracker_.deadline());
      }) {
    tracker_.tick(loop_.now());
}

Watcher::~Watcher() {
    if (job_) {
        job_->owner = nullptr;
        job_->survey.abandon();
    }
    for (const auto& [id, paths] : paths_) {
        inotify_.unsubscribe(id, *this);
    }
}

void Watcher::catch_up() {
    inotify_.catch_up();
    tracker_.look(loop_.now());
    timer_.set(tracker_.deadline());
}

void Watcher::retry() {
    tracker_.retry(loop_.now());
    catch_up();
}

void Watcher::built(std::string failure) {
    inotify_.catch_up();
    tracker_.built(std::move(failure));
}

void Watcher::on_file_event(const os::FileEvent& event) {
    for (const auto& watched : paths_.at(event.watch)) {
        if (const auto& target = watches_.at(watched).target; !target.empty()) {
            if (event.name.empty() || event.name == target) {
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
        } else if (std::ranges::count(plan_->options.entries, path) > 0) {
            open_entries_.insert(path);
        }
        hint(path);
    }
}

bool Watcher::matters(const std::string& path, const os::FileEvent& event) const {
    const auto& selection = plan_->selection;
    if (watches_.contains(path) || watch::leads_to_watched(selection, path)) {
        return true;
    }
    if (event.is_folder) {
        return selection.enters(path);
    }
    // A link to a folder is reported as a file.
    return selection.covers(path) || (event.kind == Kind::appeared && selection.enters(path) &&
                                      os::real_disk().kind(path) == Disk::Kind::folder);
}

void Watcher::on_events_lost() {
    open_entries_.clear();
    hint("/");
}

void Watcher::hint(const std::string& path) {
    tracker_.hint(path, loop_.now());
    timer_.set(tracker_.deadline());
}

void Watcher::scan(Strings paths) {
    job_.reset(new Job{.plan = plan_,
                       .paths = std::move(paths),
                       .snapshot = std::move(snapshot_),
                       .open_entries = open_entries_,
                       .survey = os::Survey(inotify_.descriptor()),
                       .owner = this});
    recording_.emplace(inotify_);
    loop_.offload([job = job_] { job->run(); },
                  [job = job_] {
                      if (job->owner != nullptr) {
                          job->owner->finish_scan(*job);
                      }
                  });
}

void Watcher::finish_scan(Job& job) {
    job_.reset();
    snapshot_ = std::move(job.snapshot);
    inotify_.catch_up();

    const auto fresh = adopt_watches(job);
    const watch::Epoch seen = verdict().seen;
    for (const auto& event : recording_->events) {
        if (fresh.contains(event.watch)) {
            on_file_event(event);
        }
    }
    if (recording_->is_incomplete && !fresh.empty()) {
        on_events_lost();
    }
    recording_.reset();
    job.result.raced = verdict().seen != seen;

    warn_of_polling(job.survey);
    constexpr std::size_t most_polled_apart = 16;
    job.result.unwatched =
        job.survey.unwatched.size() > most_polled_apart ? Strings{"/"} : job.survey.unwatched;
    tracker_.scanned(std::move(job.result), loop_.now());
    timer_.set(tracker_.deadline());
}

/// Takes over the scan's watches, drops those that it didn't renew, and returns the new ones.
std::set<os::WatchId> Watcher::adopt_watches(Job& job) {
    std::set<os::WatchId> fresh;
    std::vector<std::pair<std::string, os::WatchId>> outdated;
    for (const auto& scanned : job.paths) {
        for (auto old = watches_.lower_bound(scanned);
             old != watches_.end() && old->first.starts_with(scanned);) {
            if (path::is_within(old->first, scanned) && !job.survey.watches.contains(old->first)) {
                outdated.emplace_back(old->first, old->second.id);
                old = watches_.erase(old);
            } else {
                ++old;
            }
        }
    }
    for (auto& [path, watch] : job.survey.watches) {
        if (const auto old = watches_.find(path);
            old != watches_.end() && old->second.id != watch.id) {
            outdated.emplace_back(path, old->second.id);
        }
        if (paths_[watch.id].insert(path).second) {
            inotify_.subscribe(watch.id, *this);
            fresh.insert(watch.id);
        }
        watches_[path] = std::move(watch);
    }
    // Last, so that a folder that has only moved keeps its watch.
    for (const auto& [path, id] : outdated) {
        paths_[id].erase(path);
        if (paths_[id].empty()) {
            paths_.erase(id);
            inotify_.unsubscribe(id, *this);
        }
    }
    return fresh;
}

void Watcher::warn_of_polling(const os::Survey& survey) {
    if (survey.unwatched.empty() || std::exchange(has_warned_, true)) {
        return;
    }
    std::string why = describe_errno(survey.watch_error);
    if (survey.watch_error == ENOSPC) {
        why =
            "out of inotify watches; raise fs.inotify.max_user_watches, or --ignore large folders";
    } else if (survey.watch_error == EMFILE) {
        why = "out of inotify instances; raise fs.inotify.max_user_instances";
    }
    handlers_.report(
        notice(Severity::warning, Reason::watch,
               fmt::format("polling {} instead of watching it: {}",
                           path::relative(survey.unwatched.back(), plan_->options.cwd), why)));
}

}  // namespace mcpvisor::supervisor
