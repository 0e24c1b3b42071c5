#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "mcpvisor/command/options.hpp"
#include "mcpvisor/command/target.hpp"

// What we know of launchers and interpreters: one table, for inference, naming, masking and doctor.
namespace mcpvisor::command {

/// One way to use a program. It has a row for each that runs something.
struct Tool {
    WordList names;
    WordList verbs;  ///< if it has any, the row is for a command with one of them
    Target (*follow)(const Command&, const Options&);
    const Language* language = nullptr;  ///< of a script that has no extension
    Syntax syntax{};
    WordList watching{};  ///< those of its flags that make it restart the server itself
    /// Those that name a file which it reads first.
    WordList side_file{"--env-file --env-file-if-exists --require --import --preload"};
};

struct Invocation {
    const Tool* tool;
    Options options;
};

/// The program's first row; null if it has none. A version, as in `python3.12`, is passed over.
const Tool* find_tool(std::string_view program);

/// By the first row that fits. `command` must outlive the result.
std::optional<Invocation> read_invocation(Words command);

/// How a tool on this machine goes on to what it runs.
struct Launcher {
    /// Where that is among its words; nothing if it may be any of them, or a shell's line in one.
    std::optional<std::size_t> operand;
    bool takes_any_command = false;  ///< as `env` does, and not a package or a script
    bool changes_folder = false;
};

std::optional<Launcher> read_launcher(Words command);

/// Whether what the program runs is on another machine or in a container.
bool runs_elsewhere(std::string_view program);

/// For `env` and its like, the position of the first word past its options and variables; else 0.
std::size_t end_of_variables(Words command);

/// The options of `docker run`, `podman exec` and their like.
std::optional<Options> read_container(Words command);

}  // namespace mcpvisor::command
