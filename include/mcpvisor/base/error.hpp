#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace mcpvisor {

enum class ExitStatus : std::uint8_t {
    done = 0,
    failed = 1,
    usage = 2,
    no_such_server = 4,
    no_supervisor = 5,
    timed_out = 6,
    cannot_execute = 126,
    not_found = 127,
};

/// A failure that a person can act on. Its text names the cause and the mend.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& text, ExitStatus status = ExitStatus::failed)
        : std::runtime_error(text), status_(status) {}

    ExitStatus status() const { return status_; }

private:
    ExitStatus status_;
};

/// The system's words for an `errno` value.
std::string describe_errno(int code);

}  // namespace mcpvisor
