// Several sessions on one process, and which process a session gets.
#include "mcpvisor/policy/process_pool.hpp"
#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

const std::string first_call = "'id':0,'method':'tools/call'";
const std::string subscribe = "'id':1,'method':'resources/subscribe','params':{'uri':'a'}";
const std::string unsubscribe = "'id':2,'method':'resources/unsubscribe','params':{'uri':'a'}";
const std::string update = "'method':'notifications/resources/updated','params':{'uri':'a'}";

std::string set_level(const std::string& level) {
    return "'id':1,'method':'logging/setLevel','params':{'level':'" + level + "'}";
}

std::string log_at(const std::string& level) {
    return "'method':'notifications/message','params':{'level':'" + level + "'}";
}

struct Shared : Bench {
    Shared() { shake_hands(2); }
};

TEST_CASE_FIXTURE(Bench, "a later client gets the stored handshake, and broadcasts once ready") {
    client("'id':0,'method':'initialize'", 1);
    client("'id':'x','method':'initialize'", 2);
    greet();
    CHECK(heard(2) == "'id':'x','result':{'capabilities':{'tools':{'listChanged':true}}}");
    client("'method':'notifications/initialized'", 1);
    server("'method':'notifications/tools/list_changed'");
    CHECK(heard(1) == Has{"list_changed"});
    CHECK(heard(2).empty());
    client("'method':'notifications/initialized'", 2);
    CHECK(sent() == "'id':1,'method':'initialize' | 'method':'notifications/initialized'");
}

