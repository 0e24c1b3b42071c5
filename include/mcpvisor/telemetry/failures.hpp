#pragma once

#include <string>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

// A client drops a server that fails at launch, and its supervisor goes with it. So the latest such
// failure of each server and workspace has a file. They are disposable: a bad one counts as none.
namespace mcpvisor::telemetry {

/// Its words hold no secret.
struct FailedStart {
    std::string id;  ///< of its row in `status`, while it had one
    std::string name;
    std::string workspace;
    std::string client{};  ///< empty if none had said its name
    WallTime time{};
    std::string reason{};
    Failure failure{};  ///< its cause reads on from the name
    Strings output{};
    std::string launch{};  ///< a digest of what was run
    std::string file{};    ///< that it was read from

    std::string age(WallTime now) const;
    /// "2 min ago, for zed"
    std::string occasion(WallTime now) const;
};

/// For the server that has this log.
std::string failure_path(const std::string& log_path);
/// If it can. The oldest make room. What looks like a secret is masked, as a server may have its
/// own.
void store_failure(const std::string& path, FailedStart failed);
/// Those that haven't expired, the newest first. It changes nothing.
std::vector<FailedStart> read_failures(const Environment& environment);

/// One server's failures of one cause.
struct FailureGroup {
    FailedStart newest;
    Strings workspaces;
};
std::vector<FailureGroup> group_failures(const std::vector<FailedStart>& newest_first);

}  // namespace mcpvisor::telemetry
