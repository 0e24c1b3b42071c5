#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor::io {

/// Set at the start by a back end that does without what Linux adds to POSIX: events for a hang-up
/// alone, a `send` that never blocks, and a descriptor of its own from opening /dev/fd.
inline bool keeps_to_posix = false;

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    /// Any negative number gives an empty one, whose own is -1.
    explicit Fd(int number) : number_(number < 0 ? -1 : number) {}
    Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Fd& operator=(Fd other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Fd();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

struct Pipe {
    Fd read;
    Fd write;
};

Pipe make_pipe();
/// Either end both reads and writes.
Pipe make_socket_pair(int type);
/// One that never blocks. Leaves `errno` set on failure.
Fd open_socket(int family, int type);
std::size_t descriptor_limit();

enum class Readiness : std::uint8_t { readable, writable };
/// Blocks until the descriptor is ready, and returns false if `deadline` comes first.
bool await(const Fd& fd, Readiness readiness, Instant deadline);

/// Waits for a blocking descriptor, and gives what has come. Empty at its end, or on an error.
std::string read_some(int fd);
/// Writes to a blocking descriptor.
std::error_code write_all(int fd, std::string_view bytes);
/// The same, where a failure would change nothing, or there would be nobody to tell of it.
inline void try_write(int fd, std::string_view bytes) {
    std::ignore = write_all(fd, bytes);
}

bool is_terminal(int fd);

/// `errno`, for `io` and `platform` to hand to their callers.
std::error_code last_error();
/// Throws an `Error`: "can't ACTION: " and the system's words, with the fix if one is known.
[[noreturn]] void throw_failure(std::string_view action, std::error_code error);
[[noreturn]] inline void throw_errno(std::string_view action) {
    throw_failure(action, last_error());
}

}  // namespace mcpvisor::io
