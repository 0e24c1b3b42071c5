#include "mcpvisor/base/own_clock.hpp"

#include <doctest/doctest.h>

namespace mcpvisor {
namespace {

constexpr Instant boot = Instant{} + 1h;

TEST_CASE("our clock follows the system's through a long wait that ends on time") {
    OwnClock clock(boot);
    CHECK(clock.read(boot + 1h, never, false) == boot + 1h);
    CHECK(clock.read(boot + 2h + 100ms, boot + 2h, false) == boot + 2h + 100ms);
}

TEST_CASE("our clock stands still through a stop or a freeze") {
    OwnClock clock(boot);
    CHECK(clock.read(boot + 1s, boot + 1s, true) == boot);
    CHECK(clock.read(boot + 2s, boot + 5s, true) == boot);
    CHECK(clock.read(boot + 3s, boot + 5s, false) == boot + 1s);
    CHECK(clock.read(boot + 1h, boot + 5s, false) == boot + 1s);
    CHECK(clock.read(boot + 1h + 4s, boot + 5s, false) == boot + 5s);
}

TEST_CASE("a deadline passes though every turn of the loop is slow") {
    for (const Duration turn : {600ms, 2000ms, 30000ms}) {
        OwnClock clock(boot);
        const Instant due = boot + 50ms;
        CHECK(clock.read(boot + turn, due, false) < due);
        CHECK(clock.read(boot + turn + 1ms, due, false) < due);
        CHECK(clock.read(boot + 2 * turn, due, false) >= due);
    }
}

}  // namespace
}  // namespace mcpvisor
