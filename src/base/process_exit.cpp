#include "mcpvisor/base/process_exit.hpp"

#include <fmt/core.h>

#include <cstring>

namespace mcpvisor {

std::string ProcessExit::describe() const {
    return signal == 0 ? fmt::format("exited with status {}", code)
                       : "was killed by " + signal_name(signal);
}

std::string signal_name(int signal) {
    const char* const name = sigabbrev_np(signal);
    return name == nullptr ? fmt::format("signal {}", signal) : fmt::format("SIG{}", name);
}

}  // namespace mcpvisor
