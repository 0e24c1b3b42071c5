#pragma once

#include <optional>

#include "mcpvisor/console/library.hpp"
#include "terminal.hpp"

namespace mcpvisor::console {

/// The console's commands for all of the protocol that isn't a tool.
class Explorer {
public:
    static constexpr std::string_view help =
        R"(:resources [URI]      List resources and templates, or read one
:prompts [PROMPT]     List the prompts, or get one; these two take key=value too
:subscribe URI        Show its updates, until :unsubscribe URI
:level LEVEL          Set the log level
:roots [FOLDER]...    Show or set the roots
:send METHOD [JSON]   Make any request
:save FILE            Save the last result's images, sounds and blobs
)";

    Explorer(ManualClient& client, Terminal& terminal) : client_(client), terminal_(terminal) {}

    static Strings commands();
    /// Returns false if there is no such command.
    bool obey(std::string_view command, Words rest);
    /// For the last of a line's words, which may take requests. Nothing if the line is not for us.
    std::optional<Strings> candidates(const Strings& words);
    /// Prints it, and keeps it for `:save`.
    void show(std::string result, bool is_error = false);

private:
    void browse(Library::Shelf shelf, Words rest);
    void send(Words rest);
    void set_roots(Words folders);

    ManualClient& client_;
    Terminal& terminal_;
    std::string last_result_;
};

}  // namespace mcpvisor::console
