#include "terminal.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/signal.hpp"

namespace mcpvisor::console {

Terminal::Terminal(app::Foreground& foreground, std::string history_file, Handlers handlers)
    : foreground_(foreground),
      handlers_(std::move(handlers)),
      editor_(std::move(history_file),
              {.await_key = [this] { return await_key(); }, .complete = handlers_.complete}),
      keys_(foreground.loop(), io::standard_input,
            [this](unsigned) {
                has_key_ = true;
                keys_.watch(0);
                wake();
            }),
      parent_(foreground.loop(),
              [this] {
                  foreground_.shut_down(Reason::parent_died, "the shell has ended", false);
                  wake();
              }),
      next_look_(foreground.loop(), [this] { resume(); }),
      has_colour_(io::wants_colour(io::standard_output, foreground.supervisor().environment())) {
    const auto on_signal = [&](io::Signal signal, io::Callback callback) {
        signals_.emplace_back(foreground.loop(), signal, [this, callback = std::move(callback)] {
            callback();
            wake();
        });
    };
    for (const io::Signal signal : {io::Signal::terminate, io::Signal::hang_up, io::Signal::quit}) {
        on_signal(signal, [this, signal] {
            foreground_.shut_down(Reason::signal, "received " + name_of(signal), true);
        });
    }
    on_signal(io::Signal::interrupt, [this] {
        is_interrupted_ = true;
        if (foreground_.is_shutting_down()) {
            foreground_.shut_down(Reason::signal, {}, true);
        }
    });
    on_signal(io::Signal::resize, [this] { editor_.resize(); });
    on_signal(io::Signal::suspend, [this] {
        editor_.suspend();
        resume();
    });
    if (io::is_terminal(io::standard_error)) {
        foreground.divert_stderr([this](std::string_view line) { add_waiting(line); });
    }
}

Terminal::~Terminal() {
    foreground_.divert_stderr({});
    editor_.print(waiting_);
}

/// The lines of one turn of the loop cost one redrawing of the prompt.
void Terminal::add_waiting(std::string_view line) {
    if (waiting_.size() > 2 * mib) {
        ++dropped_;
        ++foreground_.supervisor().dropped_lines;
    } else {
        waiting_.append(line).append("\n");
    }
    wake();
}

void Terminal::print(std::string_view text, Colour colour) {
    if (dropped_ > 0) {
        waiting_ +=
            fmt::format("mcpvisor: dropped {}\n", counted(std::exchange(dropped_, 0), "line"));
    }
    if (!text.empty()) {
        waiting_ +=
            paint(text.substr(0, text.size() - 1), has_colour_ ? colour : Colour::none) + "\n";
    }
    editor_.print(std::exchange(waiting_, {}));
}

void Terminal::wait_until(const std::function<bool()>& condition) {
    const bool was_shutting_down = foreground_.is_shutting_down();
    for (print({}); !condition(); print({})) {
        if (std::exchange(is_interrupted_, false) ||
            foreground_.is_shutting_down() != was_shutting_down) {
            throw Interrupted();
        }
        foreground_.run();
    }
}

/// A shell sends no signal when it brings a running job to the foreground, so we keep looking.
void Terminal::resume() {
    editor_.resume();
    if (editor_.has_terminal()) {
        wake();
    } else {
        next_look_.set_after(100ms);
    }
}

io::LineEditor::Reading Terminal::read(std::string prompt) {
    print({});
    if (!editor_.has_terminal() && !idle_until([&] { return editor_.has_terminal(); })) {
        return {io::LineEditor::Reading::Kind::abandoned, {}};
    }
    return editor_.read(std::move(prompt));
}

bool Terminal::await_key() {
    has_key_ = false;
    return idle_until([&] {
        has_key_ = has_key_ && editor_.has_terminal();
        keys_.watch(has_key_ || !editor_.has_terminal() ? 0 : io::Poll::readable);
        // Ctrl-C empties the terminal's input, so a key that was there may not be any more.
        return has_key_ && !is_interrupted_;
    });
}

/// Returns false if it was interrupted.
bool Terminal::idle_until(const std::function<bool()>& condition) {
    try {
        wait_until([&] {
            handlers_.idle();
            return condition();
        });
    } catch (const Interrupted&) {
        keys_.watch(0);
        return false;
    }
    return true;
}

}  // namespace mcpvisor::console
