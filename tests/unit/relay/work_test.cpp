// Work that goes on between requests, and what must wait for it.

#include "relay_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct Working : UnwatchedBench {
    Working() { shake_hands(); }

    void call(const std::string& result = "{}") {
        client("'id':'c','method':'tools/call'");
        reply(result);
    }
    void start_job() {
        call();
        tree.push_back({.pid = 2, .age = 1h});
    }
    /// The tree's latest process uses this much in each second.
    void work(Duration cpu, std::chrono::seconds time) {
        for (; time > 0s; time -= 1s) {
            tree.back().cpu += cpu;
            wait(1s);
        }
    }
    bool is_up() const { return state() == lifecycle::State::ready; }
};

TEST_CASE_FIXTURE(Working, "a task holds an idle stop off until its ttl has passed") {
    settings.idle_stop = 1s;
    SUBCASE("legacy") {
        call("{'task':{'taskId':'t','status':'working','ttl':60000}}");
    }
    SUBCASE("modern") {
        call("{'resultType':'task','taskId':'t','status':'working','ttlMs':60000.0}");
    }
    SUBCASE("as its latest report has it") {
        call("{'task':{'taskId':'t','status':'working','ttl':5000}}");
        server(
            "'method':'notifications/tasks/status','params':{'taskId':'t','status':'working',"
            "'ttl':60000}");
    }
    wait(59s);
    CHECK(is_up());
    wait(1s);
    CHECK(relay.machine().doom() == Reason::idle);
}

TEST_CASE_FIXTURE(Working, "a task with no ttl counts for an hour after it was last heard of") {
    settings.idle_stop = 1s;
    call("{'task':{'taskId':'t','status':'working','ttl':null}}");
    wait(50min);
    SUBCASE("by its progress") {
        server("'method':'notifications/progress','params':{'progressToken':" + last_id + "}");
    }
    SUBCASE("by a poll") {
        client("'id':'g','method':'tasks/get','params':{'taskId':'t'}");
        reply("{'taskId':'t','status':'working'}");
    }
    wait(59min);
    CHECK(is_up());
    wait(1min);
    CHECK(!is_up());
}

TEST_CASE_FIXTURE(Working, "an idle stop waits for a job") {
    settings.idle_stop = 1s;
    start_job();
    SUBCASE("that is steadily at work") {
        work(100ms, 60s);
    }
    SUBCASE("that pauses between bursts") {
        for (int burst = 0; burst < 20; ++burst) {
            work(100ms, 1s);
            wait(1500ms);
        }
    }
    SUBCASE("that is one short process after another") {
        for (int pid = 3; pid < 60; ++pid) {
            tree.back() = {.pid = pid, .age = 20ms, .cpu = 10ms};
            wait(1s);
        }
    }
    CHECK(is_up());
    wait(6s);
    CHECK(relay.machine().doom() == Reason::idle);
}

TEST_CASE_FIXTURE(Working, "an idle stop doesn't wait") {
    settings.idle_stop = 1s;
    SUBCASE("for a child that only ticks over") {
        start_job();
        tree.back().cpu = 30min;
        work(10ms, 4s);
    }
    SUBCASE("for a process that no call started") {
        tree.push_back({.pid = 2});
        call();
        work(1s, 1s);
    }
    CHECK(relay.machine().doom() == Reason::idle);
}

TEST_CASE_FIXTURE(Working, "with no idleStop, nothing looks at a job") {
    start_job();
    CHECK(deadline == never);
}

TEST_CASE_FIXTURE(Working, "maxMemory waits for a job, unless that goes on growing") {
    settings.max_memory = 100 * mib;
    start_job();
    size = 300 * mib;
    work(1s, 60s);
    CHECK(is_up());
    CHECK(reports == Has{"maxMemory", "once its work allows"});
    SUBCASE("it ends") {
        wait(6s);
    }
    SUBCASE("it grows") {
        size = 600 * mib;
        work(1s, 10s);
    }
    CHECK(relay.machine().doom() == Reason::bloated);
}

}  // namespace
}  // namespace mcpvisor::testing
