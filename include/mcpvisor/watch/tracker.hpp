#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/watch/build_outputs.hpp"
#include "mcpvisor/watch/hints.hpp"
#include "mcpvisor/watch/own_writes.hpp"
#include "mcpvisor/watch/snapshot.hpp"
#include "mcpvisor/watch/unbuilt.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::watch {

/// Turns hints that files may have changed into a `Verdict`:
///
///   hints -> quiet -> scan -> [build -> scan] -> verdict
///
/// A build that runs long is scanned beneath as well, and ended if a source has been edited.
class Tracker : Pinned {
public:
    class Host {
    public:
        /// Answer with `scanned`.
        virtual void scan(Strings paths) = 0;
        /// Answer with `built`, after passing on the hints that the build caused. Another
        /// supervisor's build will do, if that began after `since`.
        virtual void build(const Changes& cause, Instant since) = 0;
        /// Ends the build, which is still answered with `built`, so that another can start.
        virtual void supersede_build() {}
        virtual void tell(const std::string& /*text*/) {}
        virtual void warn(const std::string& /*text*/) {}
        virtual Activity activity_at(Instant /*when*/) const { return Activity::idle; }
        /// The verdict is new. `changes` are the files that now differ from the last one.
        virtual void publish(const Changes& changes) = 0;

    protected:
        ~Host() = default;
    };

    struct Options {
        std::string cwd;
        Strings entries;
        Duration debounce;
        bool builds = false;
        Epoch after{};                    ///< the last of the tracker that this one replaces
        std::size_t most_dirty = 10'000;  ///< with more paths to scan, everything is
        /// An edit ends a build that has run this long, and twice as long as the one before.
        std::optional<Duration> build_patience{};
        Strings outputs{};  ///< the folders in which a build puts the entries
        /// A wrapper chose the entry, and may choose another, so it isn't waited for without end.
        bool is_entry_wrapped = false;
        std::vector<Compilation> compilations{};
        WallTime planned{};
        /// A process is running already, or about to, and the first scan finds what it may have
        /// missed.
        bool is_late = false;
    };

    struct Scan {
        std::vector<Finding> findings{};
        /// "dist/index.js is missing", if the program or its script can't be run.
        std::string entry_problem{};
        /// Folders that are polled, since they couldn't be watched.
        Strings unwatched{};
        /// A folder changed before its new watch was known, so the scan may have missed something.
        bool raced = false;
        /// In a first scan: no entry is known to be newer than all the other files.
        bool is_output_stale = false;
        std::optional<bool> has_compiler{};  ///< that watches the sources; unset if none was sought
        Digest content{};                    ///< `Snapshot::content`, afterwards
    };

    /// The first scan is due at once.
    Tracker(Options options, Host& host, Instant now = {});

    /// For a new plan of the same definition. It has everything scanned.
    void aim(Options options, Instant now);
    /// A process has answered for the first time, or failed to.
    void note_started(Instant now) { own_writes_.note_started(now); }
    void hint(const std::string& path, Instant now);
    /// A request has arrived. Where no hint would tell of a change, this has a look taken.
    void look(Instant now);
    /// A request awaits the verdict, so later hints don't put it off.
    void hurry() { hints_.hurry(true); }
    /// Builds again if the last build failed.
    void retry(Instant now);
    /// The same, but also in place of a build that is running.
    void rebuild(Instant now);
    void scanned(Scan scan, Instant now);
    /// `failure` is empty if the build succeeded.
    void built(std::string failure, bool waited_for_other_command = false);

    void tick(Instant now);
    Instant deadline() const;
    const Verdict& verdict() const { return verdict_; }

private:
    enum class Phase : std::uint8_t {
        first_scan,
        waiting,
        scanning,
        building,
        scanning_in_build,
        scanning_output
    };

    struct Difference {
        std::optional<Digest> was;
        std::optional<Digest> is;
        Instant when;
        Role role;
    };

    bool is_polled(const std::string& file) const;
    void note_dirty(const std::string& path, Instant due, Instant now);
    void start_scan(Phase phase);
    Instant time_of(const Finding& file, Instant now) const;
    bool is_servers_own(Finding& file, Instant now);
    void judge_findings(std::vector<Finding> findings, Instant now);
    void record(const std::vector<Finding>& findings, Instant now);
    void judge_scan(const Scan& scan, bool is_first, Instant now);
    void judge_build(Scan scan, Instant now);
    void judge_during_build(Scan scan, Instant now);
    void sift(std::vector<Finding>& written, BuildOutputs::Build build);
    bool is_entry_awaited(const Scan& scan, Instant now);
    void start_build(Instant now);
    bool awaits_more(Instant now);
    void conclude(Obstacle obstacle, Instant now);
    Changes list_changes() const;

    Options options_;
    Host& host_;
    Verdict verdict_;
    Phase phase_ = Phase::first_scan;

    Hints hints_{options_.debounce, options_.most_dirty};
    Epoch scanning_through_;

    /// Against the files of the last verdict that had no obstacle.
    std::map<std::string, Difference> differences_;
    bool differs_anew_ = false;
    /// Nothing is known of the files before the first scan, or of all that a build writes.
    bool may_differ_unseen_;
    Instant entry_last_away_{};
    Instant entry_away_since_ = never;
    Instant last_change_{};
    OwnWrites own_writes_;
    Unbuilt unbuilt_;

    Strings unwatched_;
    Instant poll_due_ = never;
    bool was_looked_at_early_ = false;  ///< during the first scan

    BuildOutputs outputs_;
    Digest content_{};
    Epoch built_through_;
    std::string build_failure_;
    std::vector<Finding> found_in_build_;
    Instant build_began_{};
    Duration last_build_took_{};
    Instant build_check_due_ = never;
    bool has_build_ended_ = false;
    bool was_other_command_ = false;
    bool has_warned_ = false;
};

}  // namespace mcpvisor::watch
