// A lazy server's starts: what they store, what they wait for, and its going back to sleep.

#include "lazy_fixture.hpp"

namespace mcpvisor::testing {
namespace {

TEST_CASE_FIXTURE(Window, "a server that was only listed sleeps ten quiet seconds later") {
    open();
    reply("{'tools':[{'name':'early'}]}");
    wait(9s);
    announce(both_tools);
    wait(9s);
    announce(both_tools);  // which changes nothing
    list();
    reply(both_tools);
    CHECK(relay.why_awake() == Has{"no profile yet", "sleeps in a few seconds"});
    wait(1s);
    REQUIRE_FALSE(is_up());
    exit();
    CHECK(list() == Has{"write"});
    CHECK(launches() == 1);
    CHECK(deadline == never);
}

TEST_CASE_FIXTURE(Window, "so does one whose client never gets past its greeting") {
    client("'id':0,'method':'initialize','params':{'v':1}");
    server("'id':" + last_id + ",'error':{'code':-32022}");
    wait(9s);
    CHECK(is_up());
    wait(1s);
    CHECK_FALSE(is_up());
}

TEST_CASE_FIXTURE(Window, "a list that never comes keeps no server up") {
    client("'id':0,'method':'initialize','params':{'v':1}");
    reply("{'capabilities':{'tools':{},'prompts':{}}}");
    client("'method':'notifications/initialized'");
    server("'id':2,'result':" + both_tools);
    wait(settings.start_timeout);
    CHECK(is_up());
    wait(10s);
    REQUIRE_FALSE(is_up());
    exit();
    CHECK(list() == Has{"write"});
}

TEST_CASE_FIXTURE(Window, "what a call changes is seen after any number of idle announcements") {
    open();
    reply("{'tools':[{'name':'read'}]}");
    for (int count = 0; count < 40; ++count) {
        announce("{'tools':[{'name':'read'}]}");
    }
    call("read");
    reply();
    reply("{'tools':[{'name':'read'}]}");
    announce(both_tools);
    CHECK(relay.why_awake() == Has{"changed after a call"});
}

TEST_CASE_FIXTURE(Window, "a start waits for tools that came late the last time") {
    const std::string early = "{'tools':[{'name':'early'}]}";
    open();
    reply(early);
    wait(1s);
    announce(both_tools);
    const auto launch_beside = [&](Window& other, const std::string& variable) {
        other.store.cache = store.cache;
        other.store.launch[{policy::Input::Kind::variable, variable}] = {};
        other.now = now + 1h;
        other.open();
        other.reply(early);
    };
    Window next;
    launch_beside(next, "A");
    next.wait(1s);
    CHECK(next.relay.status().is_unlisted);
    SUBCASE("it is stopped before they come, and leaves no part of a profile") {
        next.command(lifecycle::Stop{});
        next.wait(10s);
        CHECK(store.profiles().size() == 1);
    }
    SUBCASE("they come") {
        next.announce(both_tools);
        next.wait(1s);
        CHECK_FALSE(next.relay.status().is_unlisted);
        CHECK(store.profiles().size() == 2);
    }
    SUBCASE("they don't, and the start after it doesn't wait") {
        next.wait(1s);
        now += 1h;
        Window last;
        launch_beside(last, "B");
        CHECK(store.profiles().size() == 3);
    }
}

TEST_CASE_FIXTURE(Later, "a server that was called sleeps again only if it holds nothing") {
    open();
    call("read");
    greet();
    reply(both_tools);
    wait(3s);
    reply();
    reply(both_tools);
    std::string why;
    SUBCASE("nothing") {}
    SUBCASE("a call that may write") {
        call("write");
        reply();
        why = "a tool that may keep state";
    }
    SUBCASE("a subscription") {
        client("'id':'s','method':'resources/subscribe','params':{'uri':'u'}");
        reply();
        why = "a subscription";
    }
    SUBCASE("a child") {
        tree.push_back({.pid = 2});
        why = "a process";
    }
    SUBCASE("off") {
        settings.sleep_after.reset();
        why = "sleepAfter is off";
    }
    wait(10min - 1s);
    list();
    reply(both_tools);
    REQUIRE(is_up());
    wait(why.empty() ? 1s : 1h);
    CHECK(is_up() == !why.empty());
    CHECK(relay.why_awake() == Has{why});
}

TEST_CASE_FIXTURE(Later, "a waking call waits a few seconds for its tool, and for no other") {
    open();
    list();
    call("write");
    greet();
    reply("{'tools':[{'name':'read'}]}");
    CHECK_FALSE(contains(sent(), "tools/call"));
    SUBCASE("it comes unannounced") {
        wait(1s);
        reply(both_tools);
        CHECK(sent() == Has{"tools/call"});
        CHECK(heard().empty());
    }
    SUBCASE("another call goes") {
        call("read");
        CHECK(sent() == Has{"tools/call", "read"});
    }
    SUBCASE("it never comes") {
        wait(5s);
        CHECK(sent() == Has{"tools/call"});
    }
}

TEST_CASE_FIXTURE(Window, "a waking call also waits for a tool that came too late for a profile") {
    open();
    reply("{'tools':[{'name':'read'}]}");
    call("read");
    reply();
    reply(both_tools);
    relay.step(lifecycle::Sleep{Reason::put_to_sleep}, now);
    exit();
    forget();
    call("write");
    greet();
    reply("{'tools':[{'name':'read'}]}");
    CHECK_FALSE(contains(sent(), "tools/call"));
    SUBCASE("it comes") {
        wait(1s);
        reply(both_tools);
    }
    SUBCASE("it never comes") {
        wait(5s);
    }
    CHECK(sent() == Has{"tools/call"});
}

TEST_CASE_FIXTURE(Window,
                  "a call that changes the tools, even without a word, ends their profile") {
    open();
    reply(both_tools);
    call("write");
    reply();
    bool is_kept = false;
    SUBCASE("they are the same, in another order") {
        reply("{'tools':[{'name':'write'},{'name':'read','annotations':{'readOnlyHint':true}}]}");
        is_kept = true;
    }
    SUBCASE("it ends before it has said") {
        is_kept = true;
    }
    SUBCASE("they differ") {
        reply("{'tools':[{'name':'new'}]}");
    }
    SUBCASE("it announces a change, and ends") {
        server("'method':'notifications/tools/list_changed'");
    }
    command(lifecycle::Stop{});
    exit();
    CHECK(store.profiles().size() == (is_kept ? 1 : 0));
}

TEST_CASE("a file that each start writes soon makes no start") {
    const auto cache = std::make_shared<FakeProfiles::Cache>();
    const policy::Input log{policy::Input::Kind::file, "log"};
    std::string starts;
    for (unsigned number = 0; number < 6; ++number) {
        Window window;
        window.store.cache = cache;
        window.now += number * 1h;
        window.store.launch[log] = digest_of(std::to_string(number));
        window.open();
        if (!window.is_up()) {
            window.wait(1s);
            if (window.is_up()) {
                window.greet();
            }
        }
        if (window.is_up()) {
            window.store.launch[log] = digest_of("written");
            window.reply(both_tools);
            window.wait(10s);
            window.exit();
        }
        CHECK(window.list() == Has{"write"});
        window.wait(1s);
        starts += std::to_string(window.launches());
    }
    CHECK(starts == "111100");
}

/// Each of two kinds of stateless client has left a profile with a tool of its own.
struct Stateless : Window {
    static std::string as(const std::string& name) {
        return "'_meta':{'~/protocolVersion':'2026-07-28','~/clientInfo':{'name':'" + name + "'}}}";
    }

