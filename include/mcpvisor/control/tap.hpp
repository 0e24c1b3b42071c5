#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/supervisor/supervisor.hpp"

namespace mcpvisor::control {

/// Turns the traffic of some servers into the records of `traffic/subscribe`.
class Tap final : supervisor::Observer {
public:
    struct Options {
        // Each that is given must match.
        std::optional<std::string> name;
        std::optional<std::string> workspace;
        std::optional<std::string> id;
        bool shows_payloads = false;
    };

    /// No record is made unless `has_room` allows it.
    Tap(supervisor::Supervisor& supervisor, Options options, std::function<bool()> has_room,
        std::function<void(std::string_view)> take);

private:
    void on_traffic(const supervisor::Session& session, const telemetry::Traffic& traffic) override;

    Options options_;
    std::function<bool()> has_room_;
    std::function<void(std::string_view)> take_;
};

}  // namespace mcpvisor::control
