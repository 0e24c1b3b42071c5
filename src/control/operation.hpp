#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/policy/goal.hpp"
#include "rows.hpp"

namespace mcpvisor::control {

using policy::Verb;

/// A command to some processes, and the wait for its outcome.
class Operation final : supervisor::Observer {
public:
    /// Called once, from the loop: with an error, or with the rows as they are now.
    using Done = std::function<void(const Error*, const std::vector<Row>&)>;

    /// Gives the command. With `waits` unset, that is all.
    Operation(io::Scope scope, supervisor::Supervisor& supervisor, Verb verb,
              const std::vector<Row>& rows, bool waits, std::optional<Duration> timeout, Done done);

    bool is_done() const { return !done_; }

private:
    struct Target {
        std::string id;
        std::string name;
        std::string workspace;
        policy::Goal goal;
    };

    void on_change() override { check_.schedule(); }
    void begin(const Row& row);
    void check();
    std::optional<Row> locate(const Target& target, const std::vector<Row>& rows) const;
    bool stops() const { return ends_stopped(verb_); }
    bool is_met(const Target& target, const Row& row) const;
    void conclude(const Error* error, const std::vector<Row>& rows);

    supervisor::Supervisor& supervisor_;
    Verb verb_;
    bool waits_;
    Done done_;
    std::vector<Target> targets_;
    io::Task check_;
    io::Timer timeout_;
};

}  // namespace mcpvisor::control
