#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/command/language.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {

/// Something in a command that works against a supervised server.
struct Warning {
    enum class Kind : std::uint8_t { watcher, cached_copy, no_stdin };

    Kind kind;
    std::string culprit;    ///< as in "tsx watch"
    Strings replacement{};  ///< the command to use
};

/// What a command runs in the end, behind its launchers and its interpreter. Any part may be
/// unknown, and the code may be installed rather than the user's own.
struct Target {
    std::string entry{};                 ///< the script or binary
    std::string root{};                  ///< the folder of its code
    const Language* language = nullptr;  ///< null for a native binary
    std::string package{};               ///< a package, module or image, without its version
    std::string program{};               ///< the name of the innermost command
    bool runnable = true;                ///< false if a program on the way is missing
    /// One of the tasks of the project at `root`, as `npm start` is. Only running it shows more.
    bool is_task = false;
    /// Something may run before it, and build it.
    bool is_wrapped = false;
    /// Where it finds code by name: Python's own folders of modules, or Java's class path.
    Strings load_path{};
    Strings side_files{};  ///< that a launcher or the runtime reads first: env files, preloads
    std::vector<Warning> warnings{};
    /// What an installed runner, or a program that we don't know, goes on to run.
    std::vector<Target> inner{};
};

/// A command line, and where it runs.
struct Command {
    ProjectFiles files;
    Strings words;
    std::string cwd;
    Environment environment;
    std::string project{};    ///< the Python project that a launcher has made importable
    std::string python{};     ///< a program of the Python environment, if the first word is none
    bool provided = false;    ///< a launcher may supply programs that aren't on `PATH`
    bool doubtful = false;    ///< something unknown came before, so only what exists is believed
    bool is_wrapped = false;  ///< see `Target`
    /// A command that may run one of several counts for as many, which bounds the whole search.
    unsigned depth = 0;

    /// What this command goes on to run.
    Command then(Words inner) const;
    /// The same for a `program` that this command supplies, wherever it is.
    Command then_provided(const std::string& program, Words arguments) const;
    std::string locate(std::string_view path) const { return files.locate(cwd, path); }
    /// What it would run for `name`, through every link; empty if that isn't found.
    std::string real_program(const std::string& name) const;
};

Target follow(const Command& command);

/// The program that a script's `#!` line names, behind any `env`; empty if that isn't plain.
std::string interpreter_of(const std::string& script, const ProjectFiles& files);

/// The code of the packages that the target depends on and loads from their own folders. Python's
/// are found by its imports instead.
std::vector<Target> local_dependencies(const Target& target, const ProjectFiles& files);

}  // namespace mcpvisor::command
