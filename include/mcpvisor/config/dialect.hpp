#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mcpvisor/config/reader.hpp"

// The clients' entries have shapes that don't clash, so every shape is read in every file.
// A dialect holds only what does clash: the same text meaning one thing here and another there.
namespace mcpvisor::config {

enum class Trait : std::uint8_t {
    none,
    // Forms of variable
    shell_braces,      ///< ${NAME}, ${NAME:-default}
    bare_dollar,       ///< $NAME
    env_prefix,        ///< ${env:NAME}
    workspace_folder,  ///< ${workspaceFolder}
    editor_names,      ///< ${userHome} and the like
    bare_braces,       ///< {env:NAME}, {file:PATH}
    tilde,             ///< ~ also in `command` and `args`
    double_dollar,     ///< $${ is a plain ${
    // Quirks
    empty_in_env,  ///< within `env`, an unset variable is empty
    appends_path,  ///< PATH in `env` goes after the inherited one
    extensions,    ///< an entry of only `settings` is an extension's
    needs_args,    ///< an entry without `args` is refused
    projects,      ///< `projects` has a section for each workspace
    flat,          ///< the servers may stand at the top, without their section
    // Other files that have a say
    gemini_settings,
    claude_settings,
    copilot_policy,
    codex_policy,
};

/// What becomes of a variable that is not set.
enum class Unset : std::uint8_t { fails, stays, empties };

struct Dialect {
    std::string_view client;
    std::string_view files;     ///< patterns for how their paths end, between spaces
    std::string_view sections;  ///< where the servers may be, likewise; the usual place is last
    Unset unset;
    std::array<Trait, 6> traits{};

    bool has(Trait trait) const { return std::ranges::count(traits, trait) > 0; }
    bool is_ours() const { return client == "mcpvisor"; }
};

/// By the file's path, else by its top key, else our own.
const Dialect& dialect_of(const Field& root);

bool is_flat(const Field& root, const Dialect& dialect);

/// Where the dialect keeps its servers, or else where another does; vacant if neither is there.
Field servers_of(const Field& root, const Dialect& dialect, Reader& reader);

/// A copy without its text, in which whatever `load` doesn't look into is hollow.
Document parts_for_loading(const Document& whole);

/// The parts of the file that are each for one workspace, and are named by its path.
std::vector<Field> projects_of(const Field& root, const Dialect& dialect);

/// The part of the file that is for this workspace alone.
std::optional<Field> project_of(const Field& root, const Dialect& dialect, const Reader& reader);

}  // namespace mcpvisor::config
