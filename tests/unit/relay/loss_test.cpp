// What a model is told when a process is lost between its calls.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct Losing : Bench {
    static inline const std::string own = "{'content':[{'type':'text','text':'own'}]}";
    static inline const std::string bare = "'id':'c','result':" + own;

    Losing() {
        shake_hands(2);
        client("'id':'l','method':'tools/list'");
        reply(
            "{'tools':[{'name':'set'},{'name':'get','annotations':{'readOnlyHint':true}},"
            "{'name':'think','annotations':{'readOnlyHint':true,'openWorldHint':false}}]}");
    }
    void begin(const std::string& tool, unsigned session = 1) {
        client("'id':'c','method':'tools/call','params':{'name':'" + tool + "'}", session);
        if (relay.status().is_greeting) {
            greet();
        }
    }
    /// Returns what the session gets.
    std::string call(const std::string& tool, unsigned session = 1,
                     const std::string& result = own) {
        begin(tool, session);
        forget();
        reply(result);
        return heard(session);
    }
    static Has noted(const std::string& why = {}) {
        return {"'own'},{'type':'text','text':'mcpvisor: demo was restarted", why, "is gone"};
    }
};

TEST_CASE_FIXTURE(Losing, "the next result says why the process was lost, once") {
    call("set");
    std::string why;
    SUBCASE("a crash") {
        exit(3);
        why = "exited with status 3";
    }
    SUBCASE("its own exit") {
        exit(0);
        why = "exited";
    }
    SUBCASE("a stop of ours") {
        SUBCASE("idle") {
            command(lifecycle::Sleep{Reason::idle});
            why = "idleStop";
        }
        SUBCASE("bloated") {
            command(lifecycle::Restart{Reason::bloated});
            why = "maxMemory";
        }
        SUBCASE("hung") {
            command(lifecycle::Restart{Reason::hung});
            why = "hangTimeout";
        }
        SUBCASE("for other roots") {
            command(lifecycle::Restart{Reason::demanded});
            why = "roots";
        }
        SUBCASE("unhealthy") {
            command(lifecycle::Restart{Reason::unhealthy});
            why = "health";
        }
        exit();
    }
    CHECK(call("get", 2) == bare);
    CHECK(call("get") == noted(why));
    CHECK(call("get") == bare);
}

TEST_CASE_FIXTURE(Losing, "a restart that somebody asked for needs no note") {
    call("set");
    SUBCASE("by an edit") {
        edit();
    }
    SUBCASE("by a command") {
        command(lifecycle::Restart{});
    }
    SUBCASE("by a new config") {
        relay.reconfigure(true, now);
    }
    exit();
    CHECK(call("get") == bare);
}

TEST_CASE_FIXTURE(Losing, "a process that only read held nothing") {
    call("set");
    reload();
    call("get");
    exit(1);
    CHECK(call("get") == bare);
}

TEST_CASE_FIXTURE(Losing, "a call that overtakes the list is judged by it") {
    client("'id':'l','method':'tools/list'");
    const auto list = last_id;
    call("new");
    std::string read_only;
    SUBCASE("read-only") {
        read_only = "true";
    }
    SUBCASE("not") {
        read_only = "false";
    }
    server("'id':" + list +
           ",'result':{'tools':[{'name':'new','annotations':{'readOnlyHint':" + read_only + "}}]}");
    exit(1);
    CHECK((call("get") == bare) == (read_only == "true"));
    exit(1);
    wait(1min);
    CHECK(call("get") == bare);
}

TEST_CASE_FIXTURE(Losing, "what else a process may hold") {
    call("get");
    SUBCASE("a history") {
        call("think");
    }
    SUBCASE("what a tool that was never listed has left") {
        call("new");
    }
    SUBCASE("what a tool has left that is no longer read-only") {
        client("'id':'l','method':'tools/list'");
        reply("{'tools':[{'name':'get'}]}");
        call("get");
    }
    SUBCASE("what another session has set") {
        call("set", 2);
    }
    SUBCASE("a child") {
        tree.push_back({.pid = 2});
    }
    SUBCASE("a task") {
        call("get", 1, "{'task':{'taskId':'t','status':'working'}}");
    }
    SUBCASE("a subscription") {
        client("'id':'s','method':'resources/subscribe','params':{'uri':'a'}");
        reply();
    }
    exit(1);
    CHECK(call("get") == noted());
}

TEST_CASE_FIXTURE(Losing, "a session whose call was lost has been told already") {
    call("set", 2);
    begin("set");
    exit(1);
    CHECK(call("get") == bare);
    CHECK(call("get", 2) == noted());
}

TEST_CASE_FIXTURE(Losing, "a guest neither gets a note nor takes one away") {
    admit_guest(3);
    call("set");
    call("set", 3);
    exit(1);
    CHECK(call("get", 3) == bare);
    CHECK(call("get") == noted());
}

TEST_CASE_FIXTURE(Losing, "the note waits for a result that a model reads") {
    call("set");
    exit(1);
    for (const std::string unread : {"{'resultType':'input_required','inputRequests':{}}",
                                     "{'task':{'taskId':'t','status':'working'},'content':[]}"}) {
        CHECK(call("get", 1, unread) == "'id':'c','result':" + unread);
    }
    SUBCASE("a task's") {
        client("'id':'r','method':'tasks/result','params':{'taskId':'t'}");
        reply(own);
        CHECK(heard() == noted());
    }
    SUBCASE("one inside a task's state") {
        client("'id':'r','method':'tasks/get','params':{'taskId':'t'}");
        reply("{'taskId':'t','status':'completed','result':" + own + ",'ttlMs':5}");
        CHECK(heard() == Has{"'completed'", "'own'", "is gone", "}]},'ttlMs':5}"});
    }
    SUBCASE("one with structure, which stays as it is") {
        CHECK(call("get", 1, "{'structuredContent':{'a': 1}}") ==
              Has{"'structuredContent':{'a': 1}"});
        CHECK(call("get") == bare);
    }
}

TEST_CASE_FIXTURE(Losing, "by default, a call that leaves something doesn't read the tree") {
    call("set");
    call("get");
    CHECK(tree_reads == 0);
}

}  // namespace
}  // namespace mcpvisor::testing
