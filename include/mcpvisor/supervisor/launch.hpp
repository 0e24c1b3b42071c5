#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "mcpvisor/platform/process_tree.hpp"
#include "mcpvisor/secrets/redactor.hpp"

// From a server's definition to what the system is asked to run.
namespace mcpvisor::supervisor {

/// Throws an `Error`, with a shell's exit status, if the folder or the program won't do.
platform::Command command_for(const config::Definition& definition);
/// Apart from that, as it reads files that a sleeper has no use for.
std::optional<command::HandOver> hand_over_for(const config::Definition& definition);
platform::KillPolicy kill_policy_for(const config::Definition& definition);
secrets::Redactor redactor_for(const config::Definition& definition);

/// Why a program that was found could still not be run. `code` is an `errno` value.
Error explain_exec_failure(const config::Definition& definition, int code);

}  // namespace mcpvisor::supervisor
