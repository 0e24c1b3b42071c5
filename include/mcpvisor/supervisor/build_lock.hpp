#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/lock.hpp"

namespace mcpvisor::supervisor {

/// The builds of one folder take turns, in whatever supervisor. A record beside the lock tells of
/// the latest, so that others know what was written during a build, and needn't repeat it.
class BuildLock {
public:
    struct Record {
        Digest command{};
        WallTime began{};
        WallTime ended{};  ///< the far future while it runs
        bool has_succeeded = false;
    };

    /// With no `runtime_folder`, it is always free.
    BuildLock(const std::string& runtime_folder, const std::string& folder);

    /// For any thread, given `path()`.
    static std::optional<Record> latest(const std::string& path);
    const std::string& path() const { return path_; }

    bool try_take();
    /// Each of these only while it is taken. It lapses unless it is renewed every second.
    void begin(Digest command);
    void renew() const;
    void end(bool has_succeeded);

private:
    void write() const;

    std::string path_;
    std::optional<io::Lease> lease_;
    Record record_;
};

}  // namespace mcpvisor::supervisor
