#include "mcpvisor/platform/child.hpp"

#include <doctest/doctest.h>

#include <thread>

#include "mcpvisor/io/environment.hpp"
#include "platform/system.hpp"

namespace mcpvisor::platform {
namespace {

Command shell_running(std::string line) {
    return shell_command(std::move(line), "", {{"PATH", "/usr/bin:/bin"}});
}

Instant after(Duration delay) {
    return std::chrono::steady_clock::now() + delay;
}

/// That of the pid which `output` spells.
bool ends_soon(std::string_view output) {
    const auto process = inspect_process(parse_integer<Pid>(trim(output)).value());
    for (const Instant deadline = after(10s); process && is_running(*process);) {
        if (after(0s) >= deadline) {
            return false;
        }
        std::this_thread::sleep_for(1ms);
    }
    return true;
}

TEST_CASE("a short program gives its output and its exit") {
    const auto command = shell_running("cat; echo out; echo err >&2; exit 3");
    const auto captured = run_and_capture(command, {.deadline = after(10s)});
    CHECK(captured.output == "out\n");
    CHECK(captured.exit.value().code == 3);
    CHECK(run_and_capture(command, {.deadline = after(10s), .with_errors = true}).output ==
          "out\nerr\n");
}

TEST_CASE("all that a short program wrote before its exit is captured") {
    const auto captured =
        run_and_capture(shell_running("head -c 300000 /dev/zero"), {.deadline = after(10s)});
    CHECK(captured.succeeded());
    CHECK(captured.output.size() == 300'000);
}

TEST_CASE("a short program is cut off at its deadline, or if it floods") {
    CHECK(run_and_capture(shell_running("sleep 30"), {.deadline = after(20ms)}).was_cut_off());
    CHECK(run_and_capture(shell_running("head -c 9000000 /dev/zero"), {.deadline = never})
              .was_cut_off());
}

TEST_CASE("a helper that holds a short program's output is ended, and not waited for") {
    const auto captured =
        run_and_capture(shell_running("sleep 30 & echo $!"), {.deadline = after(10s)});
    CHECK(captured.succeeded());
    CHECK(ends_soon(captured.output));
}

TEST_CASE("a child gets its first and its empty arguments as they are") {
    const Command command{"/bin/sh", {"named", "-c", R"(echo "$0|$1|$2")", "x", "", "y"}, "", {}};
    CHECK(run_and_capture(command, {.deadline = after(10s)}).output == "x||y\n");
    const Command unnamed{"/bin/sh", {"named", "-c", "echo $0"}, "", {}};
    CHECK(run_and_capture(unnamed, {.deadline = after(10s)}).output == "named\n");
}

TEST_CASE("a child leaves no process, whether it fails to start or is destroyed") {
    auto lost = shell_running("true");
    lost.cwd = "/no/such/folder";
    for (int round = 0; round < 20; ++round) {
        CHECK(Child(lost, {}).error() == std::errc::no_such_file_or_directory);
        CHECK(Child({"/", {"folder"}, "", {}}, {}).error() == std::errc::permission_denied);
    }
    CHECK(!Child(shell_running("exec sleep 30"), {}).has_exited());
    CHECK(children_of(io::own_pid()).empty());
}

}  // namespace
}  // namespace mcpvisor::platform
