// A new process's first call waits only for what that process needs.

#include "lazy_fixture.hpp"

namespace mcpvisor::testing {
namespace {

/// The clock stands still unless a test moves it, so a call that is sent has not waited.
struct Caller : Window {
    bool is_call_sent() { return contains(sent(), "tools/call"); }

    /// Each that it has been sent since the last look. Returns all that was sent.
    std::string answer_lists() {
        const auto all = sent();
        for (const auto line : split(all, "|")) {
            if (contains(line, "/list'")) {
                const auto request = trim(line);
                server(std::string(request.substr(0, request.find(','))) +
                       ",'result':" + both_tools);
            }
        }
        return all;
    }
    void ask_for_roots() {
        heard();
        server("'id':'r','method':'roots/list'");
        const auto question = heard();
        question_id = question.substr(0, question.find(','));
    }
    void give_roots() { client(question_id + ",'result':{'roots':[]}"); }
    void exchange_roots() {
        ask_for_roots();
        give_roots();
    }
    /// Up to the answer to its greeting, with a call held.
    void wake_after(const Caller& earlier) {
        store.cache = earlier.store.cache;
        now = earlier.now;
        open();
        REQUIRE(launches() == 0);
        call("read");
        greet();
    }
    /// The same, for a server that is not lazy.
    void restart() {
        command(lifecycle::Restart{});
        exit();
        call("read");
        forget();
        greet();
    }

    std::string question_id;
};

struct Listed : Caller {
    Listed() {
        open();
        reply(both_tools);
    }
    void ask_at_start() {
        exchange_roots();
        reply(both_tools);
    }

    Caller next;
};

TEST_CASE_FIXTURE(Listed, "no wake waits for roots that a server asks for only in a call") {
    SUBCASE("soon after its start") {}
    SUBCASE("long after") {
        wait(5s);
    }
    call("read");
    exchange_roots();
    reply();
    next.wake_after(*this);
    next.reply(both_tools);
    CHECK(next.is_call_sent());

    next.exchange_roots();
    next.reply();
    Caller last;
    last.wake_after(next);
    last.reply(both_tools);
    CHECK(last.is_call_sent());
}

TEST_CASE_FIXTURE(Listed, "nor for a question that comes later than the wait would last") {
    wait(2s);
    ask_at_start();
    next.wake_after(*this);
    next.reply(both_tools);
    CHECK(next.is_call_sent());
}

TEST_CASE_FIXTURE(Listed, "a wake waits for roots that a server asks for as it starts") {
    wait(350ms);
    ask_at_start();
    next.wake_after(*this);
    next.reply(both_tools);
    next.wait(350ms);
    CHECK_FALSE(next.is_call_sent());
    SUBCASE("until it has them") {
        next.exchange_roots();
        CHECK_FALSE(next.is_call_sent());
        next.wait(25ms);
    }
    SUBCASE("or is refused them") {
        next.relay.sessions().finish(SessionId{1}, next.now);
        next.ask_for_roots();
    }
    SUBCASE("or takes its question back") {
        next.ask_for_roots();
        next.server("'method':'notifications/cancelled','params':{'requestId':'r'}");
    }
    CHECK(next.is_call_sent());
}

TEST_CASE_FIXTURE(Listed, "a wait in vain is not repeated by another window") {
    ask_at_start();
    next.wake_after(*this);
    next.reply(both_tools);
    next.wait(1s);
    REQUIRE(contains(next.answer_lists(), "tools/call"));

    Caller last;
    last.wake_after(next);
    SUBCASE("it doesn't ask") {
        last.reply(both_tools);
    }
    SUBCASE("it asks after all, ahead of the call") {
        last.ask_for_roots();
        last.reply(both_tools);
        last.give_roots();
        CHECK_FALSE(last.is_call_sent());
        last.wait(25ms);
    }
    CHECK(last.is_call_sent());
}

struct Awake : Caller {
    Awake() {
        settings.lazy = false;
        relay.reconfigure(false, now);
        open();
    }
};

TEST_CASE_FIXTURE(Awake, "no restart waits for roots that a server asks for only in a call") {
    SUBCASE("once it has been listed") {
        list();
        reply(both_tools);
    }
    SUBCASE("long after its start") {
        wait(5s);
    }
    call("read");
    for (int count = 0; count < 3; ++count) {
        const auto id = last_id;
        exchange_roots();
        server("'id':" + id + ",'result':{}");
        restart();
        CHECK(is_call_sent());
    }
}

TEST_CASE_FIXTURE(Awake, "a question that a call may have overtaken is waited for the next time") {
    call("read");
    exchange_roots();
    reply();
    restart();
    CHECK_FALSE(is_call_sent());
    exchange_roots();
    wait(25ms);
    CHECK(is_call_sent());
}

TEST_CASE_FIXTURE(Later, "a tool that is a little late, and unannounced, is found a little later") {
    open();
    call("write");
    greet();
    reply("{'tools':[{'name':'read'}]}");
    forget();
    wait(10ms);
    CHECK(sent() == Has{"tools/list"});
    reply(both_tools);
    CHECK(sent() == Has{"tools/call"});
}

TEST_CASE_FIXTURE(Caller, "no wake waits for a discovery that its profile's process passed over") {
    const std::string listing = "'id':1,'method':'tools/list','params':{" + modern;
    Caller first;
    first.store.cache = store.cache;
    first.is_reading = true;
    first.client(listing);
    first.wait(3s);
    first.reply(both_tools);
    first.answer_lists();

    now = first.now;
    client(listing);
    REQUIRE(launches() == 0);
    client("'id':2,'method':'tools/call','params':{'name':'read'," + modern);
    REQUIRE(sent() == Has{"server/discover", "tools/list"});
    reply(both_tools);
    answer_lists();
    CHECK(is_call_sent());
}

}  // namespace
}  // namespace mcpvisor::testing
