#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/command/hand_over.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/kill_policy.hpp"

namespace mcpvisor::platform {

struct TreePlan {
    Command command;
    KillPolicy policy;
    std::optional<command::HandOver> hand_over{};
};

class Reaper;

/// Starts commands so that each, with all that it starts in turn, can be ended for certain. There
/// is one to a process, since it reaps every child.
class ProcessTrees : Pinned {
public:
    explicit ProcessTrees(io::Loop& loop);
    ~ProcessTrees();

    /// Destroying the tree ends it. Throws if not even its keeper can be started. What the observer
    /// throws goes to `scope`; `on_exit` and `on_gone` still follow.
    std::unique_ptr<io::Upstream> launch(io::Scope scope, TreePlan plan,
                                         io::Upstream::Observer& observer);

    /// Where each tree leaves a record, for `sweep`. Empty if there is none.
    std::string runtime_folder;

private:
    std::unique_ptr<Reaper> reaper_;
};

}  // namespace mcpvisor::platform
