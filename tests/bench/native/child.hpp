#pragma once

#include <fcntl.h>
#include <spawn.h>

#include <array>
#include <utility>

#include "posix.hpp"

namespace bench {

/// A process with pipes for its stdin and stdout.
struct Child {
    pid_t pid;
    Fd to;
    Fd from;
};

/// The reading end, then the writing end.
inline std::pair<Fd, Fd> make_pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    return {Fd(ends[0]), Fd(ends[1])};
}

inline Child spawn(char** command) {
    auto [its_input, to] = make_pipe();
    auto [from, its_output] = make_pipe();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, its_input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDOUT_FILENO);
    pid_t pid = 0;
    errno = posix_spawn(&pid, command[0], &actions, nullptr, command, environ);
    checked(-errno, command[0]);
    posix_spawn_file_actions_destroy(&actions);
    return {pid, std::move(to), std::move(from)};
}

}  // namespace bench
