#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lifeline.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform::keeper {

/// A keeper's part in its server's container: knowing it, stopping it, and taking turns with others
/// of the same command.
class ContainerWatch {
public:
    /// Takes from `command` what the supervisor knows already.
    ContainerWatch(Command& command, Stdio servers, TreeRecord& record, Lifeline& lifeline);

    /// Whether the server must not start yet, as an earlier container is still being stopped.
    bool must_wait();

    /// Looks for the container of a server that is starting, or has just answered. `tree` gives its
    /// processes, and is called only if need be.
    void look(const std::function<Processes()>& tree, bool has_answered);
    /// Whether the tree's end should wait a moment. A client that is killed while it creates a
    /// container leaves one that nobody knows of, and whose name is taken for good.
    bool is_being_created(const Processes& tree, Instant now);

    /// From now on, a launch of the same command waits for our container.
    void note_ending();
    /// Blocks until it is stopped. While that takes long it asks `is_awaited`, and if not, releases
    /// the supervisor.
    void stop(const std::function<bool()>& is_awaited);

private:
    void search(const Processes& tree, bool has_answered);
    void report(Containers::Outcome outcome) const;

    TreeRecord& record_;
    Lifeline& lifeline_;
    std::optional<Containers> containers_;
    bool is_labelled_;
    std::string claim_;  ///< of the command as written
    Stdio servers_;
    std::optional<ProcessInfo> resolved_;  ///< the client whose container is known
    std::string unresolved_;  ///< the name of one that the last search found, but not its container
    bool is_search_over_ = false;
    Instant created_by_ = never;
    bool has_waited_ = false;
};

}  // namespace mcpvisor::platform::keeper