TEST_CASE_FIXTURE(Shared, "subscriptions count towards their bound before they are answered") {
    const auto subscribe_to = [&](std::size_t number) {
        const auto text = std::to_string(number);
        client("'id':" + text + ",'method':'resources/subscribe','params':{'uri':'" + text + "'}");
    };
    for (std::size_t number = 0; number < 16'384; ++number) {
        subscribe_to(number);
    }
    CHECK(heard().empty());
    subscribe_to(20'000);
    CHECK(heard() == Has{"'id':20000", "too many subscriptions"});
    server("'id':" + last_id + ",'error':{}");
    forget();
    subscribe_to(20'001);
    CHECK(sent() == Has{"'uri':'20001'"});
}

TEST_CASE_FIXTURE(Shared, "what is undone for a client that has left awaits no answer") {
    for (const auto& [line, number] :
         {std::pair(subscribe, 1U), {set_level("debug"), 1U}, {set_level("error"), 2U}}) {
        client(line, number);
        reply();
    }
    forget();
    leave(1);
    CHECK(sent() == Has{"resources/unsubscribe", "'level':'error'"});
    CHECK(relay.router().calls.size() == 0);
}

TEST_CASE_FIXTURE(Bench, "a start goes on when its client gives up, so that a retry succeeds") {
    client("'id':0,'method':'initialize'", 1);
    leave(1);
    greet();
    client("'id':0,'method':'initialize'", 2);
    CHECK(heard(2) == Has{"'id':0,'result'"});
    CHECK(sent() == "'id':1,'method':'initialize'");
}

TEST_CASE_FIXTURE(Shared, "equal ids and progress tokens are kept apart") {
    client(first_call + ",'params':{'_meta':{'progressToken':0}}", 1);
    client(first_call + ",'params':{'_meta':{'progressToken':0}}", 2);
    CHECK(sent() == Has{"'id':2", "'progressToken':2", "'id':3", "'progressToken':3"});
    server("'method':'notifications/progress','params':{'progressToken':3}");
    client("'method':'notifications/cancelled','params':{'requestId':0}", 2);
    CHECK(sent() ==
          "'method':'notifications/cancelled','params':{'requestId':3} | 'id':4,'method':'ping'");
    server("'method':'notifications/progress','params':{'progressToken':3}");
    server("'id':3,'result':'theirs'");
    server("'id':2,'result':'mine'");
    CHECK(heard(1) == "'id':0,'result':'mine'");
    CHECK(heard(2) == "'method':'notifications/progress','params':{'progressToken':0}");
}

TEST_CASE_FIXTURE(Shared, "a question goes to the only busy session, and only it may answer") {
    client(first_call, 2);
    forget();
    server(
        "'id':'q','method':'elicitation/create','params':{'elicitationId':'e','_meta':{"
        "'progressToken':'p'}}");
    for (const unsigned number : {1U, 2U}) {
        client("'method':'notifications/progress','params':{'progressToken':'p'}", number);
        client("'id':1,'result':" + std::to_string(number), number);
    }
    CHECK(sent() ==
          "'method':'notifications/progress','params':{'progressToken':'p'} | 'id':'q','result':2");
    reply();
    server("'method':'notifications/elicitation/complete','params':{'elicitationId':'e'}");
    CHECK(heard(2) == Has{"elicitation/create", "elicitation/complete"});
    CHECK(heard(1).empty());
}

TEST_CASE_FIXTURE(Shared, "when it could be meant for either, only roots/list is asked") {
    client(first_call, 1);
    client(first_call, 2);
    server("'id':0,'method':'sampling/createMessage'");
    server("'id':1,'method':'ping'");
    CHECK(sent() == Has{"'id':0,'error'", "share: session", "'id':1,'result':{}"});
    server("'id':2,'method':'roots/list'");
    CHECK(heard(1) + heard(2) == "'id':1,'method':'roots/list'");
}

const std::string cancel = "'method':'notifications/cancelled','params':{'requestId':0}";
const std::string question = "'id':'q','method':'sampling/createMessage'";

TEST_CASE_FIXTURE(Shared, "a question that may be about a cancelled call reaches no other client") {
    client(first_call, 1);
    const auto cancelled = last_id;
    SUBCASE("cancelled") {
        client(cancel, 1);
    }
    SUBCASE("left") {
        leave(1);
    }
    client(first_call, 2);
    wait(50s);
    server("'method':'notifications/progress','params':{'progressToken':" + cancelled + "}");
    wait(50s);
    server(question);
    CHECK(heard(2).empty());
    CHECK(sent() == Has{"'id':'q','error'", "has cancelled"});
    wait(10s);
    server(question);
    CHECK(heard(2) == Has{"sampling/createMessage"});
}

TEST_CASE_FIXTURE(Shared,
                  "a cancelled call leaves no doubt once it is over, nor for its own client") {
    client(first_call, 1);
    const auto cancelled = last_id;
    client(cancel, 1);
    unsigned caller = 2;
    SUBCASE("answered") {
        server("'id':" + cancelled + ",'result':{}");
    }
    SUBCASE("restarted") {
        reload();
        greet();
    }
    SUBCASE("its own") {
        caller = 1;
    }
    client(first_call, caller);
    server(question);
    CHECK(heard(caller) == Has{"sampling/createMessage"});
}

TEST_CASE_FIXTURE(Shared, "cancelled calls past the bound still cast their doubt") {
    const auto first = std::stoul(last_id) + 1;
    for (std::size_t count = 0; count <= routing::CancelledCalls::most; ++count) {
        client(first_call, 1);
        client(cancel, 1);
    }
    for (std::size_t count = 0; count < routing::CancelledCalls::most; ++count) {
        server("'id':" + std::to_string(first + count) + ",'result':{}");
    }
    client(first_call, 2);
    server(question);
    CHECK(heard(2).empty());
}

TEST_CASE_FIXTURE(Shared,
                  "the end of a departed client's elicitation is not told to the last one") {
    client(first_call, 1);
    server("'id':'q','method':'elicitation/create','params':{'elicitationId':'e'}");
    leave(1);
    server("'method':'notifications/elicitation/complete','params':{'elicitationId':'e'}");
    CHECK(heard(2).empty());
}

TEST_CASE_FIXTURE(Bench,
                  "a modern log line that may be a cancelled call's reaches no other client") {
    const std::string logged =
        "'id':0,'method':'tools/call','params':{'_meta':{'~/protocolVersion':'2026-07-28',"
        "'~/logLevel':'info'}}";
    discover();
    client(logged, 1);
    const auto cancelled = last_id;
    client(logged, 2);
    leave(1);
    server(log_at("info"));
    CHECK(heard(2).empty());
    server("'id':" + cancelled + ",'result':{}");
    server(log_at("info"));
    CHECK(heard(2) == log_at("info"));
}

TEST_CASE_FIXTURE(Shared, "a task is its owner's alone") {
    client(first_call, 1);
    reply("{'task':{'taskId':'t','status':'working'}}");
    forget();
    for (const std::string method : {"get", "result", "cancel", "update"}) {
        client("'id':1,'method':'tasks/" + method + "','params':{'taskId':'t'}", 2);
        CHECK(heard(2) == Has{"-32602"});
    }
    CHECK(sent().empty());
    client("'id':2,'method':'tasks/list'", 2);
    server(
        "'id':0,'method':'elicitation/create','params':{'_meta':{'~/related-task':{"
        "'taskId':'t'}}}");
    server("'method':'notifications/tasks/status','params':{'taskId':'t'}");
    reply("{'tasks':[{'taskId':'t'}]}");
    CHECK(heard(1) == Has{"elicitation/create", "tasks/status"});
    CHECK(heard(2) == "'id':2,'result':{'tasks':[]}");
}

TEST_CASE_FIXTURE(Shared, "updates go to subscribers, and the last unsubscribe to the server") {
    for (const unsigned number : {1U, 2U}) {
        client(subscribe, number);
        reply();
    }
    forget();
    client(unsubscribe, 1);
    server(update);
    CHECK(sent().empty());
    CHECK(heard(1) == "'id':2,'result':{}");
    CHECK(heard(2) == update);
    SUBCASE("it unsubscribes") {
        client(unsubscribe, 2);
    }
    SUBCASE("it leaves") {
        leave(2);
    }
    CHECK(sent() == "'id':4,'method':'resources/unsubscribe','params':{'uri':'a'}");
}

TEST_CASE_FIXTURE(Shared, "a subscribe counts from when it is sent") {
    client(subscribe, 1);
    reply();
    client(subscribe, 2);
    forget();
    SUBCASE("against another's unsubscribe") {
        client(unsubscribe, 1);
    }
    SUBCASE("against another's leaving") {
        leave(1);
    }
    CHECK(sent().empty());
    leave(2);
    CHECK(sent() == Has{"cancelled", "resources/unsubscribe"});
}

TEST_CASE_FIXTURE(Shared, "a subscribe that is cancelled is undone, in case it was taken in") {
    client(subscribe);
    client("'method':'notifications/cancelled','params':{'requestId':1}");
    CHECK(sent() == Has{"cancelled", "resources/unsubscribe"});
}

TEST_CASE_FIXTURE(Shared, "an unsubscribe undoes a subscribe that is still unanswered") {
    client(subscribe, 1);
    reply();
    client(subscribe, 2);
    client(unsubscribe, 2);
    reply();
    forget();
    server(update);
    CHECK(heard(1) == update);
    CHECK(heard(2).empty());
}

TEST_CASE_FIXTURE(Shared, "the server logs for the most curious, and each hears its own level") {
    client(set_level("debug"), 1);
    SUBCASE("one after the other") {
        reply();
    }
    SUBCASE("both at once") {}
    client(set_level("error"), 2);
    CHECK(sent() == Has{"'id':3", "'level':'debug'"});
    server("'id':2,'result':{}");
    reply();
    forget();
    server(log_at("info"));
    server(log_at("error"));
    CHECK(heard(1) == log_at("info") + " | " + log_at("error"));
    CHECK(heard(2) == log_at("error"));
    leave(1);
    CHECK(sent() == Has{"logging/setLevel", "'level':'error'"});
}

TEST_CASE_FIXTURE(Shared, "a client that leaves is cleaned up after, and not drained for") {
    client(first_call, 1);
    server("'id':0,'method':'sampling/createMessage'");
    command(lifecycle::Restart{});
    forget();
    leave(1);
    CHECK(sent() == Has{"cancelled','params':{'requestId':2", "'id':0,'error'"});
    CHECK_FALSE(relay.machine().is_draining());
}

TEST_CASE_FIXTURE(Bench, "modern: no cancellation reaches a process whose era is still open") {
    discover();
    client("'id':0,'method':'server/discover','params':{" + modern, 2);
    forget();
    leave(2);
    CHECK(sent().empty());
}

TEST_CASE_FIXTURE(Bench, "modern: a stream's messages follow its tag") {
    discover();
    std::string method;
    SUBCASE("listen") {
        method = "subscriptions/listen";
    }
    SUBCASE("another extension") {
        method = "events/stream";
    }
    const auto request = "'id':'s','method':'" + method + "','params':{" + modern;
    client(request, 1);
    client(request, 2);
    server("'method':'x','params':{'_meta':{'~/subscriptionId':3}}");
    server("'id':3,'result':{'_meta':{'~/subscriptionId':3}}");
    CHECK(heard(1).empty());
    CHECK(heard(2) ==
          "'method':'x','params':{'_meta':{'~/subscriptionId':'s'}} | "
          "'id':'s','result':{'_meta':{'~/subscriptionId':'s'}}");
    leave(1);
    CHECK(sent() == Has{"cancelled','params':{'requestId':2"});
}

TEST_CASE_FIXTURE(Bench, "modern: a log line is delivered only if one request asked for logs") {
    discover();
    const auto curious = first_call + ",'params':{'_meta':{'~/logLevel':'debug'}}";
    client(curious, 2);
    server(log_at("info"));
    client(curious, 1);
    server(log_at("error"));
    CHECK(heard(1).empty());
    CHECK(heard(2) == log_at("info"));
}

TEST_CASE_FIXTURE(Bench, "modern: a task is foreign only while its owner is connected") {
    discover();
    client(first_call + ",'params':{" + modern, 1);
    reply("{'resultType':'task','taskId':'t','status':'working'}");
    client("'id':0,'method':'subscriptions/listen','params':{'notifications':{'taskIds':['t']}}",
           2);
    CHECK(heard(2) == Has{"-32602"});
    leave(1);
    client("'id':1,'method':'tasks/get','params':{'taskId':'t'," + modern, 2);
    CHECK(sent() == Has{"tasks/get"});
}

policy::Signature signature(const std::string& params, bool has_workspace = true) {
    const auto text = Bench::expand("'id':0,'method':'initialize','params':{" + params + "}");
    return policy::signature_of(mcp::scan(text), has_workspace);
}

TEST_CASE("sessions suit one another by version and capabilities, however spelt") {
    CHECK(signature("'capabilities':{'a':{},'b':[1]},'clientInfo':1") ==
          signature("'capabilities': { 'b':[ 1 ], 'a':{ } },'clientInfo':2"));
    CHECK(signature("'capabilities':{'a':{}}") != signature("'capabilities':{}"));
    CHECK(signature("'protocolVersion':'1'") != signature("'protocolVersion':'2'"));
    CHECK(signature("'capabilities':{'roots':{}}", false).is_private);
    CHECK_FALSE(signature("'capabilities':{}", false).is_private);
}

TEST_CASE("placement follows the share setting") {
    using enum config::Share;
    using enum policy::Placement::Kind;
    using Candidate = std::pair<std::optional<policy::Signature>, std::size_t>;
    const auto place = [](config::Share share, const policy::Signature& wanted,
                          const std::vector<Candidate>& candidates) {
        config::Settings settings;
        settings.share = share;
        std::vector<policy::InstanceStatus> live;
        live.reserve(candidates.size());
        for (const auto& [signature, clients] : candidates) {
            live.push_back(
                {.usage = {.signature = signature, .sessions = clients, .clients = clients}});
        }
        const auto [kind, index] = policy::ProcessPool(settings, live).place(wanted, Instant{1h});
        return std::pair(kind, static_cast<int>(index));
    };
    const auto one = signature("'protocolVersion':'1'");
    const auto other = signature("'protocolVersion':'2'");
    const auto homeless = signature("'capabilities':{'roots':{}}", false);
    const policy::Signature stateless{mcp::Era::modern};

    CHECK(place(workspace, one, {{other, 0}, {one, 1}}) == std::pair(join, 1));
    CHECK(place(workspace, one, {{other, 1}, {stateless, 0}}) == std::pair(replace, 1));
    CHECK(place(workspace, one, {{other, 1}}).first == add);
    CHECK(place(workspace, homeless, {{homeless, 1}}).first == add);
    CHECK(place(session, one, {{one, 1}}).first == add);
    CHECK(place(session, one, {{one, 0}}).first == replace);
    CHECK(place(session, one, {{std::nullopt, 0}}).first == join);
    CHECK(place(single, one, {}).first == add);
    CHECK(place(single, one, {{other, 1}}).first == join);
    CHECK(place(single, one, {{stateless, 1}}).first == wrong_era);
    CHECK(place(single, one, {{stateless, 0}}).first == replace);
}

TEST_CASE("a client of the other era gets the error that makes it fall back") {
    const auto refusal = [](const std::string& members) {
        return mcp::refuse_era(mcp::scan(Bench::expand(members)));
    };
    CHECK(refusal("'id':0,'method':'server/discover'") == Has{"-32601"});
    CHECK(refusal("'id':0,'method':'initialize','params':{'protocolVersion':'1'}") ==
          Has{"-32022", R"("supported":["2026-07-28"],"requested":"1")"});
}

}  // namespace
}  // namespace mcpvisor::testing
