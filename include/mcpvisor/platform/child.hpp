#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/process.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

// Running a program without a keeper. `ProcessTrees` reaps every child from its loop, so where
// there is one, wait for these on the loop's own thread.
namespace mcpvisor::platform {

struct Command {
    std::string program;  ///< its path
    Strings argv;
    std::string cwd;  ///< if empty, one that is always there
    Environment environment;
};

/// Has the system's shell run `line`.
Command shell_command(std::string line, std::string cwd, Environment environment);

/// What a child gets of ours.
struct Inheritance {
    /// As a standard stream, it has nothing to read and discards what is written.
    static constexpr int nothing = -1;

    std::array<int, 3> standard{nothing, nothing, nothing};
    int extra_fd = nothing;     ///< kept open, under the same number
    bool dies_with_us = false;  ///< where the system can see to that
};

/// A program in a session of its own, with default signals and no other descriptor of ours. Unless
/// it has been waited for or released, destroying it kills it.
class Child : Pinned {
public:
    Child(const Command& command, const Inheritance& inheritance);
    ~Child() { kill(); }

    /// Why it couldn't be started. Then there is no process.
    std::error_code error() const { return error_; }

    bool has_exited() const;
    /// Blocks until it has exited. What it has started runs on.
    ProcessExit wait();
    /// Kills it and its process group, and waits. If it had exited already, that exit is returned.
    ProcessExit kill();
    /// Leaves it to the caller to reap.
    Pid release() { return std::exchange(pid_, 0); }

private:
    void start(const Command& command, const Inheritance& inheritance);

    Pid pid_ = 0;  ///< 0 once it is no longer ours to signal
    std::error_code error_;
    ProcessExit exit_{.code = -1};
};

struct CaptureOptions {
    Instant deadline{};
    bool with_errors = false;  ///< its stderr joins its stdout, and is otherwise discarded
    /// What it leaves in its process group runs on, if it ends in time.
    bool spares_helpers = false;
    /// Called many times a second while it runs.
    std::function<void()> on_wait{};
};

struct Captured {
    std::error_code error{};  ///< why it couldn't be started
    /// Nothing if it didn't start, or was killed at its deadline or for more than 1 MiB of output.
    std::optional<ProcessExit> exit{};
    std::string output{};

    bool succeeded() const { return exit && exit->succeeded(); }
    bool was_cut_off() const { return !error && !exit; }
};

/// Runs a short program with no input, and blocks until it has exited.
Captured run_and_capture(const Command& command, const CaptureOptions& options);

}  // namespace mcpvisor::platform
