#pragma once

#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::document {

// Far above any real config; they bound the stack and the memory that a wrong file can take.
inline constexpr std::size_t most_depth = 64;
inline constexpr std::size_t most_values = 500'000;

inline Fault too_deep(const std::string& file, std::size_t line) {
    return Fault({file, line, {}, "it is nested too deeply for a config", "flatten it"});
}

Node parse_json(std::string text, const std::string& file, std::vector<Problem>& warnings);
Node parse_toml(const std::string& text, const std::string& file);

}  // namespace mcpvisor::document