    Stateless() {
        for (const std::string name : {"b", "a"}) {
            Window earlier;
            earlier.store.cache = store.cache;
            earlier.now = now += 12h;
            earlier.client("'id':0,'method':'server/discover','params':{" + as(name));
            earlier.greet();
            earlier.client("'id':1,'method':'tools/list','params':{" + as(name));
            earlier.server("'id':2,'result':{'tools':[{'name':'for_" + name + "'}]}");
        }
    }
};

TEST_CASE_FIXTURE(Stateless, "a start is for the stateless client that has need of it") {
    now += 13h;
    client("'id':1,'method':'tools/list','params':{" + as("a"));
    std::string name;
    SUBCASE("its profile is old") {
        name = "b";
    }
    SUBCASE("it has none") {
        name = "c";
    }
    client("'id':1,'method':'tools/list','params':{" + as(name), 2);
    wait(1s);
    CHECK(sent() == Has{"server/discover", "'name':'" + name + "'"});
}

TEST_CASE_FIXTURE(Stateless, "stateless clients with lists of their own set off no announcements") {
    client(
        "'id':0,'method':'subscriptions/"
        "listen','params':{'notifications':{'toolsListChanged':true}," +
        as("a"));
    client("'id':1,'method':'tools/list','params':{" + as("a"));
    CHECK(heard() == Has{"acknowledged", "for_a"});
    client("'id':1,'method':'tools/list','params':{" + as("b"), 2);
    CHECK(heard(2) == Has{"for_b"});
    CHECK(heard().empty());
}

TEST_CASE_FIXTURE(Window, "a file that was saved during one start is an input again at the next") {
    const policy::Input file{policy::Input::Kind::file, "tools.yaml"};
    open();
    store.launch[file] = digest_of("saved as it started");
    reply(both_tools);
    command(lifecycle::Restart{});
    exit();
    greet();
    reply(both_tools);
    command(lifecycle::Sleep{});
    exit();
    store.launch[file] = digest_of("edited");
    list();
    wait(1s);
    CHECK(launches() == 3);
}

TEST_CASE_FIXTURE(Later, "a sleeper with nothing to check has no deadline") {
    open();
    CHECK(list() == Has{"write"});
    CHECK(deadline == never);
}

TEST_CASE_FIXTURE(Window, "a launch waits while another process lists the server") {
    store.cache->is_being_listed = true;
    relay.begin(now);
    client("'id':0,'method':'initialize','params':{'v':1}");
    wait(1s);
    REQUIRE(launches() == 0);
    SUBCASE("but not for long") {
        wait(3s);
        CHECK(launches() == 1);
    }
    SUBCASE("and takes its profile") {
        store.cache->files = Later().store.cache->files;
        wait(1s);
        CHECK(heard() == Has{"'id':0,'result'"});
        CHECK(launches() == 0);
    }
}

}  // namespace
}  // namespace mcpvisor::testing
