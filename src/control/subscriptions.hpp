#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"
#include "transport.hpp"

namespace mcpvisor::control {

json::Value json_of(const Event& event);

/// What one caller has asked to be told of: events, log lines and traffic.
class Subscriptions final : supervisor::Observer {
public:
    struct TrafficFilter {
        // Each that is given must match.
        std::optional<std::string> name;
        std::optional<std::string> workspace;
        std::optional<std::string> id;
        bool shows_payloads = false;
    };

    Subscriptions(io::Scope scope, supervisor::Supervisor& supervisor, Transport& transport)
        : Observer(supervisor.observers()),
          scope_(scope),
          supervisor_(supervisor),
          transport_(transport) {}

    void add_events() { wants_events_ = true; }
    /// Tells of those that there are, and then of each that comes or goes.
    void add_servers();
    void add_log(const Listing& row);
    void remove_log(const Listing& row) { logs_.erase({row.name, row.workspace}); }
    /// Replaces any earlier filter.
    void add_traffic(TrafficFilter filter);

private:
    using Servers = std::set<std::pair<std::string, std::string>>;

    void on_event(const Event& event) override;
    void on_change() override;
    void on_logged(const supervisor::Journal& server, std::string_view line) override;
    void on_traffic(const supervisor::Session& session, const telemetry::Traffic& traffic) override;

    io::Scope scope_;
    supervisor::Supervisor& supervisor_;
    Transport& transport_;
    bool wants_events_ = false;
    /// How the params of each one's notifications open, under its name and workspace.
    std::map<std::pair<std::string, std::string>, std::string> logs_;
    /// The names and workspaces that the caller has been told of.
    std::optional<Servers> servers_;
    std::optional<TrafficFilter> traffic_;
};

}  // namespace mcpvisor::control
