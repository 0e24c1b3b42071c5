// When a request goes, waits or fails.
#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

using lifecycle::State;

const std::string call = "'id':'c','method':'tools/call'";
const std::string list = "'id':'l','method':'tools/list'";

TEST_CASE_FIXTURE(Bench, "a child is sent nothing before a client speaks, and then only new ids") {
    settings.health_interval = 1s;
    command(lifecycle::Start{});
    wait(1h);
    CHECK(sent().empty());
    settings.health_interval.reset();
    shake_hands();
    client("'id':'a', 'method':'tools/call','params':{'x':1.50,'y':'\\ud800'}");
    CHECK(sent() == "'id':2, 'method':'tools/call','params':{'x':1.50,'y':'\\ud800'}");
    server("'result':{ 'x':NaN},'id':2.0");
    reply();
    CHECK(heard() == "'result':{ 'x':NaN},'id':'a'");
}

TEST_CASE_FIXTURE(Bench, "a slow start is launched once, and all wait for it in order") {
    client("'id':0,'method':'initialize'");
    client("'method':'notifications/initialized'");
    client(list);
    client(call);
    wait(40s);
    CHECK(sent() == "'id':1,'method':'initialize'");
    greet();
    CHECK(sent() ==
          "'method':'notifications/initialized' | 'id':2,'method':'tools/list' | "
          "'id':3,'method':'tools/call'");
    CHECK(launches() == 1);
}

TEST_CASE_FIXTURE(Bench, "a server that never answers gets a deadline, and its stderr is shown") {
    client("'id':0,'method':'initialize'");
    client(call);
    wait(50s);
    CHECK(heard() == Has{"'id':'c'", "holdTimeout", "Traceback: ***", "'isError':true"});
    wait(70s);
    CHECK(heard() == Has{"'id':0", "-32603", "startTimeout", "Traceback: ***"});
}

TEST_CASE_FIXTURE(Bench, "a crash fails a call with its cause, and retries a list once") {
    shake_hands();
    client(call);
    client(list);
    forget();
    exit(3);
    CHECK(heard() == Has{"'id':'c'", "exited with status 3", "Traceback: ***", "'isError':true"});
    greet();
    const auto again = sent();
    CHECK(again == Has{"tools/list"});
    CHECK_FALSE(contains(again, "tools/call"));
    exit(3);
    CHECK(heard() == Has{"'id':'l'", "-32603"});
}

TEST_CASE_FIXTURE(Bench, "a call lost in a crash while draining gets the crash's stderr") {
    shake_hands();
    client(call);
    command(lifecycle::Restart{});
    exit(3);
    CHECK(heard() == Has{"exited with status 3", "Traceback"});
}

TEST_CASE_FIXTURE(Bench, "a request waits for a launch that is due soon, and for no other") {
    client("'id':0,'method':'initialize'");
    SUBCASE("soon") {
        exit(1);
        CHECK(heard() == Has{"exited with status 1 before it answered"});
        client(list);
        wait(1s);
        CHECK(sent() == Has{"tools/list"});
    }
    SUBCASE("late") {
        settings.backoff = 11s;
        exit(1);
        client(list);
        CHECK(heard() == Has{"'id':0", "'id':'l'", "exited with status 1"});
        edit();
    }
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Bench, "after a stop, requests are refused and pings answered") {
    shake_hands();
    command(lifecycle::Stop{});
    exit();
    edit();
    client(call);
    client("'id':9,'method':'ping'");
    CHECK(heard() == Has{"mcpvisor start demo", "'id':9,'result':{}"});
    CHECK(launches() == 1);
}

TEST_CASE_FIXTURE(Bench, "a call waits for the verdict on earlier writes") {
    shake_hands();
    files.seen.advance();
    client(call);
    CHECK(sent().empty());
    SUBCASE("no change") {
        files.judged = files.seen;
        settle();
    }
    SUBCASE("a change, and a later one that doesn't hold it longer") {
        reload();
        edit();
        greet();
    }
    CHECK(sent() == Has{"tools/call"});
}

