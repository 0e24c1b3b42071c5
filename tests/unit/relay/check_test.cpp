// The check of a profile that has answered.

#include "lazy_fixture.hpp"

namespace mcpvisor::testing {
namespace {

/// That profile is two days old, and has answered.
struct Doubting : Later {
    Doubting() {
        now += 48h;
        open();
        REQUIRE(list() == Has{"write"});
        REQUIRE(launches() == 0);
    }
};

struct Checking : Doubting {
    Checking() {
        wait(1s);
        REQUIRE(relay.status().is_checking);
    }
};

TEST_CASE_FIXTURE(Checking, "a check is seen through if the one before it was cut short") {
    CHECK_FALSE(relay.status().is_unlisted);
    command(lifecycle::Stop{Reason::signal});
    exit();
    Window next;
    next.store.cache = store.cache;
    next.now = now;
    next.open();
    CHECK(next.list() == Has{"write"});
    next.wait(1s);
    CHECK(next.relay.status().is_unlisted);
}

TEST_CASE_FIXTURE(Checking, "a check ends as soon as it bears the profile out, and says nothing") {
    greet();
    server("'method':'notifications/tools/list_changed'");
    reply(both_tools);
    CHECK(state() == lifecycle::State::stopping);
    CHECK(store.cache->turns == 1);
    exit();
    CHECK(store.cache->turns == 0);
    CHECK(heard().empty());
    CHECK(list() == Has{"write"});
    CHECK(deadline == never);
}

TEST_CASE_FIXTURE(Checking, "a check announces what differs, and ends after ten quiet seconds") {
    greet();
    reply("{'tools':[{'name':'new'}]}");
    CHECK(heard() == Has{"tools/list_changed"});
    wait(9s);
    CHECK(is_up());
    wait(1s);
    exit();
    CHECK(list() == Has{"new"});
}

TEST_CASE_FIXTURE(Checking, "a check that fails or hangs costs only a line in status") {
    SUBCASE("it exits") {}
    SUBCASE("it never answers") {
        wait(1min);
        CHECK(store.cache->turns == 0);
        CHECK(list() == Has{"write"});
        wait(1min);
    }
    SUBCASE("it never lists") {
        greet();
        CHECK(list() == Has{"write"});
        wait(2min);
    }
    SUBCASE("it asks the user to log in") {
        greet();
        server("'id':'q','method':'elicitation/create','params':{}");
        wait(2min);
        CHECK(contains(relay.status().check_failure, "question"));
    }
    SUBCASE("its list fails") {
        greet();
        for (int tries = 0; tries < 30 && is_up(); ++tries) {
            server("'id':" + last_id + ",'error':{'code':-32603}");
            wait(250ms);
        }
    }
    exit(1);
    CHECK(heard().empty());
    CHECK(relay.status().is_asleep);
    CHECK_FALSE(relay.status().check_failure.empty());
    CHECK(list() == Has{"write"});
    CHECK(deadline == never);
    CHECK(store.profiles().size() == 1);
}

TEST_CASE_FIXTURE(Checking, "a check's question is put only if its process stays") {
    greet();
    server("'id':'q','method':'elicitation/create','params':{}");
    CHECK(heard().empty());
    SUBCASE("it lists all the same") {
        reply(both_tools);
        CHECK_FALSE(is_up());
        exit();
        CHECK(heard().empty());
        CHECK(relay.status().check_failure.empty());
    }
    SUBCASE("a call takes it over") {
        call("write");
        reply(both_tools);
        CHECK(heard() == Has{"elicitation/create"});
    }
}

TEST_CASE_FIXTURE(Checking, "a call takes over a check's process, and its failure is then told") {
    call("write");
    CHECK(store.cache->turns == 0);
    SUBCASE("it starts") {
        greet();
        reply(both_tools);
        CHECK(sent() == Has{"tools/call"});
        CHECK(is_up());
    }
    SUBCASE("it fails") {
        exit(1);
        CHECK(heard() == Has{"'id':'c'", "exited with status 1"});
    }
    CHECK(launches() == 1);
}

TEST_CASE_FIXTURE(Checking, "a window with an equal launch waits its turn, and shares the result") {
    Window other;
    other.store.cache = store.cache;
    other.now = now;
    other.open();
    other.list();
    other.wait(2s);
    wait(2s);
    CHECK(other.relay.status().awaits_check);
    std::string news;
    SUBCASE("the same") {
        greet();
        reply(both_tools);
    }
    SUBCASE("another list") {
        greet();
        reply("{'tools':[{'name':'new'}]}");
        news = "'method':'notifications/tools/list_changed'";
        command(lifecycle::Sleep{});
    }
    SUBCASE("a failure") {}
    exit(1);
    other.wait(1s);
    CHECK(other.heard() == news);
    CHECK(other.launches() == 0);
    CHECK(other.deadline == never);
}

}  // namespace
}  // namespace mcpvisor::testing
