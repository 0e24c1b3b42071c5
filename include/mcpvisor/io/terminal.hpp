#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/loop.hpp"

// The terminal on stdin and stdout.
namespace mcpvisor::io {

struct TerminalSize {
    std::size_t rows = 24;
    std::size_t columns = 80;
};

/// What it doesn't tell is as above.
TerminalSize terminal_size();

/// Whether another job has the terminal. From there, setting its modes or reading it would suspend
/// us, deaf to any request to end.
bool is_in_background();
/// Suspends this process as Ctrl-Z would, and returns when it goes on.
void suspend_self();

/// The terminal's other screen, with no cursor, echo or wrapping, for as long as this lives.
class FullScreen : Pinned {
public:
    /// `on_key` gets each byte that is typed, and nothing once the terminal has gone.
    FullScreen(Scope scope, std::function<void(std::optional<char>)> on_key);
    ~FullScreen();

    /// In place of all that it shows. The lines must be printable, but may be painted.
    void draw(const Strings& lines) const;

private:
    class Keyboard;

    std::unique_ptr<Keyboard> keyboard_;  ///< null if stdin is no terminal
};

}  // namespace mcpvisor::io
