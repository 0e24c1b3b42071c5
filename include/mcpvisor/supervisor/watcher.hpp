#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/file_scan.hpp"
#include "mcpvisor/watch/survey.hpp"

namespace mcpvisor::supervisor {

class Builder;
struct ScanJob;

/// Gives a `watch::Tracker` the real world: hints from file events, scans on another thread, and
/// builds. A server has one for all its processes, so a restart adds no watch.
class Watcher final : platform::FileEvents::Listener, watch::Tracker::Host, Pinned {
public:
    /// Called from the loop only.
    struct Handlers {
        std::function<void(const watch::Changes&)> verdict;
        std::function<void(Event)> report;
        std::function<watch::Activity(Instant when)> activity_at{};
    };

    /// It needs a `builder` only for a plan that builds.
    Watcher(io::Scope scope, platform::FileEvents& file_events, Handlers handlers,
            Builder* builder = nullptr);
    ~Watcher();

    /// Starts over, with nothing if there is no plan. A build is ended, and there is one more
    /// verdict once that is gone.
    void watch(std::optional<watch::Plan> plan);

    /// For the same definition, whose process has been running since `launched_at`.
    void widen(watch::Plan plan, Instant launched_at);
    /// The same, for a first process that needn't wait for the first scan.
    void watch_beside_launch(watch::Plan plan) { widen(std::move(plan), scope_.now()); }
    /// A process has answered for the first time, or failed to.
    void note_started();
    /// Whether a manifest has changed since this was last asked.
    bool take_manifest_news() { return std::exchange(has_new_manifest_, false); }

    bool is_watching() const { return tracker_.has_value(); }
    /// These two are null if nothing is watched.
    watch::Tracker* tracker() { return tracker_ ? &*tracker_ : nullptr; }
    const watch::Selection* selection() const { return selection_ ? &*selection_ : nullptr; }
    const watch::Verdict& verdict() const { return tracker_ ? tracker_->verdict() : last_verdict_; }

    /// Takes in every write that has finished by now. Call it between reading a request and
    /// ruling on it.
    void catch_up();
    /// The same, but what is polled gets no extra scan, which would unsettle the verdict.
    void take_events() {
        if (tracker_) {
            file_events_.catch_up();
        }
    }
    /// Tries a failed build again, and catches up.
    void retry();
    /// The same, and a build that is running is ended and begun again.
    void rebuild();
    /// Call it once the old process is gone, before the next one starts.
    void prepare_launch();

private:
    using Watch = platform::FileScan::Watch;

    void on_file_event(const platform::FileEvent& event) override;
    void on_events_lost() override;
    void scan(Strings paths) override;
    void build(const watch::Changes& cause, Instant since) override;
    watch::Activity activity_at(Instant when) const override;
    void supersede_build() override;
    void tell(const std::string& text) override;
    void warn(const std::string& text) override;
    void publish(const watch::Changes& changes) override;

    void take(watch::Plan plan, Instant since);
    void let_go();
    bool matters(const std::string& path, const platform::FileEvent& event) const;
    void hint(const std::string& path);
    std::string everything() const;
    void finish_scan(ScanJob& job);
    std::set<platform::WatchId> adopt_first_watches(ScanJob& job);
    std::set<platform::WatchId> adopt_watches(ScanJob& job);
    void warn_of_polling(const platform::FileScan& file_scan);

    io::Scope scope_;
    platform::FileEvents& file_events_;
    Handlers handlers_;
    Builder* builder_;
    io::Timer timer_;
    watch::Verdict last_verdict_;

    // The rest is for one plan.
    std::shared_ptr<const watch::Plan> plan_;
    std::optional<watch::Tracker> tracker_;
    std::optional<watch::Selection> selection_;  ///< the plan's, with what the code imports
    std::optional<Instant> replanned_for_;       ///< the survey has yet to be given the plan
    watch::Survey survey_;                       ///< lent to the job while there is one
    std::shared_ptr<ScanJob> job_;
    std::set<Watch> watches_;
    std::map<platform::WatchId, std::set<Watch>> uses_;
    std::set<std::string> edited_modules_;  ///< since the last launch
    std::set<std::string> open_entries_;    ///< written to, and not yet closed
    bool has_scanned_ = false;
    bool has_new_manifest_ = false;
    bool has_warned_ = false;
};

}  // namespace mcpvisor::supervisor
