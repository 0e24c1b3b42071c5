#pragma once

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/config/definition.hpp"

// A process is shared only by callers who would give it the same environment, so what a server
// inherits decides who shares it. Both lists are documented in mcpvisor(5).
namespace mcpvisor::config {

/// What a named server inherits: a small base, and `pass_env`.
Environment base_environment(const Environment& caller, const Strings& pass_env);

/// What an unnamed server inherits: all but what differs from one window or agent's session to the
/// next, unless `pass_env` lists it.
Environment without_window_variables(const Environment& caller, const Strings& pass_env = {});

/// Takes out the variables that its `dropEnv` lists, however they came to be there.
void drop_variables(Definition& definition);

/// The names of the variables that two environments disagree on.
Strings differing_variables(const Environment& a, const Environment& b);

/// Whether both say `share: single` of one program, wherever each is run from. The same relative
/// path in two projects names two programs.
bool are_one_single(const Definition& a, const Definition& b, const Disk& disk);

/// The variables that keep two callers from sharing a `single` server: those that differ in
/// `env` or `passEnv`, and inherited secrets.
Strings conflicting_variables(const Definition& a, const Definition& b);

}  // namespace mcpvisor::config
