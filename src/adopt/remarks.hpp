#pragma once

#include <fmt/core.h>

#include <string>

#include "mcpvisor/adopt/adopt.hpp"
#include "own_program.hpp"

// What every form of adopt says before its question, and at its end.
namespace mcpvisor::adopt {

/// `is_eager`: some server would start at each launch.
inline void advise(const Choices& choices, bool is_eager, const config::Context& context,
                   const Prompt& prompt) {
    if (!choices.dev.empty() || choices.options.gives("--dev")) {
        prompt.warn(
            "warning: with --dev, mcpvisor_call reaches every tool of that server, whatever "
            "the client permits or denies for single tools");
    }
    if (choices.options.gives("--lazy")) {
        prompt.print(
            fmt::format("Each server will start only when it is called.\nThat doesn't suit {}.\n"
                        "For such a one, afterwards: {} adopt NAME --no-lazy\n",
                        config::unfit_for_lazy, own_command(context)));
    } else if (is_eager && !choices.undo && choices.only.empty() &&
               !choices.options.mentions("--lazy")) {
        prompt.print(
            fmt::format("With --lazy, a server would have no process until it is called.\nThat "
                        "doesn't suit {}.\n",
                        config::unfit_for_lazy));
    }
}

inline std::string remark_on_gone(const std::string& file) {
    return fmt::format(
        "{} was adopted, and is gone. If it has only moved, run adopt --undo on it first.\n",
        printable(file));
}

inline std::string next_steps(const Choices& choices, const config::Context& context) {
    const auto own = own_command(context);
    if (choices.undo) {
        return fmt::format(
            "Next, restart your clients. To remove all that mcpvisor has stored: {} uninstall\n",
            own);
    }
    if (!choices.only.empty()) {
        return "Next, restart the clients that have it, or their servers from within them.\n";
    }
    return fmt::format(
        "Next, restart your clients, or their servers from within them. Then:\n"
        "  {0} status     shows each server\n"
        "  {0} usage      shows, in a few days, which are used and what was saved\n"
        "  {0} uninstall  puts everything back\n",
        own);
}

}  // namespace mcpvisor::adopt
