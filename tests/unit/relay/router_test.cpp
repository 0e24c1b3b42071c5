// What is carried across a restart, in each era.
#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

using lifecycle::State;

const std::string tools_changed = "'method':'notifications/tools/list_changed'";

TEST_CASE_FIXTURE(Bench, "legacy: what the server accepted is replayed in order, unseen") {
    shake_hands();
    for (const auto* accepted : {"'logging/setLevel','params':{'level':'info'}",
                                 "'resources/subscribe','params':{'uri':'a'}",
                                 "'resources/subscribe','params':{'uri':'b'}",
                                 "'resources/unsubscribe','params':{'uri':'a'}"}) {
        client(std::string("'id':1,'method':") + accepted);
        reply();
    }
    for (const auto* refused : {"'logging/setLevel','params':{'level':'loud'}",
                                "'resources/subscribe','params':{'uri':'c'}"}) {
        client(std::string("'id':1,'method':") + refused);
        server("'id':" + last_id + ",'error':{}");
    }
    forget();
    exit(1);
    client("'id':2,'method':'tools/call'");
    CHECK(sent() == "'id':8,'method':'initialize','params':{'v':1}");
    greet();
    CHECK(sent() ==
          "'method':'notifications/initialized' | "
          "'id':9,'method':'logging/setLevel','params':{'level':'info'} | "
          "'id':10,'method':'resources/subscribe','params':{'uri':'b'} | "
          "'id':11,'method':'tools/call'");
    server("'id':9,'result':{}");
    server("'id':10,'error':{}");
    CHECK(heard().empty());

    reply();
    reload();
    greet();
    CHECK(heard() == Has{"'method':'notifications/resources/updated','params':{'uri':'b'}"});
}

TEST_CASE_FIXTURE(Bench, "legacy: a new handshake that differs, or is refused, is reported") {
    shake_hands();
    reload();
    client("'id':2,'method':'prompts/list'");
    SUBCASE("differs") {
        reply("{'protocolVersion':'2024-11-05','capabilities':{'prompts':{}}}");
        CHECK(reports == Has{"2024-11-05 and prompts", "reconnect"});
    }
    SUBCASE("refused") {
        server("'id':" + last_id + ",'error':{'message':'no thanks'}");
        CHECK(heard() == Has{"'id':2", "refused the handshake: no thanks"});
    }
}

TEST_CASE_FIXTURE(Bench, "legacy: a dead server's questions are cancelled, and ids never reused") {
    shake_hands();
    server("'id':0,'method':'roots/list'");
    exit(1);
    greet();
    server("'id':0,'method':'roots/list'");
    CHECK(heard() == Has{"'id':1,'method':'roots/list'", "cancelled','params':{'requestId':1",
                         "'id':2,'method':'roots/list'"});
    forget();
    client("'id':1,'result':'late'");
    client("'id':2,'result':'new'");
    CHECK(sent() == "'id':0,'result':'new'");
    server("'id':'x','method':'roots/list'");
    server("'method':'notifications/cancelled','params':{'requestId':'x'}");
    CHECK(heard() == Has{"'id':3", "{'requestId':3}"});
}

TEST_CASE_FIXTURE(Bench, "legacy: a client's response passes while draining, but not after EOF") {
    shake_hands();
    client("'id':1,'method':'tools/call'");
    server("'id':0,'method':'elicitation/create'");
    server("'id':1,'method':'elicitation/create'");
    command(lifecycle::Restart{});
    forget();
    client("'id':1,'result':{}");
    CHECK(sent() == "'id':0,'result':{}");
    wait(10s);
    client("'id':2,'result':{}");
    CHECK(sent().empty());
}

TEST_CASE_FIXTURE(Bench, "legacy: a running task counts as work, and can be polled meanwhile") {
    shake_hands();
    client("'id':1,'method':'tools/call','params':{'task':{},'_meta':{'progressToken':'p'}}");
    reply("{'task':{'taskId':'t','status':'working'}}");
    server("'method':'notifications/progress','params':{'progressToken':2}");
    CHECK(heard() == Has{"{'progressToken':'p'}"});
    command(lifecycle::Restart{});
    client("'id':2,'method':'tasks/get','params':{'taskId':'t'}");
    CHECK(relay.machine().is_draining());
    reply("{'taskId':'t','status':'completed'}");
    CHECK_FALSE(relay.machine().is_draining());
}

