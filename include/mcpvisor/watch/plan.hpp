#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/watch/selection.hpp"
#include "mcpvisor/watch/sighting.hpp"
#include "mcpvisor/watch/tracker.hpp"

namespace mcpvisor::watch {

/// Something about a launch that the log, `doctor` and `adopt` all warn of, in these words.
struct Advice {
    /// How a fix begins that goes on with nothing but options.
    static constexpr std::string_view give = "give mcpvisor ";

    std::string cause;
    std::string fix;
    bool is_fatal = false;  ///< the server can't answer until it is fixed

    bool operator==(const Advice&) const = default;

    std::string describe() const { return Failure{cause, fix}.text(); }
};

/// The user's own code behind a command. Paths have their links resolved.
struct Inference {
    /// The local program or entry script. While one is missing the server isn't started, so one
    /// that doesn't exist yet is listed only if the command can't work without it.
    Strings entries;
    bool is_entry_wrapped = false;  ///< see `Tracker::Options`
    Strings outputs;                ///< the folders of entries that are a build's output
    /// What to watch if the user named nothing.
    std::vector<Rule> rules;
    Strings import_folders;
    std::vector<Compilation> compilations;  ///< only with `dev`
    bool awaits_look = false;               ///< only the running tree can tell what it runs
    /// Of stale output, a watcher inside the command, a cached copy, or a launcher that keeps
    /// stdin.
    std::vector<Advice> advice;

    /// Whether the two would have the same watched, in the same way.
    bool has_plan_of(const Inference& other) const;
};

/// Never throws: what can't be read or understood yields nothing.
Inference infer(const config::Definition& definition, const Disk& disk,
                const Sighting& sighting = {});

/// What to watch for a server, and how.
struct Plan {
    Selection selection;
    Tracker::Options options;
    std::string bytecode_prefix{};  ///< the server's PYTHONPYCACHEPREFIX
    std::optional<bool> poll{};     ///< unset: only where the file system needs it
    Strings import_folders{};       ///< where a module is looked for by its name
    bool was_left_unbuilt = false;  ///< the last build of another supervisor didn't succeed
};

/// Given or inferred; nothing if there is nothing to watch. Throws for a malformed pattern.
std::optional<Plan> plan_for(const config::Definition& definition, Inference inference,
                             const Disk& disk);

}  // namespace mcpvisor::watch
