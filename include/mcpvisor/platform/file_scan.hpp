#pragma once

#include <atomic>
#include <compare>
#include <memory>
#include <set>
#include <string>
#include <system_error>

#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::platform {

/// The real file system for one scan, which may run on another thread. It notes the watches that
/// it adds, for the loop to take over afterwards.
class FileScan final : public watch::FileSystem {
public:
    struct Watch {
        std::string path;  ///< the folder, or the link on whose behalf another folder is watched
        /// For a link: the name, in the watched folder, of one step on the way to its target.
        std::string step{};
        WatchId id{};

        auto operator<=>(const Watch&) const = default;
    };

    /// Without a `queue` all is polled. With one, so is a folder whose file system may be written
    /// by another machine, unless `trusts_events`.
    explicit FileScan(std::shared_ptr<const EventQueue> queue, Instant now = {},
                      bool trusts_events = false);

    std::optional<Node> inspect(const std::string& path) override;
    Strings list(const std::string& folder) override;
    std::optional<Digest> hash(const std::string& file) override;
    void watch_folder(const std::string& folder, watch::Interest interest) override;
    void watch_target(const std::string& link) override;
    bool is_checkout(const std::string& folder) override;

    /// On the clock of `now`.
    std::optional<Instant> written(const std::string& file) const;
    WallTime wall_time_of(Instant instant) const { return wall_began_ + (instant - began_); }

    /// Makes the rest of the scan find nothing, quickly. For any thread.
    void abandon() { is_abandoned_ = true; }

    std::set<Watch> watches;
    Strings unwatched;
    std::string trouble;  ///< why something is `unwatched`, unless it was asked for

private:
    void note_failure(const std::string& path, std::error_code failure);
    Instant instant_of(WallTime time) const;
    void add_watch(const std::string& folder, watch::Interest interest,
                   const std::string& on_behalf_of, std::string step);

    std::shared_ptr<const EventQueue> queue_;
    bool trusts_events_;
    Instant began_;
    std::chrono::system_clock::time_point wall_began_ = std::chrono::system_clock::now();
    std::atomic<bool> is_abandoned_ = false;
};

/// Python trusts its cache if a source's size and second of change are the same, as they are after
/// a quick edit.
void remove_cached_bytecode(const std::string& source, std::string_view cache_prefix);

}  // namespace mcpvisor::platform
