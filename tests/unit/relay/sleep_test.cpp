// What a sleeper may answer from, and what wakes it.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct Sleeping : UnwatchedBench {
    static inline const std::string good = "'result':{'tools':[{'name':'t'}]}";
    static inline const std::string failure = "'error':{'code':-32603,'message':'down'}";

    Sleeping() {
        settings.lazy = true;
        settings.idle_stop = 10s;
    }
    /// Up to our own request for its only list.
    void open(const std::string& capability = "tools") {
        client("'id':0,'method':'initialize','params':{'v':1}");
        reply("{'capabilities':{'" + capability + "':{}}}");
        client("'method':'notifications/initialized'");
        forget();
    }
    void answer(const std::string& outcome) { server("'id':" + last_id + "," + outcome); }
    void list(const std::string& what = "tools") {
        client("'id':'l','method':'" + what + "/list'");
    }
    void fall_asleep() {
        wait(10s);
        REQUIRE(relay.machine().doom() == Reason::idle);
        exit();
        forget();
    }
    std::string stored() const { return join(store.profiles(), "\n"); }
};

TEST_CASE_FIXTURE(Sleeping, "a server with no tools to show is not stored, and stays up") {
    open();
    SUBCASE("an error") {
        answer(failure);
    }
    SUBCASE("an empty list") {
        reply("{'tools':[ ]}");
    }
    SUBCASE("empty pages") {
        reply("{'tools':[],'nextCursor':'2'}");
        reply("{'tools':[]}");
    }
    SUBCASE("any error for a later page") {
        reply("{'tools':[{'name':'t'}],'nextCursor':'2'}");
        answer("'error':{'code':-32601}");
    }
    wait(1h);
    CHECK(state() == lifecycle::State::ready);
    CHECK(deadline == never);
    CHECK(store.profiles().empty());
}

TEST_CASE_FIXTURE(Sleeping, "a server whose tools come late is stored then, and sleeps") {
    open();
    answer(failure);
    SUBCASE("it announces them") {
        server("'method':'notifications/tools/list_changed'");
    }
    SUBCASE("a client finds them") {
        list();
        answer(good);
    }
    answer(good);
    CHECK(stored() == Has{R"("name":"t")"});
    fall_asleep();
    list();
    CHECK(heard() == "'id':'l'," + good);
}

TEST_CASE_FIXTURE(Sleeping, "a failure from before a call is not replayed after an idle stop") {
    open();
    answer(failure);
    client("'id':'c','method':'tools/call'");
    reply();
    list();
    answer(good);
    fall_asleep();
    list();
    CHECK(heard().empty());
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Sleeping, "a server whose client was last shown no tools stays up") {
    open();
    answer(good);
    list();
    reply("{'tools':[]}");
    wait(1h);
    CHECK(state() == lifecycle::State::ready);
}

TEST_CASE_FIXTURE(Sleeping, "a server with no tools that is called all the same may sleep") {
    open();
    const auto listing = last_id;
    client("'id':'r','method':'resources/read'");
    reply();
    server("'id':" + listing + ",'result':{'tools':[]}");
    fall_asleep();
    list();
    CHECK(heard().empty());
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Sleeping, "a list that fails only for us, after a call, keeps no server up") {
    open();
    answer(good);
    client("'id':'c','method':'tools/call'");
    reply();
    REQUIRE(sent() == Has{"tools/call", "tools/list"});
    answer(failure);
    fall_asleep();
    list();
    CHECK(heard() == "'id':'l'," + good);
}

TEST_CASE_FIXTURE(Sleeping, "another list that failed is asked for again") {
    open("prompts");
    answer(failure);
    CHECK(store.profiles().size() == 1);
    CHECK(!contains(stored(), "down"));
    fall_asleep();
    list("prompts");
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Sleeping, "a refusal of the method, and another list that is empty, are kept") {
    open("prompts");
    reply("{'prompts':[]}");
    list();
    answer("'error':{'code':-32601,'message':'none here'}");
    CHECK(stored() == Has{"none here"});
    fall_asleep();
    list();
    list("prompts");
    CHECK(heard() == Has{"none here", "'prompts':[]"});
    CHECK(launches() == 1);
}

TEST_CASE_FIXTURE(Sleeping, "after a failed wake, a request waits out the delay and tries again") {
    open();
    answer(good);
    fall_asleep();
    client("'id':'c','method':'tools/call'");
    exit(1);
    CHECK(heard() == Has{"'id':'c'", "exited with status 1"});
    SUBCASE("with none, nothing is started") {
        wait(1h);
        CHECK(launches() == 2);
    }
    client("'id':'d','method':'tools/call'");
    wait(1s);
    CHECK(launches() == 3);
    CHECK(heard().empty());
}

}  // namespace
}  // namespace mcpvisor::testing
