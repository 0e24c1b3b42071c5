// A server that is being written: `dev`, and debuggers.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

using lifecycle::State;

struct Dev : Bench {
    Dev() {
        settings.dev = true;
        relay.reconfigure(true, now);
    }

    /// Up to the server's being sent it, with those tools listed on the way.
    void begin_call(const std::string& tools, const std::string& params = "{'name':'a'}") {
        wait(2s);
        client("'id':'c','method':'tools/call','params':" + params);
        reply("{'tools':[" + tools + "]}");
    }
    void list(const std::string& tools) {
        client("'id':'l','method':'tools/list'");
        reply("{'tools':[" + tools + "]}");
    }
};

TEST_CASE_FIXTURE(Dev, "changes are named once, in a result that has no structure") {
    shake_hands();
    list("{'name':'a'},{'name':'gone'}");
    CHECK(heard() == Has{"'gone'", "mcpvisor_tools", "mcpvisor_call"});
    begin_call("{'name':'a','title':'A'},{'name':'b'}");
    reply("{'content':[],'structuredContent':{}}");
    CHECK(heard() == "'id':'c','result':{'content':[],'structuredContent':{}}");
    for (const bool is_first : {true, false}) {
        client("'id':'c','method':'tools/call','params':{'name':'a'}");
        reply("{'content':[{'text':'own'}]}");
        CHECK(contains(heard(), "Added: b. Changed: a. Removed: gone.") == is_first);
    }
}

TEST_CASE_FIXTURE(Dev, "mcpvisor_call reaches any tool, and gives structure as text") {
    shake_hands();
    begin_call("", "{'name':'mcpvisor_call','arguments':{'name':'b','arguments':{'n':1}}}");
    CHECK(sent() == Has{"tools/list", "'params':{'name':'b','arguments':{'n':1}}"});
    reply("{'content':[],'structuredContent':{'n':2}}");
    CHECK(heard() == R"('id':'c','result':{'content':[{'type':'text','text':'{\'n\':2}'}]})");
    client("'id':'c','method':'tools/call','params':{'name':'mcpvisor_call','arguments':{}}");
    CHECK(heard() == Has{"give a tool", "'isError':true"});
    CHECK(sent().empty());
}

TEST_CASE_FIXTURE(Dev, "mcpvisor_call calls nothing until a list has said whom a tool is for") {
    const std::string call =
        "'id':'c','method':'tools/call','params':{'name':'mcpvisor_call','arguments':{'name':'b'}}";
    shake_hands();
    client(call);
    wait(3s);
    CHECK(heard() == Has{"yet to answer tools/list"});
    server("'id':" + last_id + ",'error':{'code':-32603,'message':'Oh'}");
    client(call);
    CHECK(heard() == Has{"Oh", "'isError':true"});
    wait(1s);
    client(call);
    reply("{'tools':[{'name':'b','_meta':{'ui':{'visibility':['app']}}}]}");
    CHECK(heard() == Has{"not for a model"});
    CHECK(!contains(sent(), "tools/call"));

    list("{'name':'b','_meta':{'ui':{}}}");
    wait(1s);
    client(call);
    reply("{'tools':[{'name':'b','_meta':{'ui':{}}}]}");
    CHECK(sent() == Has{"'params':{'name':'b'"});
}

TEST_CASE_FIXTURE(Dev, "a list that never comes holds a call only for a while") {
    shake_hands();
    client("'id':'c','method':'tools/call','params':{'name':'a'}");
    CHECK(!contains(sent(), "tools/call"));
    wait(3s);
    CHECK(sent() == Has{"tools/call"});
}

TEST_CASE_FIXTURE(Dev,
                  "a list that is late is still given, and one that is lost is asked for again") {
    const std::string ask = "'id':'c','method':'tools/call','params':{'name':'mcpvisor_tools'}";
    shake_hands();
    client(ask);
    wait(4s);
    CHECK(heard() == Has{"try again"});
    SUBCASE("late") {
        reply("{'tools':[{'name':'a'}]}");
        client(ask);
    }
    SUBCASE("lost") {
        wait(20s);
        client(ask);
        reply("{'tools':[{'name':'a'}]}");
    }
    CHECK(heard() == Has{R"(\'name\':\'a\')"});
}

TEST_CASE_FIXTURE(Dev, "a server that answers with errors is as broken as one that exits") {
    const auto fail = [&] {
        server("'id':" + last_id + ",'error':{'code':-32603,'message':'Oh'}");
    };
    client("'id':0,'method':'initialize'");
    fail();
    client("'id':'l','method':'tools/list'");
    fail();
    CHECK(heard() == Has{"'id':0,'result'", "'id':'l','result'", "mcpvisor_call"});
    client("'id':'c','method':'tools/call','params':{'name':'mcpvisor_tools'}");
    fail();
    CHECK(heard() == Has{"Oh", "'isError':true"});
}

TEST_CASE_FIXTURE(Dev, "the server's own tool of our name wins") {
    shake_hands();
    begin_call("{'name':'mcpvisor_tools'}", "{'name':'mcpvisor_tools'}");
    CHECK(sent() == Has{"'params':{'name':'mcpvisor_tools'}"});
    CHECK(reports == Has{"mcpvisor_tools of its own"});
}

TEST_CASE_FIXTURE(Dev, "a server with no tools still has ours") {
    client("'id':0,'method':'initialize'");
    reply("{'capabilities':{}}");
    CHECK(heard() == Has{"'tools':{'listChanged':true}"});
    client("'id':'l','method':'tools/list'");
    server("'id':" + last_id + ",'error':{'code':-32601}");
    CHECK(heard() == Has{"'result'", "mcpvisor_call"});
}

struct Debugged : Bench {
    Debugged() { has_debugger = true; }
};

TEST_CASE_FIXTURE(Debugged, "no timeout ends a process under a debugger, until that has gone") {
    SUBCASE("start") {
        client("'id':0,'method':'initialize'");
    }
    SUBCASE("hang, health and idleness") {
        settings.hang_timeout = settings.health_interval = settings.idle_stop = 10s;
        shake_hands();
        server("'id':2,'result':{}");
        server("'id':3,'result':{}");
        wait(1h);
        client("'id':'c','method':'tools/call'");
    }
    SUBCASE("a reload's drain") {
        shake_hands();
        client("'id':'c','method':'tools/call'");
        edit();
        client("'id':'d','method':'tools/call'");
        wait(1min);
        CHECK(heard() == Has{"'id':'d'", "under a debugger"});
    }
    wait(1h);
    CHECK((relay.machine().is_serving() || relay.machine().is_draining()));
    has_debugger = false;
    wait(3min);
    CHECK(!relay.machine().is_serving());
    CHECK(!relay.machine().is_draining());
}

TEST_CASE_FIXTURE(Debugged, "a restart or a stop still ends it, even during a reload") {
    shake_hands();
    client("'id':'c','method':'tools/call'");
    edit();
    client("'id':'d','method':'tools/call'");
    wait(25s);
    SUBCASE("restart") {
        command(lifecycle::Restart{});
    }
    SUBCASE("stop") {
        command(lifecycle::Stop{});
    }
    wait(10s);
    CHECK(state() == State::stopping);
    CHECK(!relay.machine().is_draining());
}

}  // namespace
}  // namespace mcpvisor::testing
