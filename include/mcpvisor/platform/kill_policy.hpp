#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::platform {

/// Every process of a tree inherits this variable, by which it can be found if its keeper is lost.
inline constexpr std::string_view tree_marker = "MCPVISOR_TREE";
/// What the daemon calls itself. One that a server starts on demand serves others too.
inline constexpr std::string_view daemon_name = "mcpvisord";

/// Which processes of a tree die with it.
struct KillPolicy {
    bool group_only = false;
    Strings spare{};  ///< beside the built-in names
    Pid group = 0;    ///< the server's own, once it is known

    bool has_escaped(const ProcessInfo& process) const { return process.group != group; }

    struct Division {
        Processes victims;  ///< parents first; zombies are among them
        Processes spared;
    };

    /// Sorts all that is at or beneath each root. A spared process keeps its children, and the
    /// orphans in a group or session that it leads. So does each of `spared_before` that lives.
    Division divide(const std::vector<Pid>& roots, Pid parent,
                    const Processes& spared_before = {}) const;
    Division divide(Processes tree, const Processes& spared_before = {}) const;

    std::string serialize() const;
    static KillPolicy parse(std::string_view text);
};

}  // namespace mcpvisor::platform
