#include "mcpvisor/doctor/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <thread>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/doctor/test_server.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "trial.hpp"

namespace mcpvisor::doctor {
namespace {

void insist(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw Error(otherwise);
    }
}

void rebuild_thrice(Trial& trial) {
    for (const auto* code : {"build 2", "build 3", "build 4"}) {
        trial.build(code);
        trial.expect_code(code);
    }
}

void restart_without_overlap(Trial& trial) {
    rebuild_thrice(trial);
    insist(!trial.file(test_server::overlap), "a server started while one of the last still ran");
}

void close_client(Trial& trial) {
    trial.leave();
    trial.expect_nothing_left();
}

void kill_supervisor(Trial& trial) {
    trial.kill();
    trial.expect_nothing_left();
}

void break_and_fix(Trial& trial) {
    trial.build(test_server::broken);
    const auto answer = trial.answer(trial.send("tell"));
    insist(contains(answer, test_server::broken), "a call to a broken build got " + answer);
    trial.build("fixed");
    trial.expect_code("fixed");
}

void call_through_restart(Trial& trial) {
    const int in_flight = trial.hold_call();
    trial.build("build 2");
    const std::array held{trial.send("tell"), trial.send("tell"), trial.send("tell")};
    std::this_thread::sleep_for(300ms);  // time enough for a restart that wouldn't wait
    trial.release();
    trial.expect_code(in_flight, "build 1");
    for (const int id : held) {
        trial.expect_code(id, "build 2");
    }
    close_client(trial);  // by when any second answer has come
}

void crash_in_call(Trial& trial) {
    const auto answer = trial.answer(trial.send("crash"));
    insist(contains(answer, "exited with status 1"), "the call that crashed got " + answer);
    trial.expect_code("build 1");
    insist(trial.file(test_server::crashes) == "!", "the call that crashed didn't run just once");
    close_client(trial);
}

struct Experiment {
    int promise;
    std::string_view claim;
    void (*run)(Trial&);
};

constexpr std::array experiments{
    Experiment{1, "a server's whole tree is dead before the next starts", restart_without_overlap},
    Experiment{1, "nothing is left when the client leaves", close_client},
    Experiment{1, "nothing is left after kill -9 of mcpvisor", kill_supervisor},
    Experiment{2, "the call after a build runs that build", rebuild_thrice},
    Experiment{2, "a call to a broken build is told why, until it is fixed", break_and_fix},
    Experiment{3, "through a restart, each request gets one answer", call_through_restart},
    Experiment{3, "after a crash the session goes on, and no call runs twice", crash_in_call},
};

}  // namespace

SelfTest test_self(const std::string& folder) {
    SelfTest test{{}, platform::limits_in(folder)};
    for (const auto& [promise, claim, run] : experiments) {
        auto& check = test.checks.emplace_back(SelfTest::Check{promise, claim, ""});
        try {
            Trial trial(test.limits.holds_every_descendant);
            trial.start("build 1");
            run(trial);
        } catch (const Error& error) {
            check.failure = error.what();
        }
    }
    return test;
}

bool SelfTest::has_passed() const {
    return std::ranges::all_of(checks, &std::string::empty, &Check::failure);
}

std::string SelfTest::text() const {
    std::string all;
    for (const auto& [promise, claim, failure] : checks) {
        all += fmt::format("{:<6}  promise {}: {}\n", failure.empty() ? "ok" : "FAILED", promise,
                           claim);
        all += failure.empty() ? "" : fmt::format("        {}\n", printable(failure));
    }
    all += fmt::format("\nThe {} back end has {} beyond those of mcpvisor(7){}\n", limits.back_end,
                       limits.texts.empty() ? "no limits here" : "these limits here",
                       limits.texts.empty() ? "." : ":");
    for (const auto& limit : limits.texts) {
        all += fmt::format("- {}\n", limit);
    }
    return all;
}

std::string SelfTest::json() const {
    auto rows = json::Value::array();
    for (const auto& [promise, claim, failure] : checks) {
        rows.push_back({{"promise", promise},
                        {"claim", claim},
                        {"failure", json::or_null(printable(failure))}});
    }
    return json::write({{"passed", has_passed()},
                        {"checks", rows},
                        {"backEnd", limits.back_end},
                        {"limits", limits.texts}}) +
           "\n";
}

}  // namespace mcpvisor::doctor
