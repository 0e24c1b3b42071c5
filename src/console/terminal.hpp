#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/io/line_editor.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::console {

/// The console's terminal: its prompt, what is printed above that, and its signals. The console is
/// straight-line code, and the supervisor's loop runs whenever that waits here.
class Terminal : Pinned {
public:
    /// Ctrl-C was pressed, or the supervisor is shutting down.
    class Interrupted : public std::exception {};

    struct Handlers {
        /// Called whenever the loop has paused at the prompt. It may `wait_until`.
        io::Callback idle;
        std::function<std::string(std::string_view before_cursor)> complete;
    };

    Terminal(app::Foreground& foreground, std::string history_file, Handlers handlers);
    ~Terminal();

    io::LineEditor::Reading read(std::string prompt);
    void remember(const std::string& line, bool is_lasting) { editor_.remember(line, is_lasting); }

    /// Runs the loop. Whatever may make the condition true must `wake`. Throws `Interrupted`.
    void wait_until(const std::function<bool()>& condition);
    void wake() { foreground_.loop().stop(); }

    /// Whole lines, after any that the supervisor has waiting.
    void print(std::string_view text, Colour colour = Colour::none);

private:
    void resume();
    bool await_key();
    bool idle_until(const std::function<bool()>& condition);
    void add_waiting(std::string_view line);

    app::Foreground& foreground_;
    Handlers handlers_;
    io::LineEditor editor_;
    io::Poll keys_;
    platform::ParentWatch parent_;
    io::Timer next_look_;
    std::list<io::SignalHandler> signals_;
    std::string waiting_;
    std::size_t dropped_ = 0;
    bool has_colour_;
    bool has_key_ = false;
    bool is_interrupted_ = false;
};

}  // namespace mcpvisor::console
