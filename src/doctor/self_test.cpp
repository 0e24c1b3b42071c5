#include "mcpvisor/platform/self.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <thread>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/doctor/doctor.hpp"
#include "mcpvisor/doctor/test_server.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::doctor {
namespace {

constexpr Duration trial_patience = 15s;

/// Returns false if it doesn't come true in time.
bool wait_until(const std::function<bool()>& condition, Duration patience) {
    const Instant deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            return false;
        }
        std::this_thread::sleep_for(5ms);
    }
    return true;
}

/// A client of one `mcpvisor run` of the test server, with a scratch folder that is also its home.
/// It blocks, and throws an `Error` that says what it waited for in vain.
class Trial : Pinned {
public:
    ~Trial() {
        leave();
        release();
        wait_until([this] { return !is_locked() && !has_keeper(); }, 3s);
    }

    void start(std::string_view code, bool server_hides) {
        build(code);
        const auto self = io::real_disk().real_path(platform::own_program);
        io::Pipe input = io::make_pipe();
        io::Pipe output = io::make_pipe();
        std::error_code unlogged;  // which costs only the last words in a failure
        const io::Fd errors = io::open_to_append(path_of("errors"), io::Links::refuse, unlogged);
        supervisor_.emplace(
            platform::Command{
                .program = self,
                .argv = {"mcpvisor", "run", "--name=test", "--watch", test_server::code,
                         "--backoff=10ms", "--stop-timeout=100ms", "--", self,
                         std::string(test_server::command), server_hides ? "hide" : "stay"},
                .cwd = folder_.path(),
                .environment = {{"HOME", folder_.path()},
                                {"MCPVISOR_RUNTIME_DIR", folder_.path()}}},
            platform::Inheritance{
                .standard = {input.read.get(), output.write.get(), errors.get()}});
        if (const auto error = supervisor_->error()) {
            throw Error(fmt::format("can't run {}: {}", self, error.message()));
        }
        input_ = std::move(input.write);
        output_ = std::move(output.read);
        output.write = {};
        answer(request("initialize", json::write({{"protocolVersion", "2025-06-18"},
                                                  {"capabilities", json::Value::object()}})));
        io::try_write(input_.get(), mcp::notification(mcp::Method::initialized) + "\n");
        expect_code(code);
        if (!is_locked()) {
            throw Error("locks don't work in " + folder_.path() + ", so nothing can be proved",
                        "set TMPDIR");
        }
    }

    void build(std::string_view code) const {
        if (const auto error = io::replace_private_file(path_of(test_server::code), code)) {
            io::throw_failure("write in " + folder_.path(), error);
        }
    }

    /// Returns its id.
    int send(std::string_view tool) { return request("tools/call", json::write({{"name", tool}})); }

    /// The whole line. Throws if any request gets a second answer.
    std::string answer(int id) {
        while (!answers_.contains(std::to_string(id))) {
            if (!read_answers()) {
                give_up("mcpvisor ended with a request unanswered");
            }
        }
        return answers_.at(std::to_string(id));
    }

    /// Throws unless that call is answered by that code.
    void expect_code(int id, std::string_view code) {
        const auto line = answer(id);
        if (json::unquote(json::find(line, {"result", "code"})) != code) {
            throw Error(fmt::format("a call to {} got {}", code, line));
        }
    }
    void expect_code(std::string_view code) { expect_code(send("tell"), code); }

    /// Returns once the server is at work on a call, which it ends at `release`.
    int hold_call() {
        const int id = send("wait");
        await([&] { return file(test_server::waiting).has_value(); },
              "a call didn't reach the server");
        return id;
    }
    void release() const { io::remove_file(path_of(test_server::waiting)); }

    void leave() { input_ = {}; }
    void kill() { supervisor_.reset(); }

    void expect_nothing_left() {
        while (read_answers()) {
        }
        await([&] { return !is_locked(); }, "a process of the server is still there");
        await([&] { return !has_keeper(); }, "the server's keeper is still there");
    }

    /// Nothing if the server hasn't made it.
    std::optional<std::string> file(const char* name) const {
        return io::read_file(path_of(name), 64 * kib);
    }

private:
    int request(std::string_view method, std::string_view params) {
        io::try_write(input_.get(),
                      mcp::request(std::to_string(++last_id_), method, params) + "\n");
        return last_id_;
    }

    /// False at the end of its output.
    bool read_answers() {
        if (!io::await(output_, io::Readiness::readable,
                       std::chrono::steady_clock::now() + trial_patience)) {
            give_up("mcpvisor stayed silent");
        }
        const auto bytes = io::read_some(output_.get());
        for (std::string_view rest = bytes; const auto line = framer_.next(rest);) {
            if (const auto id = json::member(line->text, "id");
                !id.empty() && !answers_.emplace(id, line->text).second) {
                give_up("a request was answered twice");
            }
        }
        return !bytes.empty();
    }

    std::string path_of(std::string_view name) const { return path::join(folder_.path(), name); }
    bool is_locked() const { return io::is_locked(path_of(test_server::lock)); }

    /// It removes its tree's record as it ends.
    bool has_keeper() const {
        return std::ranges::any_of(io::list_folder(folder_.path()),
                                   [](const auto& name) { return name.starts_with("tree-"); });
    }

    void await(const std::function<bool()>& condition, std::string_view otherwise) const {
        if (!wait_until(condition, trial_patience)) {
            give_up(otherwise);
        }
    }

    [[noreturn]] void give_up(std::string_view what) const {
        const auto errors = file("errors").value_or("");
        const auto lines = split(errors, "\n");
        throw Error(lines.empty() ? std::string(what) : fmt::format("{} ({})", what, lines.back()));
    }

    io::ScratchFolder folder_{io::own_environment()};
    std::optional<platform::Child> supervisor_;
    io::Fd input_;
    io::Fd output_;
    mcp::Framer framer_{mib};
    std::map<std::string, std::string> answers_;
    int last_id_ = 0;
};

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

/// Empty if the claim holds.
std::string failure_of(const Experiment& experiment, const platform::Limits& limits) {
    try {
        Trial trial;
        trial.start("build 1", limits.holds_every_descendant);
        experiment.run(trial);
        return {};
    } catch (const Error& error) {
        return printable(error.what());
    }
}

std::string describe(const platform::Limits& limits) {
    auto text =
        fmt::format("The {} back end has {} beyond those of mcpvisor(7){}\n", limits.back_end,
                    limits.texts.empty() ? "no limits here" : "these limits here",
                    limits.texts.empty() ? "." : ":");
    for (const auto& limit : limits.texts) {
        text += fmt::format("- {}\n", limit);
    }
    return text;
}

}  // namespace

Verdict test_self(const std::string& folder) {
    const auto limits = platform::limits_in(folder);
    bool has_passed = true;
    std::string text;
    auto checks = json::Value::array();
    for (const Experiment& experiment : experiments) {
        const auto failure = failure_of(experiment, limits);
        has_passed = has_passed && failure.empty();
        text += fmt::format("{:<6}  promise {}: {}\n", failure.empty() ? "ok" : "FAILED",
                            experiment.promise, experiment.claim);
        text += failure.empty() ? "" : fmt::format("        {}\n", failure);
        checks.push_back({{"promise", experiment.promise},
                          {"claim", experiment.claim},
                          {"failure", json::or_null(failure)}});
    }
    const json::Value whole{{"passed", has_passed},
                            {"checks", checks},
                            {"backEnd", limits.back_end},
                            {"limits", limits.texts}};
    return {has_passed, text + "\n" + describe(limits), json::write(whole) + "\n"};
}

}  // namespace mcpvisor::doctor
