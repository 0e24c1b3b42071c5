#pragma once

#include <optional>

#include "back_end.hpp"
#include "mcpvisor/command/hand_over.hpp"
#include "mcpvisor/platform/child.hpp"

namespace mcpvisor::platform {

/// Where npm's script shell leaves the server's command for the keeper: a private file, since npm
/// passes on no descriptor, and the command has secrets.
class Mailbox {
public:
    /// In the supervisor: puts the plan, if there is one, in the keeper's environment.
    static void announce(const std::optional<command::HandOver>& plan, Environment& environment);

    /// In the keeper: points the script shell at itself, if that was announced.
    Mailbox(Command& command, const std::string& place);
    bool is_open() const { return static_cast<bool>(file_.fd); }
    /// Closes it, and gives this process the limits that npm gave its shell.
    std::optional<Command> collect();

private:
    back_end::SharedFile file_;
};

}  // namespace mcpvisor::platform
