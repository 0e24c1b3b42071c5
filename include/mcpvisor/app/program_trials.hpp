#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/definition.hpp"

// Finding out whether another mcpvisor works, by running it in a way that starts no server.
namespace mcpvisor::app {

/// What the prefix of an adopted entry has its client run.
struct Invocation {
    /// `words` are the entry's, prefix first, and `its_program` is the first of them expanded.
    Invocation(std::string its_program, const Strings& words, const config::Definition& definition);

    std::string program;  ///< a name or a path
    Strings arguments;    ///< the verb and its options
    std::string cwd;
    std::string search_path;
    /// The folder of a project that nobody has agreed to run. A program that came with it is not
    /// tried.
    std::optional<std::string> untrusted{};
};

struct ProgramFault : Failure {
    bool is_missing = false;
};

/// Runs each program once with each set of options, and with a deadline.
class ProgramTrials {
public:
    explicit ProgramTrials(Environment environment) : environment_(std::move(environment)) {}

    /// Nothing if it works, or if it can't or may not be tried.
    std::optional<ProgramFault> fault_of(const Invocation& invocation);

private:
    bool came_with_project(const std::string& file, const std::string& project) const;

    Environment environment_;
    /// By file, PATH and arguments. One that hangs is not waited for again: it has no arguments.
    std::map<std::tuple<std::string, std::string, Strings>, std::optional<ProgramFault>> results_;
};

/// What the mcpvisor in that file calls itself. Throws an `Error` with the reason if it doesn't
/// say.
std::string version_of(const std::string& file);

}  // namespace mcpvisor::app
