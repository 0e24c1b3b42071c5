#include "mcpvisor/policy/streak.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::policy {
namespace {

struct Looping {
    config::Settings settings;
    Streak streak{settings};
    Instant now{1h};
    Instant launched = now;
    Strings warnings;

    /// Returns how long the restart was put off.
    Duration restart_for(bool was_active, bool is_called = false) {
        streak.note_change({"a.js", now}, {was_active, now - launched}, now);
        const Duration delay = is_called ? 0s : streak.restart_due() - now;
        launched = now + delay;
        for (const auto& culprit : streak.note_launch(true, launched)) {
            warnings.push_back(culprit);
        }
        return delay;
    }
};

TEST_CASE_FIXTURE(Looping, "a server that writes as it starts is slowed, and its file named once") {
    int restarts = 0;
    for (const Duration delay : {0ms, 400ms, 1000ms, 2000ms, 4000ms, 8000ms, 16'000ms, 30'000ms}) {
        now = launched + 300ms * (restarts % 2);
        CHECK(restart_for(true) == delay);
        CHECK(warnings == (++restarts < 5 ? Strings{} : Strings{"a.js"}));
    }
    now = launched + 61s;
    CHECK(restart_for(true) == 0s);
}

TEST_CASE_FIXTURE(Looping, "so is one that writes on a timer") {
    Duration delay{};
    for (int restarts = 0; restarts < 8; ++restarts) {
        now = launched + 3s;
        delay = restart_for(false);
    }
    CHECK(delay == 30s);
    CHECK(warnings == Strings{"a.js"});
}

TEST_CASE_FIXTURE(Looping, "a person who saves every few seconds is no loop") {
    bool is_called = false;
    bool starts_slowly = false;
    SUBCASE("like clockwork") {}
    SUBCASE("and calls each time") {
        is_called = true;
    }
    SUBCASE("more often than the server can start") {
        starts_slowly = true;
    }
    for (int saves = 0; saves < 30; ++saves) {
        now += 3s;
        CHECK(restart_for(starts_slowly && saves > 0, is_called) <= 400ms);
    }
    CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(Looping, "changes are described with the entry first") {
    for (const auto* path : {"a.js", "b.js", "main.js"}) {
        streak.note_change({path, now, path[0] == 'm'}, {}, now);
    }
    CHECK(streak.describe_pending() == "main.js, a.js and 1 more");
}

}  // namespace
}  // namespace mcpvisor::policy