TEST_CASE_FIXTURE(Bench, "a result that merely has a taskId is no task") {
    shake_hands();
    for (const auto* result : {"{'taskId':'JIRA-1'}", "{'taskId':7,'status':'open'}"}) {
        client("'id':1,'method':'tools/call'");
        reply(result);
    }
    edit();
    CHECK(state() == State::stopping);
}

TEST_CASE("listChanged is advertised and ttlMs zeroed for a watched server only") {
    for (const bool is_watched : {true, false}) {
        const std::string tools = is_watched ? "{'listChanged':true}" : "{}";
        const std::string ttl = is_watched ? "0" : "9";
        Bench legacy(is_watched);
        legacy.client("'id':0,'method':'initialize'");
        legacy.greet();
        CHECK(legacy.heard() == "'id':0,'result':{'capabilities':{'tools':" + tools + "}}");

        Bench modern(is_watched);
        modern.client("'id':0,'method':'server/discover','params':{" + Bench::modern);
        modern.reply("{'capabilities':{'tools':{}},'ttlMs':9}");
        CHECK(modern.heard() == Has{"'tools':" + tools, "'ttlMs':" + ttl});
        for (const std::string method : {"tools/list", "prompts/list", "resources/list",
                                         "resources/templates/list", "resources/read"}) {
            modern.client(
                ("'id':1,'method':'" + method).append("','params':{").append(Bench::modern));
            modern.reply("{'ttlMs':9}");
            CHECK(modern.heard() == "'id':1,'result':{'ttlMs':" + ttl + "}");
        }
    }
}

TEST_CASE_FIXTURE(Bench,
                  "legacy: a list that the client has seen is announced only if it differs") {
    shake_hands();
    client("'id':1,'method':'tools/list'");
    reply("{'tools':[1]}");
    forget();
    SUBCASE("after a reload") {
        reload();
    }
    SUBCASE("after a crash, whose successor may have read an edit not yet seen") {
        exit(1);
    }
    greet();
    CHECK(sent() == Has{"tools/list"});
    reply("{'tools':[1]}");
    CHECK(heard().empty());

    command(lifecycle::Restart{});
    exit();
    greet();
    reply("{'tools':[1,2]}");
    CHECK(heard() == tools_changed);
}

TEST_CASE_FIXTURE(Bench, "legacy: a list that can't be compared is announced") {
    shake_hands();
    client("'id':1,'method':'tools/list'");
    reply("{'tools':[1]}");
    reload();
    greet();
    forget();
    SUBCASE("it has pages") {
        reply("{'tools':[1],'nextCursor':'2'}");
    }
    SUBCASE("the process dies") {
        exit(1);
    }
    SUBCASE("it is too long") {
        server_line(expand("'id':" + last_id + ",'result':{}"), true);
    }
    CHECK(heard() == tools_changed);
}

TEST_CASE_FIXTURE(Bench, "legacy: a fresh process's burst of announcements is coalesced") {
    shake_hands();
    reload();
    greet();
    server(tools_changed);
    server(tools_changed);
    CHECK(heard() == tools_changed);
    wait(1s);
    server(tools_changed);
    CHECK(heard() == tools_changed);
}

TEST_CASE_FIXTURE(UnwatchedBench, "an unwatched server may differ after a stop or a new config") {
    settings.idle_stop = 1min;
    client("'id':0,'method':'initialize'");
    reply("{'capabilities':{'tools':{'listChanged':true},'prompts':{}}}");
    client("'method':'notifications/initialized'");
    std::string expected = tools_changed;
    SUBCASE("stop") {
        command(lifecycle::Stop{});
    }
    SUBCASE("new config while asleep") {
        wait(1min);
        relay.reconfigure(false, now);
    }
    SUBCASE("but not after mere sleep") {
        wait(1min);
        expected.clear();
    }
    exit();
    forget();
    command(lifecycle::Start{});
    reply("{'capabilities':{'tools':{'listChanged':true},'prompts':{}}}");
    CHECK(heard() == expected);
}

TEST_CASE_FIXTURE(Bench, "a client whose probe fails or meets silence may still shake hands") {
    client("'id':'probe','method':'server/discover','params':{" + modern);
    SUBCASE("fails") {
        server("'id':1,'error':{'code':-32601}");
    }
    SUBCASE("silence") {}
    shake_hands();
    exit(1);
    CHECK(sent() == "'id':3,'method':'initialize','params':{'v':1}");
}

