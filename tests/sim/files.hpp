#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "mcpvisor/watch/tracker.hpp"
#include "world.hpp"

namespace mcpvisor::sim {

/// A project on a fake disk, and the real tracker that watches it. With `builds`, a person edits
/// one source and the build turns it into the entry script.
class Files final : watch::Tracker::Host, Pinned {
public:
    Files(World& world, std::function<void(const watch::Changes&)> on_verdict);
    ~Files() = default;

    // What people and programs do to it.
    void edit();
    void touch();
    void rebuild_from_clean();
    void write_data();
    void overflow();
    void flood();
    void fix();

    // What the supervisor does.
    void watch_anew();
    void catch_up();
    void look();
    void hurry();
    void retry();
    void tick();
    Instant deadline() const { return tracker_ ? tracker_->deadline() : never; }
    const watch::Verdict& verdict() const { return tracker_ ? tracker_->verdict() : unwatched_; }
    bool is_watched() const { return tracker_.has_value(); }
    bool is_polled() const { return is_polled_; }

    /// Destroys the tracker, and returns how many blocks of memory it held.
    std::size_t dismantle();

    // The records.
    /// What a process launched now would run, unless it would fail to.
    std::optional<Code> runnable() const;
    /// What has been written in full.
    const Code& written() const { return written_; }
    bool was_away_since(Instant since) const { return away_until_ >= since; }
    /// The library came and went between two scans, which is a stated limit of promise 2.
    bool was_gone_unseen_since(Instant since) const { return gone_unseen_until_ >= since; }
    bool was_unbuildable_since(Instant since) const { return unbuildable_until_ >= since; }
    bool is_building() const { return is_building_; }

private:
    struct File {
        unsigned content = 0;
        unsigned stamp = 0;
    };

    void scan(Strings paths) override;
    void build(const watch::Changes& cause, Instant since) override;
    void publish(const watch::Changes& changes) override;

    watch::Tracker::Scan read(const Strings& paths);
    /// Later, unless the tracker has been replaced by then.
    void for_tracker(Duration longest, std::function<void()> action);
    bool may_save() const;
    void renew(unsigned part);
    void save(unsigned part);
    void write(const std::string& path, unsigned content);
    void remove(const std::string& path);
    void notify(const std::string& path);

    World& world_;
    std::function<void(const watch::Changes&)> on_verdict_;
    bool builds_;
    bool is_polled_;
    watch::Role role_;

    std::map<std::string, File> disk_;
    Code written_{1, 1};
    std::set<unsigned> broken_;
    unsigned serial_ = 1;
    unsigned builds_with_saves_ = 0;  ///< running
    Instant away_until_{};
    Instant gone_unseen_until_{};
    Instant unbuildable_until_{};

    std::optional<watch::Tracker> tracker_;
    unsigned trackers_ = 0;
    watch::Verdict unwatched_;
    std::map<std::string, File> known_;
    Strings hints_;
    bool has_overflowed_ = false;
    bool is_scanning_ = false;
    bool is_building_ = false;
};

}  // namespace mcpvisor::sim
