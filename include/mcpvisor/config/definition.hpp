#pragma once

#include <string>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/settings.hpp"

namespace mcpvisor::config {

/// All that it takes to launch and supervise a server, with every variable expanded.
struct Definition {
    std::string name;
    std::string command;
    Strings args{};
    std::string cwd{};        ///< absolute; relative `watch` and `ignore` patterns start here
    Environment inherited{};  ///< from the caller
    Environment env{};        ///< configured; laid over `inherited`
    Settings settings{};

    bool operator==(const Definition&) const = default;

    Strings words() const {
        Strings all = args;
        all.insert(all.begin(), command);
        return all;
    }

    /// What the server's process gets.
    Environment environment() const {
        Environment whole = env;
        whole.insert(inherited.begin(), inherited.end());
        return whole;
    }
};

}  // namespace mcpvisor::config
