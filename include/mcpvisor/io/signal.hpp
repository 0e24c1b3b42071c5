#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::io {

enum class Signal : std::uint8_t {
    hang_up,
    interrupt,
    quit,
    terminate,
    kill,
    resize,
    suspend,
    child_exit,
};

/// The system's number.
int number_of(Signal signal);
/// "SIGTERM"; empty for a rare one.
std::string_view signal_name(int number);
inline std::string name_of(Signal signal) {
    return std::string(signal_name(number_of(signal)));
}

/// Ends this process as if the signal had not been caught, so that a shell's loop stops too.
[[noreturn]] void die_of(Signal signal);

/// Catches a signal for as long as it lives.
class SignalHandler : Pinned {
public:
    SignalHandler(Scope scope, Signal signal, Callback callback);

private:
    detail::HandlePtr handle_;
};

}  // namespace mcpvisor::io