TEST_CASE_FIXTURE(Bench, "a change during the first start doesn't hold the handshake longer") {
    client("'id':0,'method':'initialize'");
    edit("data.json");
    wait(5s);
    CHECK(state() == State::starting);
    greet();
    CHECK(heard() == Has{"'id':0,'result'"});
    CHECK(state() == State::stopping);
}

TEST_CASE_FIXTURE(Bench, "a start that fails is tried again for a request if an edit may fix it") {
    client("'id':0,'method':'initialize'");
    files.seen.advance();
    exit(1);
    edit();
    greet();
    CHECK(heard() == Has{"'id':0,'result'"});
}

TEST_CASE_FIXTURE(Bench, "a reload that only inference asks for cuts no call short") {
    shake_hands();
    client(call);
    edit("views.js", true);
    client("'id':2,'method':'tools/call'");
    wait(settings.hold_timeout);
    CHECK(state() == State::ready);
    CHECK(heard() == Has{"'id':2", "views.js changed, and the reload waits for a call in flight"});
}

TEST_CASE_FIXTURE(Bench, "a reload lets a call finish, until another is waiting") {
    shake_hands();
    client(call);
    edit();
    wait(1h);
    CHECK(state() == State::ready);
    client("'id':2,'method':'tools/call'");
    wait(10s);
    exit();
    CHECK(heard() == Has{"'id':'c'", "reload", "drainTimeout"});
    greet();
    reply();
    CHECK(heard() == Has{"'id':2,'result':{}"});
}

TEST_CASE_FIXTURE(Bench, "the old process serves while a build is under way, for 10 s") {
    shake_hands();
    files.judged = files.seen.advance();
    files.obstacle = {watch::Obstacle::Kind::build_under_way, "main.js is missing", now};
    client(call);
    CHECK(sent() == Has{"tools/call"});
    SUBCASE("under way") {
        wait(10s);
    }
    SUBCASE("failed") {
        files.obstacle.kind = watch::Obstacle::Kind::build_failed;
    }
    client("'id':2,'method':'tools/call'");
    CHECK(heard() == Has{"'id':2", "main.js is missing"});
    client(list);
    CHECK(sent() == Has{"tools/list"});
}

TEST_CASE_FIXTURE(Bench, "only a list that follows our announcement goes to outdated code") {
    shake_hands();
    reload();
    client("'id':'p','method':'prompts/list'");
    edit("data.json");
    SUBCASE("within a second") {
        greet();
        wait(300ms);
        client(list);
        CHECK(sent() == Has{"tools/list"});
    }
    SUBCASE("before it") {
        client(list);
        wait(1ms);
        greet();
        CHECK_FALSE(contains(sent(), "tools/list"));
    }
    SUBCASE("a call skips the streak's wait") {
        greet();
        CHECK(state() == State::ready);
        client(call);
        CHECK(state() == State::stopping);
    }
}

TEST_CASE_FIXTURE(Bench, "an announcement that nobody heard excuses no outdated list") {
    discover();
    reload();
    greet();
    wait(300ms);
    edit();
    client("'id':1,'method':'tools/list','params':{" + modern);
    CHECK_FALSE(contains(sent(), "tools/list"));
}

TEST_CASE_FIXTURE(Bench, "a cancelled request gets no answer, whether held or sent") {
    shake_hands();
    client("'id':7,'method':'tools/call'");
    client("'method':'notifications/cancelled','params':{'requestId':'7'}");
    client("'method':'notifications/cancelled','params':{'requestId':7.0}");
    CHECK(sent() ==
          "'id':2,'method':'tools/call' | "
          "'method':'notifications/cancelled','params':{'requestId':2} | 'id':3,'method':'ping'");
    reply();
    exit(1);
    client(call);
    client("'method':'notifications/cancelled','params':{'requestId':'c'}");
    greet();
    CHECK(heard().empty());
    CHECK_FALSE(contains(sent(), "tools/call"));
}

TEST_CASE_FIXTURE(Bench, "after EOF a client's requests get drainTimeout, then an error") {
    shake_hands();
    client(call);
    relay.sessions().finish(SessionId{1}, now);
    settle();
    server("'id':0,'method':'roots/list'");
    CHECK(sent() == Has{"'id':0,'error'"});
    wait(9s);
    CHECK(dismissals.empty());
    wait(1s);
    leave(1, dismissals.at(1));
    CHECK(heard() == Has{"'id':'c'", "drainTimeout"});
}

