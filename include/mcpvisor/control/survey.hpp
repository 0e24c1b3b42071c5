#pragma once

#include <map>
#include <string>
#include <vector>

#include "mcpvisor/control/client.hpp"
#include "mcpvisor/telemetry/failures.hpp"

namespace mcpvisor::control {

/// What the daemon and every `run` said to `status`. One that didn't answer is warned of and left
/// out.
struct Survey {
    struct Supervisor {
        Pid pid;
        std::string json;  ///< its entry in `supervisors`
    };
    struct Row {
        Listing listing;
        std::string json;
        std::string socket;  ///< of its supervisor
    };
    using Rows = std::vector<Row>;

    Survey(Answers statuses, const Warn& warn);

    /// The rows that a name or id means from `folder`. Throws if there are none.
    Rows choose(const std::string& target, const std::string& folder = io::working_folder()) const;

    std::vector<Supervisor> supervisors;
    Rows rows;
    bool is_whole;  ///< every supervisor answered
};

/// Whether a result of `status` has the very server that `target` means from `folder`.
Request::IsEnough has_target(std::string target, std::string folder);
/// Asks them all. No suspended one is waited for once another has the `target`, if that is given.
Survey survey(Client& client, const std::string& target = {});

using FailedStarts = std::vector<telemetry::FailedStart>;
/// The recent ones, but for those that one of these rows of `status` tells of.
FailedStarts failures_beside(const Strings& rows, const Environment& environment);

/// For each supervisor that has some of the rows, `params` with their ids.
std::map<std::string, std::string> params_for(const Survey::Rows& rows, std::string_view params);

}  // namespace mcpvisor::control
