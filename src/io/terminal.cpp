#include "mcpvisor/io/terminal.hpp"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {

TerminalSize terminal_size() {
    winsize told{};
    ioctl(standard_output, TIOCGWINSZ, &told);
    const TerminalSize usual;
    return {told.ws_row > 0 ? told.ws_row : usual.rows,
            told.ws_col > 0 ? told.ws_col : usual.columns};
}

bool is_in_background() {
    const pid_t group = tcgetpgrp(standard_input);
    return group > 0 && group != getpgrp();
}

void suspend_self() {
    // By SIGTSTP itself, which does nothing where no shell is there to bring us back.
    struct sigaction caught{};
    struct sigaction usual{};
    usual.sa_handler = SIG_DFL;
    sigaction(SIGTSTP, &usual, &caught);
    std::raise(SIGTSTP);
    sigaction(SIGTSTP, &caught, nullptr);
}

/// Each key as it is typed. Not by libuv's raw mode, which would also turn off Ctrl-C.
class FullScreen::Keyboard : Pinned {
public:
    Keyboard(Scope scope, const termios& usual, std::function<void(std::optional<char>)> on_key)
        : usual_(usual), poll_(scope, standard_input, [on_key = std::move(on_key)](unsigned) {
              char key = 0;
              on_key(::read(standard_input, &key, 1) == 1 ? std::optional(key) : std::nullopt);
          }) {
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): poll_ owns the callback
        termios raw = usual;
        raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        raw.c_cc[VSUSP] = _POSIX_VDISABLE;  // which would leave the shell on this screen
        tcsetattr(standard_input, TCSANOW, &raw);
        poll_.watch(Poll::readable);
    }
    ~Keyboard() { tcsetattr(standard_input, TCSANOW, &usual_); }

private:
    termios usual_;
    Poll poll_;
};

FullScreen::FullScreen(Scope scope, std::function<void(std::optional<char>)> on_key) {
    if (termios usual{}; tcgetattr(standard_input, &usual) == 0) {
        keyboard_ = std::make_unique<Keyboard>(scope, usual, std::move(on_key));
    }
    try_write(standard_output, "\x1b[?1049h\x1b[?25l\x1b[?7l");
}

FullScreen::~FullScreen() {
    try_write(standard_output, "\x1b[?7h\x1b[?25h\x1b[?1049l");
}

// NOLINTNEXTLINE(*-to-static): it may be done only while the screen is ours
void FullScreen::draw(const Strings& lines) const {
    try_write(standard_output, "\x1b[H\x1b[2K" + join(lines, "\r\n\x1b[2K") + "\x1b[0m\r\n\x1b[J");
}

}  // namespace mcpvisor::io
