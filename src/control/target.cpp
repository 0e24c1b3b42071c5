#include "mcpvisor/control/target.hpp"

#include <fmt/core.h>

#include <map>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/suggest.hpp"

namespace mcpvisor::control {

std::vector<std::size_t> choose(std::span<const Listing> listings, const std::string& target,
                                const std::string& folder) {
    std::map<std::string, std::vector<std::size_t>> by_workspace;
    Strings names;
    for (std::size_t index = 0; index < listings.size(); ++index) {
        if (listings[index].id == target) {
            return {index};
        }
        if (listings[index].name == target) {
            by_workspace[listings[index].workspace].push_back(index);
        }
        names.push_back(listings[index].name);
    }
    if (by_workspace.empty()) {
        const auto near = closest(target, names);
        throw Error(
            fmt::format("there is no server '{}'", printable(target)),
            near ? fmt::format("did you mean '{}'?", printable(*near)) : "see mcpvisor status",
            ExitStatus::no_such_server);
    }
    // Clients launch servers in / for want of a workspace, so that is around nobody.
    for (std::string_view around = folder; !around.empty(); around = path::parent(around)) {
        if (const auto found = by_workspace.find(std::string(around));
            found != by_workspace.end()) {
            return found->second;
        }
        if (path::is_root(path::parent(around))) {
            break;
        }
    }
    if (by_workspace.size() == 1) {
        return by_workspace.begin()->second;
    }
    std::string fix = "change to one, or give an id:";
    for (const auto& [workspace, indexes] : by_workspace) {
        for (const auto index : indexes) {
            fix += fmt::format("\n  {}  {}", listings[index].id, printable(workspace));
        }
    }
    throw Error(fmt::format("'{}' runs in several workspaces", printable(target)), fix,
                ExitStatus::usage);
}

}  // namespace mcpvisor::control
