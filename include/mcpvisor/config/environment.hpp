#pragma once

#include "mcpvisor/base/text.hpp"

// A process is shared only by callers who would give it the same environment, so what a server
// inherits decides who shares it. Both lists are documented in mcpvisor(5).
namespace mcpvisor::config {

/// What a named server inherits: a small base, and `pass_env`, where `NAME_*` is a prefix.
Environment base_environment(const Environment& caller, const Strings& pass_env);

/// What an unnamed server inherits: all but the variables that differ from window to window.
Environment without_window_variables(const Environment& caller);

}  // namespace mcpvisor::config
