#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/config/arguments.hpp"
#include "mcpvisor/document/tree.hpp"

// A client's file that has been adopted launches mcpvisor itself. Were the daemon to run such an
// entry as it stands, the server would have two supervisors, or wait for the daemon's own answer.
namespace mcpvisor::config {

inline constexpr const char* our_name = "mcpvisor";

/// `mcpvisor run|connect OPTIONS --`, in front of a command.
struct Prefix {
    Arguments arguments;  ///< its positions count from the program; it may hold a misuse
    std::size_t length;
};

/// The one that opens `words`, whose first is taken to be mcpvisor.
std::optional<Prefix> read_prefix(std::span<const std::string> words);

/// Where a command line is run. It tells what a name leads to.
struct Site {
    const Disk& disk;
    const std::string& cwd;
    const Environment& environment;
};

/// How many of the first `words` are a prefix, or several.
std::size_t prefix_length(const Strings& words, const Site& site);

/// Whether `words` run mcpvisor on this machine: directly, or behind launchers such as `env`, `npx`
/// and `sh -c`.
bool runs_mcpvisor(const Strings& words, const Site& site);

/// Takes each prefix out of `words`, and gives what its options chose. A `run` behind a launcher
/// stays if the server might run otherwise without it. Throws a `Fault` at `command` if mcpvisor
/// would refuse its arguments, or is run for anything but a command.
RawSettings unwrap(Strings& words, const document::Field& command, const Site& site);

}  // namespace mcpvisor::config
