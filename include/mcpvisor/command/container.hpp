#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {

/// A command that is itself `docker run` or `podman run`.
struct ContainerRun {
    enum class Removal : std::uint8_t {
        none,
        likely,  ///< `--rm` comes after a flag that we don't know, so it may be the server's own
        certain,
    };

    Strings global_options{};
    std::size_t label_position = 0;  ///< among the words
    Removal removal{};
    bool is_attached = false;  ///< it passes its stdin on, and stays to do so
    /// It has a name, a port or a volume, which a second container would want too.
    bool is_exclusive = false;
    /// These two are empty after a flag that we don't know, as they may then be other words.
    std::string name{};
    std::string image{};
    std::optional<std::chrono::seconds> stop_timeout{};  ///< negative for none
};

std::optional<ContainerRun> read_container_run(Words command);

/// Whether an engine could have given it to a container.
bool is_container_id(std::string_view word);

/// Whether a detached process works for podman, which ends it with its container or shares it among
/// all of the user's. `names` are those that it goes by.
bool is_engines_helper(const Strings& names, Words arguments, const Environment& environment);

}  // namespace mcpvisor::command
