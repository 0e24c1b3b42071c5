#include "mcpvisor/policy/start_judge.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::policy {
namespace {

struct JudgedStart : StartJudge::Ledger {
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
    CHECK(judge.follow(false, true, began) == began + StartJudge::long_silence);
    CHECK(judge.follow(false, false, began + 1s) == never);
    CHECK(judge.follow(false, false, began + 1min) == never);
    CHECK(stored.empty());
}

TEST_CASE_FIXTURE(JudgedStart, "a long silence is recorded in advance, and again when it ends") {
    judge.follow(false, true, judge.follow(false, true, began));
    CHECK(stored == "had not answered its client after 4 s");
    judge.follow(false, false, began + 30s);
    CHECK(stored == "had not answered its client after 30 s");
    judge.note_result(false);  // from a profile
    CHECK(stored.empty());
}

TEST_CASE_FIXTURE(JudgedStart, "a crash stands until a process has served, which strikes once") {
    judge.follow(false, true, began);
    judge.note_failure(Reason::crashed, {"died"});
    judge.note_launch();
    judge.follow(false, true, began + 1min);
    judge.note_result(false);
    CHECK(stored == "died");
    judge.follow(true, false, began + 2min);
    judge.note_result(true);
    CHECK((stored.empty() && strikes == 1));
}

TEST_CASE_FIXTURE(JudgedStart, "a refusal says more than the exit after it") {
    judge.note_refusal("no token");
    judge.note_failure(Reason::crashed, {"died"});
    CHECK(stored == "refused the handshake: no token");
}

}  // namespace mcpvisor::policy
