#pragma once

#include <cstddef>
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

/// What went wrong, and what a person can do about it.
struct Failure {
    std::string cause;
    std::string fix{};  ///< empty if we know none

    /// "CAUSE; FIX".
    std::string text() const { return fix.empty() ? cause : cause + "; " + fix; }
    bool operator==(const Failure&) const = default;
};

/// A `Failure` that is thrown.
class Error : public std::runtime_error {
public:
    explicit Error(const Failure& failure, ExitStatus status = ExitStatus::failed)
        : std::runtime_error(failure.text()), cause_size_(failure.cause.size()), status_(status) {}
    Error(const std::string& cause, const std::string& fix, ExitStatus status = ExitStatus::failed)
        : Error(Failure{cause, fix}, status) {}
    explicit Error(const std::string& cause, ExitStatus status = ExitStatus::failed)
        : Error(Failure{cause}, status) {}

    Failure failure() const;
    ExitStatus status() const { return status_; }

private:
    std::size_t cause_size_;  ///< and no string, so that a copy can't throw
    ExitStatus status_;
};

[[noreturn]] void throw_broken_invariant(const char* file, int line);

/// States an invariant, in every build. A broken one throws, which costs the server or the caller
/// that it concerns, and nothing else.
inline void ensure(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (!holds) {
        throw_broken_invariant(file, line);
    }
}

}  // namespace mcpvisor
