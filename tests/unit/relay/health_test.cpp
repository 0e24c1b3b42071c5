// Servers that are alive, but hung or bloated.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct Watched : Bench {
    void begin_call() {
        client("'id':'c','method':'tools/call'");
        forget();
    }
};

TEST_CASE_FIXTURE(Watched, "silence is probed once, then shown, and by default only shown") {
    shake_hands();
    begin_call();
    SUBCASE("after a long one") {
        wait(29s);
        CHECK(sent().empty());
        wait(1s);
    }
    SUBCASE("after a cancellation") {
        client("'method':'notifications/cancelled','params':{'requestId':'c'}");
    }
    CHECK(sent() == Has{"ping"});
    wait(4999ms);
    CHECK(!relay.status().is_unresponsive);
    wait(1h);
    CHECK(relay.status().is_unresponsive);
    CHECK(sent().empty());
    CHECK(deadline == never);
    reply();
    CHECK(!relay.status().is_unresponsive);
    CHECK(launches() == 1);
}

TEST_CASE_FIXTURE(Watched, "an answered call leaves no deadline") {
    shake_hands();
    begin_call();
    reply();
    CHECK(deadline == never);
}

TEST_CASE_FIXTURE(Watched, "hangTimeout spares a slow call, and replaces a silent server") {
    settings.hang_timeout = 10s;
    shake_hands();
    reply();
    wait(1h);
    begin_call();
    for (int turn = 0; turn < 5; ++turn) {
        wait(9s);
        CHECK(sent() == Has{"ping"});
        reply();
    }
    CHECK(state() == lifecycle::State::ready);
    wait(10s);
    exit();
    CHECK(heard() == Has{"'id':'c'", "hangTimeout"});
    CHECK(relay.status().ending.reason == Reason::hung);
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Watched, "hangTimeout replaces no server that ignores probes") {
    settings.hang_timeout = 10s;
    shake_hands();
    begin_call();
    reply();
    begin_call();
    wait(1h);
    CHECK(state() == lifecycle::State::ready);
    CHECK(reports == Has{"answers requests but not probes"});
}

TEST_CASE_FIXTURE(Watched, "a server is only pinged until its client has finished the handshake") {
    settings.health_interval = 10s;
    client("'id':0,'method':'initialize','params':{'v':1}");
    greet();
    forget();
    wait(15s);
    const auto probes = sent();
    CHECK(probes == Has{"ping"});
    CHECK(!(probes == Has{"tools/list"}));
}

TEST_CASE_FIXTURE(Watched, "a list that hangs the server is tried once more, not for ever") {
    settings.hang_timeout = 10s;
    shake_hands();
    reply();
    client("'id':'l','method':'tools/list'");
    wait(10s);
    exit();
    greet();
    wait(10s);
    exit();
    CHECK(heard() == Has{"'id':'l'", "hangTimeout"});
}

TEST_CASE_FIXTURE(Watched, "maxMemory replaces a server between calls") {
    settings.max_memory = 100 * mib;
    shake_hands();
    begin_call();
    size = 200 * mib;
    wait(1min);
    CHECK(state() == lifecycle::State::ready);
    server("'id':2,'result':{}");
    CHECK(relay.machine().doom() == Reason::bloated);
}

TEST_CASE_FIXTURE(Watched, "a process that starts above maxMemory may grow to twice that size") {
    settings.max_memory = 100 * mib;
    SUBCASE("at once") {
        size = 200 * mib;
    }
    shake_hands();
    size = 200 * mib;
    SUBCASE("as it goes on loading") {
        wait(1min);
    }
    SUBCASE("just before its first call") {}
    begin_call();
    reply();
    size = 400 * mib;
    wait(1h);
    CHECK(state() == lifecycle::State::ready);
    CHECK(reports == Has{"before any call"});
    size += 1;
    wait(10s);
    CHECK(relay.machine().doom() == Reason::bloated);
}

TEST_CASE_FIXTURE(Watched, "a process that leaks uncalled is replaced, but not in a loop") {
    settings.max_memory = 100 * mib;
    const auto leak = [&] {
        wait(5s);
        size = 200 * mib;
        wait(10s);
        CHECK(relay.machine().doom() == Reason::bloated);
        size = 0;
        exit();
    };
    shake_hands();
    leak();
    greet();
    leak();
    CHECK(launches() == 2);
    CHECK(deadline == never);
    begin_call();
    CHECK(launches() == 3);
}

TEST_CASE_FIXTURE(Watched, "above maxMemory, new calls wait so that those in flight leave a gap") {
    settings.max_memory = 100 * mib;
    shake_hands();
    begin_call();
    size = 200 * mib;
    wait(3s);
    CHECK(reports == Has{"maxMemory", "once its work allows"});
    client("'id':'d','method':'tools/call'");
    CHECK(sent().empty());
    SUBCASE("and go to the next process") {
        reply();
        CHECK(relay.machine().doom() == Reason::bloated);
        size = 0;
        exit();
        greet();
    }
    SUBCASE("but not for long, and not twice for one slow call") {
        wait(10s);
        CHECK(sent() == Has{"tools/call"});
        reply();
        client("'id':'e','method':'tools/call'");
    }
    CHECK(sent() == Has{"tools/call"});
    CHECK(!contains(heard(), "isError"));
}

TEST_CASE_FIXTURE(Watched, "hangTimeout runs on though the call is given up") {
    settings.hang_timeout = 10s;
    shake_hands(2);
    reply();
    SUBCASE("by callTimeout") {
        settings.call_timeout = 2s;
    }
    begin_call();
    wait(2s);
    SUBCASE("by its client") {
        client("'method':'notifications/cancelled','params':{'requestId':'c'}");
    }
    SUBCASE("with its session") {
        leave(1);
    }
    SUBCASE("but not once the probe is answered") {
        client("'method':'notifications/cancelled','params':{'requestId':'c'}");
        reply();
        CHECK(deadline == never);
        return;
    }
    wait(7999ms);
    CHECK(state() == lifecycle::State::ready);
    wait(1ms);
    CHECK(relay.machine().doom() == Reason::hung);
}

}  // namespace
}  // namespace mcpvisor::testing
