#pragma once

#include <cstdint>
#include <list>
#include <string>

#include "mcpvisor/supervisor/server.hpp"

namespace mcpvisor::supervisor {

/// All the servers of one mcpvisor process. `run` and the daemon differ only in their ways in.
class Supervisor : Pinned {
public:
    Supervisor(io::Loop& loop, Environment environment);

    /// Finds the runtime and log folders, and ends what a dead supervisor left in the first. It
    /// warns of trouble and carries on.
    void move_in();
    /// Throws if a destination is malformed.
    void export_spans(const telemetry::Tracer::Destinations& destinations);

    Server& add(config::Definition definition, std::string workspace, Remote* remote = nullptr);
    /// Retires every server. `is_empty` once they are gone.
    void shut_down(Reason reason, bool urgent);
    void report(Event event) { observers().report(std::move(event)); }
    /// Observers hear `on_change`, before the loop next sleeps.
    void review_soon() { services_.changed.schedule(); }

    std::list<Server>& servers() { return servers_; }
    /// Counts the servers that have been destroyed.
    std::uint64_t removals() const { return removals_; }
    bool is_empty() const;
    /// In Prometheus's text format.
    std::string metrics();
    /// If set, called before any server rules on a request, to apply edits of its definition.
    io::Callback before_requests;
    /// Lines that a reader of stderr or of a socket was too slow for.
    std::uint64_t dropped_lines = 0;

    io::Loop& loop() const { return services_.loop; }
    Observers& observers() { return services_.observers; }
    Ids& ids() { return services_.ids; }
    platform::FileEvents& file_events() { return services_.file_events; }
    const Environment& environment() const { return services_.environment; }
    /// Each is empty if there is none.
    const std::string& runtime_folder() const { return services_.trees.runtime_folder; }
    const std::string& state_folder() const { return state_folder_; }
    std::string log_path(std::string_view name, std::string_view workspace) const;

private:
    bool may_launch(policy::LaunchGate::Applicant applicant);
    void review();

    Server::Services services_;
    std::string state_folder_;
    io::Timer next_turn_;
    bool has_deferred_launch_ = false;
    bool is_crowded_ = false;  ///< so that the rest need not ask
    std::uint64_t removals_ = 0;
    std::list<Server> servers_;
};

}  // namespace mcpvisor::supervisor
