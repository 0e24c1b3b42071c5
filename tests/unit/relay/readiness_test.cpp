// Servers that are slow to be ready, or careless with the protocol.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

const std::string tool_call = "'id':1,'method':'tools/call','params':{'name':'t'}";
const std::string modern_call = "'id':1,'method':'tools/call','params':{" + Bench::modern;
const std::string probe = "'id':'p','method':'server/discover','params':{" + Bench::modern;

TEST_CASE_FIXTURE(Bench, "a probe that a handshake overtakes is refused, and stalls no reload") {
    client(probe);
    client("'id':0,'method':'initialize','params':{}");
    CHECK(heard() == Has{"'id':'p'", "-32601"});
    greet();
    reload();
    CHECK(launches() == 2);
}

TEST_CASE_FIXTURE(Bench, "silence counts against a probe only once the server has read it") {
    client(probe);
    SUBCASE("and then not while its client alone waits, and could fall back") {
        is_reading = true;
        wait(1min);
        client(modern_call);
    }
    SUBCASE("with a request behind it") {
        client(modern_call);
        wait(40s);
    }
    CHECK(heard().empty());
    is_reading = true;
    wait(3s);
    CHECK(heard() == Has{"'id':'p'", "-32601"});
    CHECK(relay.status().lacks_discovery);
}

TEST_CASE_FIXTURE(Bench, "a server that ignores discovery is served, and not waited for again") {
    is_reading = true;
    client(modern_call);
    wait(3s);
    CHECK(sent() == Has{"server/discover", "tools/list"});
    reply("{'tools':[]}");
    CHECK(sent() == Has{"tools/call"});
    reply();
    reload();
    CHECK(sent() == Has{"tools/list"});
    reply("{'tools':[]}");
    CHECK(state() == lifecycle::State::ready);
}

struct AskingForRoots : Bench {
    AskingForRoots() {
        shake_hands();
        server("'id':0,'method':'roots/list'");
        client("'id':1,'result':{'roots':[]}");
        reload();
        greet();
        forget();
        client(tool_call);
    }
};

TEST_CASE_FIXTURE(AskingForRoots, "a call waits until the new process has the roots too") {
    server("'id':0,'method':'roots/list'");
    wait(1500ms);
    CHECK(sent().empty());
    client("'id':2,'result':{'roots':[]}");
    wait(25ms);
    CHECK(sent() == Has{"'roots'", "tools/call"});
}

TEST_CASE_FIXTURE(AskingForRoots, "a server that no longer asks for roots is waited for once") {
    wait(1s);
    CHECK(sent() == Has{"tools/call"});
    reply();
    wait(1s);
    reload();
    greet();
    client(tool_call);
    CHECK(sent() == Has{"tools/call"});
}

struct BetweenLegs : Bench {
    BetweenLegs() {
        settings.idle_stop = 1s;
        discover();
        client(modern_call);
        reply("{'resultType':'input_required','requestState':'s'}");
        edit();
        forget();
    }
    const std::string second_leg =
        "'id':2,'method':'tools/call','params':{'requestState':'s'," + modern;
};

TEST_CASE_FIXTURE(BetweenLegs, "neither a reload nor idleStop comes between the legs of a call") {
    wait(4min);
    client(second_leg);
    CHECK(sent() == Has{"requestState"});
    reply();
    CHECK(state() == lifecycle::State::stopping);
}

TEST_CASE_FIXTURE(BetweenLegs, "the second leg goes to a process that is draining for it") {
    client(modern_call);
    CHECK(relay.status().is_draining);
    client(second_leg);
    CHECK(sent() == Has{"requestState"});
}

TEST_CASE_FIXTURE(BetweenLegs, "the wait for a second leg has an end") {
    SUBCASE("in time") {
        wait(5min);
    }
    SUBCASE("with the client") {
        leave(1);
    }
    CHECK(state() == lifecycle::State::stopping);
}

TEST_CASE_FIXTURE(Bench, "notifications/tasks ends a task") {
    discover();
    client(modern_call);
    reply("{'resultType':'task','taskId':'a','status':'working'}");
    edit();
    CHECK(state() == lifecycle::State::ready);
    server("'method':'notifications/tasks','params':{'taskId':'a','status':'completed'}");
    CHECK(state() == lifecycle::State::stopping);
}

TEST_CASE_FIXTURE(Bench, "a call that asked for a task fails as an error, not as a tool's result") {
    shake_hands();
    client("'id':1,'method':'tools/call','params':{'task':{}}");
    exit(3);
    CHECK(heard() == Has{"'id':1,'error'", "status 3"});
}

TEST_CASE_FIXTURE(Bench, "notifications wait behind the answer to the handshake") {
    client(probe);
    server("'method':'notifications/message','params':{'data':'up'}");
    server("'id':1,'error':{'code':-32601}");
    client("'id':'a','method':'ping'");
    reply();
    client("'id':0,'method':'initialize','params':{}");
    greet();
    CHECK(heard() == Has{"-32601", "'id':0,'result'", "'up'"});
}

struct Calling : Bench {
    Calling() {
        shake_hands();
        client(tool_call);
    }
};

TEST_CASE_FIXTURE(Calling, "an answer without jsonrpc is fixed") {
    server_line(R"({"id":)" + last_id + R"(,"result":{}})");
    CHECK(heard() == "'id':1,'result':{}");
    CHECK(reports == Has{"without \"jsonrpc\""});
}

TEST_CASE_FIXTURE(Calling, "a doubtful answer is used only if no proper one follows") {
    SUBCASE("an error with no id") {
        server("'id':null,'error':{'code':1,'message':'doubtful'}");
    }
    SUBCASE("after text and a space") {
        server_line("Fetching... " + expand("'id':" + last_id + ",'result':'doubtful'"));
    }
    CHECK(heard().empty());
    wait(3s);
    CHECK(heard() == Has{"'id':1", "doubtful"});

    client(tool_call);
    server("'id':null,'error':{'code':1,'message':'doubtful'}");
    reply();
    wait(3s);
    CHECK(heard() == "'id':1,'result':{}");

    // Now it is known to answer notifications.
    client(tool_call);
    server("'id':null,'error':{'code':1}");
    wait(1min);
    CHECK(heard().empty());
}

TEST_CASE_FIXTURE(Calling, "an id that is answered over and over is named in the log") {
    server("'id':1,'result':{}");
    CHECK(strays.empty());
    server("'id':1,'result':{}");
    CHECK(reports == Has{"again and again"});
}

TEST_CASE_FIXTURE(Calling, "what may answer something else is only logged") {
    SUBCASE("a wrong id") {
        server("'id':987,'result':{}");
        CHECK(reports == Has{"an id that no request has"});
    }
    SUBCASE("an answer to a notification") {
        server("'id':null,'error':{'code':-32601}");
    }
    SUBCASE("one of two calls") {
        client("'id':2,'method':'tools/call'");
        server("'id':null,'error':{'code':1}");
        CHECK(reports == Has{"no id"});
    }
    wait(1min);
    CHECK(heard().empty());
    CHECK(strays.size() == 1);
}

TEST_CASE_FIXTURE(Bench, "a server that ignores probes is restarted for none") {
    settings.health_interval = 1s;
    shake_hands();
    wait(1s);
    CHECK(sent() == Has{"tools/list"});
    reply();
    wait(1h);
    CHECK(state() == lifecycle::State::ready);
    CHECK(sent().empty());
    CHECK(reports == Has{"answers requests but not probes"});
}

}  // namespace
}  // namespace mcpvisor::testing
