#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/process.hpp"
#include "mcpvisor/command/target.hpp"

namespace mcpvisor::watch {

/// What a look at a running tree has shown of the user's own code, whatever launched it.
struct Sighting {
    /// Whether the launch itself compiles that code, as `tsc && node dist/index.js` does.
    enum class Builds : std::uint8_t {
        unknown,   ///< nothing proves that it doesn't, as a build may fail or find nothing to do
        probably,  ///< the output was written between the launch and the process that runs it
        surely,    ///< it was written in two launches running, with no edit between them
    };

    std::vector<command::Target> code{};
    Strings side_files{};
    std::vector<command::Warning> warnings{};
    /// The server failed, or hides what it runs, so any code of its project may be its own.
    bool is_blind = false;
    Builds builds = Builds::unknown;
    WallTime launched{};
    bool wrote_output = false;

    /// As JSON, with paths from `cwd`, and without any word of a command.
    std::string serialize(const std::string& cwd) const;
    /// What is no longer on the disk is left out.
    static Sighting parse(std::string_view text, const command::Command& launch);
};

struct Look {
    std::vector<ProcessView> tree;  ///< parents first; empty if it has died
    WallTime launched;
    bool has_answered = true;
    bool may_have_written = true;  ///< false if no watched file has changed since the launch
};

Sighting sight(const command::Command& launch, const Look& look, const Sighting& before);

/// Whether a process of the user's is a compiler that waits for changes in that project.
bool is_watching_compiler(const Strings& words, std::string_view cwd, std::string_view project);

}  // namespace mcpvisor::watch
