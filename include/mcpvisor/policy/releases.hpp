#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/lifecycle/machine.hpp"

namespace mcpvisor::policy {

/// By their names.
using ToolDigests = std::map<std::string, Digest>;

/// Chooses which release of a registry's package each launch runs. This is the `Relay`'s view of
/// it, and as it stands here it is that of any other command. Nothing here may call back.
class Releases {
public:
    /// Who waits for a launch.
    enum class Occasion : std::uint8_t {
        start,
        wake,  ///< a client that has been greeted already, by the last release
        check,
    };

    virtual ~Releases() = default;

    /// False while it is worth waiting for the registry.
    virtual bool may_launch(Occasion /*occasion*/) { return true; }
    /// A person wants the newest.
    virtual void note_restart() {}

    // Of the latest launch:

    virtual lifecycle::Fallback fallback() const { return {}; }
    /// It has given its first result.
    virtual void note_answer() {}
    /// `cause` is as in "exited with status 1".
    virtual void note_failure(const lifecycle::Ending& /*ending*/, std::string_view /*cause*/) {}
    /// Whether its release has yet to be listed.
    virtual bool wants_tools() const { return false; }
    virtual void note_tools(const ToolDigests& /*tools*/) {}
};

}  // namespace mcpvisor::policy
