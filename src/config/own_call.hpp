#pragma once

#include <optional>

#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::config {

/// The first place where a command line runs mcpvisor.
struct OwnCall {
    Strings words;  ///< from the one that names it to the end of its command
    bool is_direct = false;
    bool is_behind_unknown = false;   ///< a program that may run it anywhere, or not at all
    bool is_literal = true;           ///< no shell changes these words
    bool is_in_other_folder = false;  ///< or it may be
    /// The whole line without its prefix, if it has one and we know how to take that out.
    std::optional<Strings> unwrapped{};

    bool is_certain() const { return is_literal && !is_behind_unknown; }
};

std::optional<OwnCall> find_own_call(std::span<const std::string> words, const Site& site);

}  // namespace mcpvisor::config
