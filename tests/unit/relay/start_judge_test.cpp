#include "mcpvisor/policy/start_judge.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::policy {
namespace {

struct JudgedStart : StartJudge::Ledger {
    using enum StartJudge::Progress;

    virtual ~JudgedStart() = default;
    void record(Reason /*reason*/, Failure failure) override { stored = failure.cause; }
    void strike_out() override {
        stored.clear();
        ++strikes;
    }

    std::string stored;
    int strikes = 0;
    StartJudge judge{*this};
    Instant began = Instant{} + 1h;
};

}  // namespace

TEST_CASE_FIXTURE(JudgedStart, "a client that leaves early has seen no failure") {
    CHECK(judge.follow(nothing, true, began) == began + StartJudge::long_silence);
    CHECK(judge.follow(nothing, false, began + 1s) == never);
    CHECK(judge.follow(nothing, false, began + 1min) == never);
    CHECK(stored.empty());
}

TEST_CASE_FIXTURE(JudgedStart, "a long silence is recorded in advance, and again when it ends") {
    judge.follow(nothing, true, judge.follow(nothing, true, began));
    CHECK(stored == "had not answered its client after 4 s");
    judge.follow(nothing, false, began + 30s);
    CHECK(stored == "had not answered its client after 30 s");
    judge.note_result(nothing);  // from a profile
    CHECK(stored.empty());
}

TEST_CASE_FIXTURE(JudgedStart, "a crash stands until a process has served, which strikes once") {
    judge.follow(nothing, true, began);
    judge.note_failure(Reason::crashed, {"died"});
    judge.note_launch();
    judge.follow(nothing, true, began + 1min);
    judge.note_result(nothing);
    CHECK(stored == "died");
    judge.follow(greeting, false, began + 2min);
    judge.note_result(greeting);
    CHECK((stored.empty() && strikes == 1));
}

TEST_CASE_FIXTURE(JudgedStart, "a refusal says more than the exit after it") {
    judge.note_refusal("no token");
    judge.note_failure(Reason::crashed, {"died"});
    CHECK(stored == "refused the handshake: no token");
}

TEST_CASE_FIXTURE(JudgedStart, "a crash after a client's handshake outlasts the next handshake") {
    judge.follow(greeting, false, began);
    judge.note_failure(Reason::crashed, {"died"});
    CHECK(stored.empty());
    judge.note_new_client();
    judge.note_failure(Reason::crashed, {"died"});
    judge.note_launch();
    judge.follow(greeting, false, began);
    CHECK(stored == "died after its handshake");
    judge.follow(more, false, began);
    CHECK(stored.empty());
}

TEST_CASE_FIXTURE(JudgedStart, "a failed reload counts only for a client yet to be served") {
    judge.note_new_client();
    judge.note_service();
    judge.note_launch();
    judge.follow(nothing, true, judge.follow(nothing, true, began));
    judge.note_failure(Reason::crashed, {"died"});
    CHECK(stored.empty());
    judge.note_new_client();
    judge.note_failure(Reason::crashed, {"died"});
    CHECK(stored == "died");
}

}  // namespace mcpvisor::policy
