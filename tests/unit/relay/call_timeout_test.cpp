// Calls that hang in a server which is otherwise sound.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct Timed : Bench {
    Timed() {
        settings.call_timeout = 10s;
        shake_hands(2);
    }
    /// Returns the id that the server knows it by.
    std::string begin_call(const std::string& id = "c", unsigned session = 1) {
        client("'id':'" + id + "','method':'tools/call','params':{'_meta':{'progressToken':0}}",
               session);
        return last_id;
    }
    void expect_timeout_in(Duration time, const std::string& id = "c", unsigned session = 1) {
        forget();
        wait(time - 1ms);
        CHECK(heard(session).empty());
        wait(1ms);
        CHECK(heard(session) == Has{"'id':'" + id + "'", "callTimeout", "'isError':true"});
    }
};

TEST_CASE_FIXTURE(Timed, "a call past callTimeout is cancelled, and gets one answer") {
    const auto id = begin_call();
    expect_timeout_in(10s);
    CHECK(sent() == Has{"notifications/cancelled", "'requestId':" + id, "ping"});
    reply();
    server("'id':" + id + ",'result':{}");
    CHECK(heard().empty());
    CHECK(strays.empty());
    CHECK(deadline == never);
    CHECK(state() == lifecycle::State::ready);
}

TEST_CASE_FIXTURE(Timed, "a call that is no tool's times out with an error") {
    client("'id':'r','method':'resources/read'");
    wait(10s);
    CHECK(heard() == Has{"'id':'r','error'", "callTimeout"});
}

TEST_CASE_FIXTURE(Timed, "progress gives its own call more time, and no other") {
    const auto id = begin_call();
    begin_call("d", 2);
    wait(9s);
    server("'method':'notifications/progress','params':{'progressToken':" + id + "}");
    expect_timeout_in(1s, "d", 2);
    expect_timeout_in(9s);
}

TEST_CASE_FIXTURE(Timed, "the wait for a start is not the call's time") {
    reload();
    begin_call();
    wait(40s);
    greet();
    expect_timeout_in(10s);
}

TEST_CASE_FIXTURE(Timed, "the wait for a client's answer is not the time of that client's calls") {
    begin_call();
    wait(5s);
    server("'id':7,'method':'elicitation/create'");
    begin_call("later");
    begin_call("d", 2);
    expect_timeout_in(10s, "d", 2);
    wait(1h + 4s);
    CHECK(heard().empty());
    client("'id':1,'result':{}");
    expect_timeout_in(10s);
}

TEST_CASE_FIXTURE(Timed, "a ping, or a question left from an earlier call, excuses none") {
    begin_call("old");
    SUBCASE("a question") {
        server("'id':7,'method':'elicitation/create'");
        reply();
        wait(1s);
        begin_call();
    }
    SUBCASE("a ping") {
        reply();
        leave(2);
        begin_call();
        server("'id':7,'method':'ping'");
    }
    expect_timeout_in(10s);
}

TEST_CASE_FIXTURE(Timed, "no call times out under a debugger, or while we don't read") {
    begin_call();
    SUBCASE("a debugger") {
        has_debugger = true;
    }
    SUBCASE("a slow client") {
        is_paused = true;
    }
    wait(1min);
    CHECK(heard().empty());
    has_debugger = is_paused = false;
    expect_timeout_in(10s);
}

TEST_CASE_FIXTURE(Timed, "what is meant to stay open never times out") {
    client("'id':'t','method':'tasks/result','params':{'taskId':'a'}");
    client("'id':'l','method':'subscriptions/listen'");
    wait(1h);
    CHECK(heard().empty());
}

}  // namespace
}  // namespace mcpvisor::testing