TEST_CASE_FIXTURE(Bench, "what can't be taken is answered or logged, in both directions") {
    shake_hands();
    client_line("junk");
    CHECK(heard() == Has{"'error':{'code':-32700"});
    client_line(expand(call), 1, true);
    CHECK(heard() == Has{"'id':'c'", "-32600", "maxMessage"});
    client_line("[" + expand(call) + "," + expand(list) + "]");
    CHECK(sent() == "'id':2,'method':'tools/call' | 'id':3,'method':'tools/list'");

    server_line("{banner}");
    server_line(R"({"id":2,"result":"a log line"})");
    CHECK(strays.size() == 2);
    server_line(expand("'id':2,'result':{}"), true);
    CHECK(heard() == Has{"'id':'c'", "maxMessage"});
    server("'id':0,'method':'roots/list'");
    client_line(expand("'id':1,'result':{}"), 1, true);
    CHECK(sent() == Has{"'id':0,'error'", "maxMessage"});
}

TEST_CASE_FIXTURE(Bench, "a client with too much waiting is no longer read") {
    client("'id':0,'method':'initialize'");
    client(call);
    CHECK_FALSE(relay.sessions().is_crowded_by(SessionId{1}));
    client_line(R"({"jsonrpc":"2.0","method":"a","x":")" + std::string(8 << 20, 'x') + "\"}");
    CHECK(relay.sessions().is_crowded_by(SessionId{1}));
    wait(50s);
    CHECK_FALSE(relay.sessions().is_crowded_by(SessionId{1}));
}

TEST_CASE_FIXTURE(Bench, "idleStop counts from the last work, and the next request wakes it") {
    settings.idle_stop = 30s;
    shake_hands();
    reply("{'tools':[{}]}");
    client(call);
    wait(1min);
    reply();  // to the probe that such a silence brings
    server("'id':3,'result':{}");
    wait(29s);
    client("'id':9,'method':'ping'");
    reply();
    CHECK(state() == State::ready);
    wait(1s);
    REQUIRE(state() == State::stopping);
    exit();
    client("'id':9,'method':'ping'");
    CHECK(state() == State::stopped);
    CHECK(deadline == never);
    client(call);
    greet();
    reply("{'tools':[{}]}");
    CHECK(sent() == Has{"initialize", "tools/list", "tools/call"});
}

TEST_CASE_FIXTURE(Bench, "healthInterval restarts an idle server after three misses in a row") {
    settings.health_interval = 5s;
    SUBCASE("legacy") {
        shake_hands();
        reply();  // to the probe that follows the handshake
        wait(5s);
        CHECK(sent() == "'id':3,'method':'ping'");
    }
    SUBCASE("era still open") {
        client("'id':0,'method':'server/discover'");
        server("'id':1,'error':{}");
        forget();
        wait(5s);
        CHECK(sent() == "'id':2,'method':'server/discover'");
    }
    SUBCASE("modern") {
        discover();
        greet();
        wait(5s);
        CHECK(sent() == "'id':3,'method':'server/discover','params':{" + modern);
    }
    wait(10s);
    reply();
    wait(19s);
    CHECK(state() == State::ready);
    wait(1s);
    CHECK(relay.machine().doom() == Reason::unhealthy);
    CHECK(heard().empty());
}

TEST_CASE_FIXTURE(Bench, "healthInterval leaves a busy server alone") {
    settings.health_interval = 5s;
    shake_hands();
    client(call);
    wait(29s);
    CHECK(sent() == "'id':3,'method':'tools/call'");
    wait(1h);
    CHECK(state() == State::ready);
}

TEST_CASE_FIXTURE(Bench, "a reload is reported with its cause and its time") {
    shake_hands();
    edit();
    wait(40ms);
    exit();
    server_pid = 4242;
    wait(100ms);
    greet();
    CHECK(reports == Has{"main.js changed, ready again in 140 ms, pid 4242"});
}

}  // namespace
}  // namespace mcpvisor::testing
