#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "containers.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

/// Finds a server's container where no label could be added: behind `env`, `sh -c` or a script.
///
/// A `docker run -i` in the tree that holds the server's stdin or stdout is the server. Which
/// container is its own is read off that very process, so two that start together aren't mixed up.
class ContainerSearch {
public:
    /// `claim` is that of the command as written.
    ContainerSearch(Stdio servers, std::string claim)
        : servers_(servers), claim_(std::move(claim)) {}

    /// Returns it when it is first found. `tree` has parents first.
    std::optional<Containers> look(const std::vector<ProcessInfo>& tree, bool has_answered);

    /// At the server's first answer, as what starts later is some tool's.
    void end() { is_over_ = true; }
    bool is_over() const { return is_over_; }
    /// The client's name, if the last look found one but not its container.
    const std::string& unresolved() const { return unresolved_; }

private:
    Stdio servers_;
    std::string claim_;
    std::optional<ProcessInfo> resolved_;  ///< the client whose container is known
    std::string unresolved_;
    bool is_over_ = false;
};

}  // namespace mcpvisor::platform
