// The files behind `mcpvisor usage`, on the real disk and by a clock of our own.

#include <doctest/doctest.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/telemetry/usage.hpp"

namespace mcpvisor::testing {
namespace {

struct UsageFolder {
    UsageFolder() { counter.keep_in(state.path()); }

    std::uint64_t calls_at(WallTime now) const {
        return telemetry::read_usage({state.path()}, now).servers["a"].calls;
    }

    io::ScratchFolder state{io::own_environment()};
    std::string folder = path::join(state.path(), "usage");
    telemetry::UsageCounter counter{"a"};
    WallTime midnight = std::chrono::sys_days(std::chrono::year(2027) / 1 / 2);
};

TEST_CASE_FIXTURE(UsageFolder, "usage: a long session's calls land on their days, and expire so") {
    counter.add_call(midnight - 1ms);
    counter.add_call(midnight);
    counter.add_call(midnight - 1h);  // the clock was set back
    CHECK(io::list_folder(folder) == Strings{"2027-01-01.v1", "2027-01-02.v1"});
    CHECK(calls_at(midnight - 1ms) == 2);
    CHECK(calls_at(midnight + 29 * 24h - 1ms) == 3);
    CHECK(calls_at(midnight + 29 * 24h) == 1);
    counter.add_call(midnight + 30 * 24h);
    CHECK(io::list_folder(folder) == Strings{"2027-02-01.v1"});
}

TEST_CASE_FIXTURE(UsageFolder, "usage: a file that can't be had is tried again a minute later") {
    REQUIRE_FALSE(io::replace_private_file(folder, "in the way"));
    counter.add_call(midnight);
    io::remove_file(folder);
    counter.add_call(midnight + 59s);
    counter.add_call(midnight + 60s);
    CHECK(calls_at(midnight) == 1);
}

}  // namespace
}  // namespace mcpvisor::testing
