#include <doctest/doctest.h>

#include <array>

#include "mcpvisor/lifecycle/machine.hpp"

namespace mcpvisor::lifecycle {
namespace {

using enum Effect;
using enum News::What;

struct Life {
    config::Settings settings;
    Machine machine{settings};
    Facts facts{Instant{1h}};

    Effects step(const Input& input) { return machine.step(input, facts); }
    Effects hear(News::What what, int code = 0) {
        return step(News{what, machine.generation(), {code}});
    }
    Effects wait(Duration duration) {
        facts.now += duration;
        return step(Tick{});
    }
    Duration patience() const { return machine.deadline() - facts.now; }

    void bring_up() {
        step(Start{});
        hear(addressed);
        hear(answered);
        REQUIRE(machine.state() == State::ready);
    }
    /// Returns the wait for the next launch, and sits it out.
    Duration crash() {
        hear(exited, 1);
        if (hear(tree_gone) == Effects{launch}) {
            return 0s;
        }
        const Duration delay = patience();
        REQUIRE(machine.state() == State::backoff);
        REQUIRE(wait(delay) == Effects{launch});
        return delay;
    }
};

TEST_CASE_FIXTURE(Life, "ready means answered, and the start's time runs from the first message") {
    CHECK(step(Start{}) == Effects{launch});
    CHECK(wait(1h).empty());
    CHECK(machine.state() == State::starting);
    hear(addressed);
    CHECK(wait(119s).empty());
    CHECK(wait(1s) == Effects{write_off, close_input});
    CHECK(machine.ending().reason == Reason::start_timeout);
    CHECK(machine.failures() == 1);
}

TEST_CASE_FIXTURE(Life, "a stop climbs from draining to SIGKILL, and a survivor blocks a launch") {
    bring_up();
    facts.busy = true;
    CHECK(step(Restart{}).empty());
    CHECK(patience() == 10s);
    CHECK(wait(10s) == Effects{close_input});
    CHECK(patience() == 2s);
    CHECK(wait(2s) == Effects{terminate});
    CHECK(patience() == 3s);
    CHECK(wait(3s) == Effects{kill});
    CHECK(wait(patience()) == Effects{write_off});
    CHECK(machine.state() == State::failed);
    CHECK(step(Start{}).empty());
    CHECK(hear(tree_gone) == Effects{launch});
}

TEST_CASE_FIXTURE(Life, "each wait of a stop ends as soon as it can") {
    bring_up();
    facts.busy = true;
    step(Stop{});
    SUBCASE("when the work is done and the server has left") {
        facts.busy = false;
        CHECK(step(Tick{}) == Effects{close_input});
        CHECK(hear(exited) == Effects{terminate, write_off});
        CHECK_FALSE(machine.ending().is_failure);
    }
    SUBCASE("on a signal") {
        CHECK(step(Stop{.urgent = true}) == Effects{close_input, terminate});
    }
}

TEST_CASE("a stop works in every state, and then only a start or restart wakes it") {
    // The first so many steps of a life that passes through them all.
    const std::array<void (*)(Life&), 10> steps{
        [](Life& life) { life.step(Start{}); },
        [](Life& life) { life.hear(answered); },
        [](Life& life) { life.facts.busy = true, life.step(Restart{}); },
        [](Life& life) { life.wait(10s); },
        [](Life& life) { life.wait(2s); },
        [](Life& life) { life.wait(3s); },
        [](Life& life) { life.wait(5s); },
        [](Life& life) { life.hear(tree_gone); },
        [](Life& life) { life.hear(exited, 1); },
        [](Life& life) { life.hear(tree_gone); },
    };
    for (std::size_t count = 0; count <= steps.size(); ++count) {
        CAPTURE(count);
        Life life;
        for (std::size_t at = 0; at < count; ++at) {
            steps.at(at)(life);
        }
        const Generation last = life.machine.generation();
        life.step(Stop{});
        life.hear(tree_gone);
        life.step(Demand{});
        life.wait(1h);
        CHECK(life.machine.state() == State::stopped);
        CHECK(life.machine.generation() == last);
        CHECK(life.machine.deadline() == never);
        CHECK(life.step(count % 2 == 0 ? Input{Start{}} : Input{Restart{}}) == Effects{launch});
    }
}

TEST_CASE_FIXTURE(Life, "a start during a stop waits for the tree, and old news is ignored") {
    bring_up();
    const Generation old = machine.generation();
    step(Stop{});
    CHECK(step(Start{}).empty());
    CHECK(hear(tree_gone) == Effects{write_off, launch});
    CHECK(step(News{tree_gone, old}).empty());
    CHECK(step(Start{}).empty());
    CHECK(machine.is_booting());
}

TEST_CASE_FIXTURE(Life, "a reload is brief with a server that is known to ignore EOF") {
    bring_up();
    step(Restart{});
    CHECK(wait(2s) == Effects{terminate});
    hear(tree_gone);
    hear(answered);
    SUBCASE("reload") {
        step(Restart{});
        CHECK(patience() == 100ms);
    }
    SUBCASE("a stop still gets its full time") {
        step(Stop{});
        CHECK(patience() == 2s);
    }
}

TEST_CASE_FIXTURE(Life, "delays grow though each start answers, and only uptime forgives") {
    bring_up();
    for (const Duration delay : {0s, 1s, 2s, 4s, 8s, 16s, 30s, 30s}) {
        CHECK(crash() == delay);
        hear(answered);
    }
    wait(60s);
    CHECK(crash() == 0s);
    CHECK(crash() == 1s);
}

TEST_CASE_FIXTURE(Life, "a client that signals the whole tree has time to leave") {
    bring_up();
    hear(output_closed);
    step(News{exited, machine.generation(), {.code = 143, .was_tree_signalled = true}});
    CHECK(hear(tree_gone).empty());
    CHECK(wait(1s) == Effects{launch});
}

TEST_CASE_FIXTURE(Life, "once failed, a request retries at most once per backoffMax") {
    settings.max_failures = 2;
    step(Start{});
    CHECK(crash() == 1s);
    hear(spawn_failed);
    hear(tree_gone);
    CHECK(machine.state() == State::failed);
    wait(29s);
    CHECK(step(Demand{}).empty());
    CHECK(wait(1s).empty());
    CHECK(step(Demand{}) == Effects{launch});
    hear(refused);
    hear(tree_gone);
    CHECK(step(Demand{}).empty());
    CHECK(step(Start{}) == Effects{launch});
    CHECK(machine.failures() == 0);
}

TEST_CASE_FIXTURE(Life, "a failed wake is tried again only for a request, and after its delay") {
    SUBCASE("lazy") {
        settings.lazy = true;
    }
    SUBCASE("after an idle stop") {
        bring_up();
        step(Sleep{});
        hear(tree_gone);
    }
    CHECK(step(Demand{}) == Effects{launch});
    hear(refused);
    hear(tree_gone);
    CHECK(machine.state() == State::failed);
    CHECK(machine.deadline() == never);
    CHECK(machine.next_launch_on_demand(facts.now) == facts.now + 1s);
    CHECK(step(Demand{}).empty());
    CHECK(wait(1h).empty());
    CHECK(step(Demand{}) == Effects{launch});
}

TEST_CASE_FIXTURE(Life, "exit 0 while idle is no failure, and the next request starts it") {
    bring_up();
    SUBCASE("idle") {
        hear(output_closed);
        hear(exited);
        CHECK(hear(tree_gone).empty());
        CHECK(machine.ending().reason == Reason::exited);
        CHECK(machine.state() == State::stopped);
        CHECK(step(Demand{}) == Effects{launch});
    }
    SUBCASE("busy") {
        facts.busy = true;
        hear(exited);
        CHECK(machine.ending().is_failure);
    }
}

TEST_CASE_FIXTURE(Life, "after a launcher has left its child to serve, only stdout counts") {
    step(Start{});
    CHECK(hear(exited).empty());
    hear(answered);
    CHECK(machine.state() == State::ready);
    CHECK(hear(output_closed) == Effects{close_input, terminate, write_off});
    CHECK(machine.ending().is_failure);
    CHECK_FALSE(machine.ending().exit);
}

TEST_CASE_FIXTURE(Life, "nothing is launched until its files are fit to run") {
    facts.launchable = false;
    CHECK(step(Start{}).empty());
    facts.launchable = true;
    CHECK(step(Tick{}) == Effects{launch});
}

}  // namespace
}  // namespace mcpvisor::lifecycle
