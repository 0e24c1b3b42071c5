#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/platform/process_tree.hpp"
#include "mcpvisor/supervisor/build_lock.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::supervisor {

/// Runs a server's build command, one build at a time, and reports how each went. A build has a
/// keeper too, so it leaves nothing behind either.
class Builder : Pinned {
public:
    /// Called from the loop, once the whole tree is gone. `failure` is empty on success.
    using OnEnd = std::function<void(std::string failure, bool waited_for_other_command)>;

    Builder(io::Scope scope, platform::ProcessTrees& trees, const config::Definition& definition,
            Journal& journal);
    ~Builder();

    /// Once no other build runs in its folder. If one of the same command began after `since`, and
    /// succeeded, that will do.
    void start(const watch::Changes& cause, Instant since, OnEnd on_end);
    /// Ends a build that is running. It counts as failed.
    void cancel();
    /// The same, but another will take its place.
    void supersede();
    /// Ends a build of an earlier definition, without a report. `on_gone` is called in place of its
    /// `on_end`, unless another is started first.
    void abandon(io::Callback on_gone);

    bool is_building() const { return build_ || wish_; }
    /// Whether the last build that any supervisor began has yet to succeed.
    bool was_left_unbuilt() const;
    std::string record_path() const;

private:
    class Build;

    struct Wish {
        watch::Changes cause;
        WallTime since;
        bool has_waited = false;
    };

    std::string mark() const;
    void advance();
    void run(const watch::Changes& cause);
    void ended(const std::string& failure);

    io::Scope scope_;
    platform::ProcessTrees& trees_;
    const config::Definition& definition_;
    Journal& journal_;
    std::unique_ptr<Build> build_;
    OnEnd on_end_;
    std::optional<Wish> wish_;  ///< for a build that has yet to begin
    std::optional<BuildLock> lock_;
    io::Timer timer_;
    bool waited_for_other_command_ = false;
};

}  // namespace mcpvisor::supervisor
