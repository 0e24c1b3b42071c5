#include "mcpvisor/io/signal.hpp"

#include <array>
#include <csignal>
#include <cstdlib>

namespace mcpvisor::io {

int number_of(Signal signal) {
    constexpr std::array numbers{SIGHUP,  SIGINT,   SIGQUIT, SIGTERM,
                                 SIGKILL, SIGWINCH, SIGTSTP, SIGCHLD};
    static_assert(numbers.size() == static_cast<std::size_t>(Signal::child_exit) + 1);
    return numbers.at(static_cast<std::size_t>(signal));
}

void die_of(Signal signal) {
    std::signal(number_of(signal), SIG_DFL);
    std::raise(number_of(signal));
    std::_Exit(128 + number_of(signal));  // pid 1 is still here
}

std::string_view signal_name(int number) {
    switch (number) {
    case SIGHUP: return "SIGHUP";
    case SIGINT: return "SIGINT";
    case SIGQUIT: return "SIGQUIT";
    case SIGILL: return "SIGILL";
    case SIGTRAP: return "SIGTRAP";
    case SIGABRT: return "SIGABRT";
    case SIGBUS: return "SIGBUS";
    case SIGFPE: return "SIGFPE";
    case SIGKILL: return "SIGKILL";
    case SIGUSR1: return "SIGUSR1";
    case SIGSEGV: return "SIGSEGV";
    case SIGUSR2: return "SIGUSR2";
    case SIGPIPE: return "SIGPIPE";
    case SIGALRM: return "SIGALRM";
    case SIGTERM: return "SIGTERM";
    case SIGXCPU: return "SIGXCPU";
    case SIGXFSZ: return "SIGXFSZ";
    case SIGSYS: return "SIGSYS";
    default: return {};
    }
}

}  // namespace mcpvisor::io
