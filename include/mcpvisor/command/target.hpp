#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {

struct Language {
    WordList extensions;                ///< of an entry
    std::string_view sources{};         ///< a glob for the code around it; empty if it has none
    std::string_view foreign_folder{};  ///< holds code that is fetched or generated
};

namespace languages {

inline constexpr Language javascript{{".js .mjs .cjs"}, "**/*.{js,mjs,cjs}"};
inline constexpr Language typescript{{".ts .tsx .mts .cts .jsx"},
                                     "**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"};
inline constexpr Language python{{".py"}, "**/*.py"};
inline constexpr Language ruby{{".rb"}, "**/*.rb", "vendor"};
inline constexpr Language php{{".php"}, "**/*.php", "vendor"};
inline constexpr Language perl{{".pl"}, "**/*.{pl,pm}"};
inline constexpr Language shell{{".sh .bash .zsh"}, "**/*.{sh,bash,zsh}"};
inline constexpr Language go{{".go"}, "**/{*.go,go.mod}", "vendor"};
inline constexpr Language rust{{".rs"}, "**/{*.rs,Cargo.toml}", "target"};
inline constexpr Language dotnet{{".dll"}, "*.dll"};
inline constexpr Language archive{{".jar .pyz .phar"}};

inline constexpr std::array all{&javascript, &typescript, &python, &ruby,   &php,    &perl,
                                &shell,      &go,         &rust,   &dotnet, &archive};

}  // namespace languages

/// Judged by the extension; null if it is not that of code.
inline const Language* language_of(std::string_view file) {
    for (const auto* language : languages::all) {
        if (language->extensions.has(path::extension(file))) {
            return language;
        }
    }
    return nullptr;
}

/// What runs before a command, in its script or as a package's `prestart`.
enum class EarlierStep : std::uint8_t {
    none,
    unknown,  ///< it may make the entry, so a missing one proves nothing
    build,    ///< each start compiles the sources anew
};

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
    EarlierStep earlier_step = EarlierStep::none;
    std::vector<Warning> warnings{};
    /// What a wrapper goes on to run, and what a shell's line runs on its other branches.
    std::vector<Target> inner{};
};

/// A command line, and where it runs.
struct Command {
    ProjectFiles files;
    Strings words;
    std::string cwd;
    Environment environment;
    std::string project{};  ///< the Python project that a launcher has made importable
    bool provided = false;  ///< a launcher may supply programs that aren't on `PATH`
    bool doubtful = false;  ///< something unknown came before, so only what exists is believed
    EarlierStep earlier_step = EarlierStep::none;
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

/// The code of the packages that the target depends on and loads from their own folders.
std::vector<Target> local_dependencies(const Target& target, const ProjectFiles& files);

}  // namespace mcpvisor::command