TEST_CASE_FIXTURE(Bench, "modern: each process is greeted in private, and MRTR passes through") {
    const auto retry = ",'method':'tools/call','params':{'requestState':'s'," + modern;
    client("'id':0" + retry);
    CHECK(sent() == "'id':1,'method':'server/discover','params':{" + modern);
    greet();
    CHECK(sent() == "'id':2" + retry);
    reply("{'resultType':'input_required','requestState':'t'}");
    CHECK(heard() == "'id':0,'result':{'resultType':'input_required','requestState':'t'}");
    wait(routing::Continuations::longest_wait);
    reload();
    CHECK(sent() == "'id':3,'method':'server/discover','params':{" + modern);
    greet();
    CHECK(heard().empty());
}

struct Listening : Bench {
    const std::string listen =
        ",'method':'subscriptions/listen','params':{'notifications':{'toolsListChanged':true,"
        "'resourceSubscriptions':['a']}," +
        modern;
    const std::string tag = "'_meta':{'~/subscriptionId':'L'}";

    Listening() {
        discover();
        client("'id':'L'" + listen);
    }
    void acknowledge() {
        server(
            "'method':'notifications/subscriptions/acknowledged','params':{'notifications':{"
            "'resourceSubscriptions':['a']},'_meta':{'~/subscriptionId':2}}");
    }
};

TEST_CASE_FIXTURE(Listening, "modern: a listen outlives a reload, and hears of it") {
    acknowledge();
    CHECK(heard() == Has{"acknowledged", "{'toolsListChanged':true,", tag});
    SUBCASE("goodbye as a result") {
        edit();
        server("'id':2,'result':{}");
    }
    SUBCASE("goodbye as a cancellation") {
        edit();
        server("'method':'notifications/cancelled','params':{'requestId':2}");
    }
    SUBCASE("goodbye before we know that it is going") {
        server("'id':2,'result':{}");
        edit();
    }
    wait(1s);
    exit();
    greet();
    CHECK(sent() == Has{"server/discover", "'id':2" + listen});
    acknowledge();
    wait(1min);
    CHECK(heard() == tools_changed + ",'params':{" + tag +
                         "} | 'method':'notifications/resources/updated','params':{" + tag +
                         ",'uri':'a'}");
}

TEST_CASE_FIXTURE(Listening, "modern: the goodbye of a process that stays is passed on") {
    acknowledge();
    client("'id':'M'" + listen);
    server(
        "'method':'notifications/subscriptions/acknowledged','params':{'_meta':{"
        "'~/subscriptionId':3},'notifications':{'toolsListChanged':true}}");
    forget();
    server("'id':2,'result':{'_meta':{'~/subscriptionId':2}}");
    wait(499ms);
    server("'id':3,'result':{}");
    wait(1ms);
    CHECK(heard() == "'id':'L','result':{" + tag + "}");
    wait(499ms);
    CHECK(heard() == "'id':'M','result':{}");
}

TEST_CASE_FIXTURE(Listening, "modern: we keep a listen ourselves for a server that has none") {
    std::string code = "-32601";
    SUBCASE("from the first") {}
    SUBCASE("with any error, if it never promised a change") {
        code = "-32603";
    }
    SUBCASE("since a rebuild") {
        acknowledge();
        exit(1);
        greet();
    }
    server("'id':2,'error':{'code':" + code + "}");
    wait(1min);
    const auto so_far = heard();
    CHECK(so_far == Has{"acknowledged", "'toolsListChanged':true"});
    CHECK_FALSE(contains(so_far, "error"));
    reload();
    greet();
    CHECK(heard() == Has{tools_changed, tag});
}

TEST_CASE_FIXTURE(Bench, "a reload announces a list of which clients hold different versions") {
    shake_hands(2);
    client("'id':1,'method':'tools/list'", 1);
    reply("{'tools':[1]}");
    client("'id':1,'method':'tools/list'", 2);
    reply("{'tools':[2]}");
    forget();
    reload();
    greet();
    reply("{'tools':[2]}");
    CHECK(heard(1) == "'method':'notifications/tools/list_changed'");
}

}  // namespace
}  // namespace mcpvisor::testing
