#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "mcpvisor/supervisor/build.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

class Server;

/// What a definition has watched, given or inferred; nothing if there is nothing to watch. Throws
/// for a malformed pattern.
std::optional<Watcher::Plan> plan_watch(const config::Definition& definition);

/// A server's files: their watcher and their build. They belong to the definition, not to a
/// process, so a restart adds no watch.
class Sources : Pinned {
public:
    Sources(Server& server, std::function<void(const watch::Changes&)> on_verdict);

    /// Starts over with the server's present definition.
    void watch(std::optional<Watcher::Plan> plan);
    /// Stops watching, and ends any build. `on_verdict` is called once that is gone.
    void stop();

    bool is_watched() const { return watcher_.has_value(); }
    bool is_building() const { return build_ != nullptr; }
    const watch::Verdict& verdict() const { return watcher_ ? watcher_->verdict() : last_verdict_; }
    Watcher* watcher() { return watcher_ ? &*watcher_ : nullptr; }

private:
    void take_verdict(const watch::Changes& changes);
    void build(const watch::Changes& cause);
    void build_ended(const std::string& failure);

    Server& server_;
    std::function<void(const watch::Changes&)> on_verdict_;
    std::optional<Watcher> watcher_;
    watch::Verdict last_verdict_;
    telemetry::Transcript build_output_;
    std::unique_ptr<Build> build_;
    Instant build_began_{};
    bool build_is_outdated_ = false;
    bool build_is_queued_ = false;
};

}  // namespace mcpvisor::supervisor
