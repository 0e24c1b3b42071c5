#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "container_search.hpp"
#include "lifeline.hpp"
#include "mcpvisor/platform/sweep.hpp"

namespace mcpvisor::platform::keeper {

/// A keeper's part in its server's container: knowing it, stopping it, and taking turns with others
/// of the same command.
class ContainerWatch {
public:
    /// Takes from `command` what the supervisor knows already.
    ContainerWatch(Command& command, Stdio servers, TreeRecord& record, Lifeline& lifeline);

    /// Whether the server must not start yet, as an earlier container is still being stopped.
    bool must_wait();

    bool is_searching() const { return search_ && !search_->is_over(); }
    void look(const std::vector<ProcessInfo>& tree, bool has_answered);

    /// From now on, a launch of the same command waits for our container.
    void note_ending();
    /// Blocks until it is stopped. While that takes long it asks `is_awaited`, and if not, releases
    /// the supervisor.
    void stop(const std::function<bool()>& is_awaited);

private:
    void report(Containers::Outcome outcome) const;

    TreeRecord& record_;
    Lifeline& lifeline_;
    std::optional<Containers> containers_;
    std::string claim_;
    std::optional<ContainerSearch> search_;
    bool has_waited_ = false;
};

}  // namespace mcpvisor::platform::keeper
