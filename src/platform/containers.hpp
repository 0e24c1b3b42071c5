#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/command/container.hpp"
#include "mcpvisor/platform/child.hpp"

namespace mcpvisor::platform {

/// The warning that something of a tree may be left.
Event cleanup_failed(Reason reason, std::string text);

/// The containers of one tree. They are no processes of ours, so they are known by a label that is
/// the tree's alone, or by an id, and are stopped through the program that started them.
class Containers {
public:
    enum class Outcome : std::uint8_t { none_left, stopped, unanswered, failed };
    /// Called every second while the engine is waited for, with whether it has answered at all.
    using OnWait = std::function<void(bool has_answered)>;

    /// Adds the label, if the command runs a container.
    static std::optional<Containers> label(Command& command, const std::string& name);
    /// The one that `client`, a `docker run` beneath a command with this claim, has started.
    static Containers with_id(std::string id, Command client, const command::ContainerRun& run,
                              std::string claim);
    /// Asks the engine. Empty unless just one running container has the name or image of `run`.
    static std::string only_match(Command client, const command::ContainerRun& run);
    /// The claim of a command of which only the words are known.
    static std::string claim_of(const Strings& words);

    /// With just the variables that lead to the engine.
    std::string serialize() const;
    /// `environment` is laid beneath those.
    static std::optional<Containers> parse(std::string_view text,
                                           const Environment& environment = {});

    /// The same for two that can't run side by side; empty if any could.
    const std::string& claim() const { return claim_; }

    /// It blocks for as long as their own stop timeout allows, and with `--rm` until they are
    /// removed, unless the engine is too slow to answer.
    Outcome stop(const OnWait& on_wait) const;
    /// Empty if none was left.
    std::string describe(Outcome outcome) const;
    static Event event(Outcome outcome, std::string description);
    Event failure() const { return event(Outcome::failed, describe(Outcome::failed)); }

private:
    Containers() = default;
    Containers(Command client, const command::ContainerRun& run);

    std::string filter() const { return id_.empty() ? "label=" + label_ : "id=" + id_; }

    Command engine_;  ///< its argv ends with the global options
    std::string label_;
    std::string id_;
    std::string claim_;
    command::ContainerRun::Removal removal_{};
    std::optional<std::chrono::seconds> stop_timeout_;
};

}  // namespace mcpvisor::platform
