#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::adopt {

/// The servers that have no prefix, and what becomes of each.
struct Reach {
    struct Unsupervised {
        std::string name;
        std::string_view client;
        std::string file;
        std::string origin;  ///< its plugin; empty for a config
        std::string reason;
        std::string fix{};  ///< a command, if one would have it supervised
    };

    std::optional<Failure> hook_fault{};  ///< why a hook that is set doesn't work
    Strings hooked{};                     ///< those that the hook supervises
    std::vector<Unsupervised> unsupervised{};

    /// Empty if there is neither kind. The servers of `listed` files have been shown already.
    std::string text(const Strings& listed = {}) const;
    /// Those that are not supervised.
    json::Value json() const;
};

/// In the clients' configs and plugins, in the files that were adopted, and in the other projects
/// that Claude Code knows; or else only in the `named` files.
Reach survey_reach(const config::Context& context, const Strings& named = {});

}  // namespace mcpvisor::adopt
