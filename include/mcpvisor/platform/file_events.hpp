#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/watch/snapshot.hpp"

namespace mcpvisor::platform {

/// The kernel's number for a watched folder. Every path to that folder gets the same one.
enum class WatchId : int {};

struct FileEvent {
    enum class Kind : std::uint8_t { written, closed, appeared, other };

    WatchId watch{};
    std::string name{};  ///< empty if it is about the folder itself
    Kind kind = Kind::other;
    bool is_folder = false;
};

/// The system's queue of events about files, which a back end defines. libuv's own watcher can't
/// tell of a closed write, a lost event or a dead watch.
class EventQueue : Pinned {
public:
    struct Added {
        WatchId id{};
        int error = 0;  ///< the system's number, for `explain`
    };

    /// False if the back end has none.
    static const bool exists;

    /// If the system refuses us a queue, every `add` fails.
    EventQueue();

    /// Readable while there are events.
    const io::Fd& descriptor() const { return fd_; }

    /// For any thread. It only ever adds to the interest in a folder.
    Added add(const std::string& folder, watch::Interest interest) const;
    void remove(WatchId watch) const;
    /// Passes on the events that there are now, and no later ones. Returns false if some were lost.
    bool read(const std::function<void(const FileEvent&)>& on_event) const;

    /// Why `add` failed, and the fix.
    static std::string explain(int error);

private:
    io::Fd fd_;
    int error_ = 0;
};

/// Shares the one queue among all that watch files.
class FileEvents : Pinned {
public:
    class Listener {
    public:
        virtual void on_file_event(const FileEvent& event) = 0;
        virtual void on_events_lost() = 0;

    protected:
        ~Listener() = default;
    };

    /// Scans add watches from another thread, so events can come for a watch before its listener
    /// knows its number. While a recording lives, it keeps all events to be gone through later.
    class Recording : Pinned {
    public:
        explicit Recording(FileEvents& file_events);
        ~Recording();

        /// Removes a watch that the scan added, unless somebody has subscribed to it.
        void release(WatchId watch) const;

        std::vector<FileEvent> events;
        bool is_incomplete = false;

    private:
        friend class FileEvents;

        FileEvents* file_events_;  ///< null once that has gone, as it may during a scan
    };

    explicit FileEvents(io::Loop& loop) : loop_(loop) {}
    ~FileEvents();

    /// For adding watches. It is opened on first use, and tried again if that failed.
    std::shared_ptr<const EventQueue> queue();

    void subscribe(WatchId watch, Listener& listener) { listeners_[watch].insert(&listener); }
    /// Removes the watch once nobody listens to it.
    void unsubscribe(WatchId watch, Listener& listener);

    /// Passes on every event that has happened so far.
    void catch_up();

private:
    void dispatch(const FileEvent& event);
    void overflowed();

    io::Loop& loop_;
    std::shared_ptr<const EventQueue> queue_;
    std::optional<io::Poll> poll_;
    std::map<WatchId, std::set<Listener*>> listeners_;
    std::set<Recording*> recordings_;
};

}  // namespace mcpvisor::platform
