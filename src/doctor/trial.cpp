#include "trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/doctor/test_server.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::doctor {
namespace {

constexpr Duration trial_patience = 15s;

}  // namespace

Trial::Trial(bool server_hides) : server_hides_(server_hides), folder_(io::own_environment()) {}

Trial::~Trial() {
    leave();
    release();
    const Instant deadline = std::chrono::steady_clock::now() + 3s;
    while ((is_locked() || has_keeper()) && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(5ms);
    }
}

std::string Trial::path_of(std::string_view name) const {
    return path::join(folder_.path(), name);
}

void Trial::start(std::string_view code) {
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
                     std::string(test_server::command), server_hides_ ? "hide" : "stay"},
            .cwd = folder_.path(),
            .environment = {{"HOME", folder_.path()}, {"MCPVISOR_RUNTIME_DIR", folder_.path()}}},
        platform::Inheritance{.standard = {input.read.get(), output.write.get(), errors.get()}});
    if (const auto error = supervisor_->error()) {
        throw Error(fmt::format("can't run {}: {}", self, error.message()));
    }
    input_ = std::move(input.write);
    output_ = std::move(output.read);
    output.write = {};
    answer(request("initialize", json::write({{"protocolVersion", "2025-06-18"},
                                              {"capabilities", json::Value::object()}})));
    io::write_all(input_.get(), mcp::notification(mcp::Method::initialized) + "\n");
    expect_code(code);
    if (!is_locked()) {
        throw Error("locks don't work in " + folder_.path() + ", so nothing can be proved",
                    "set TMPDIR");
    }
}

void Trial::build(std::string_view code) const {
    if (const auto error = io::replace_private_file(path_of(test_server::code), code)) {
        io::throw_failure("write in " + folder_.path(), error);
    }
}

int Trial::request(std::string_view method, std::string_view params) {
    io::write_all(input_.get(), mcp::request(std::to_string(++last_id_), method, params) + "\n");
    return last_id_;
}

int Trial::send(std::string_view tool) {
    return request("tools/call", json::write({{"name", tool}}));
}

/// False at the end of its output.
bool Trial::read_answers() {
    if (!io::await(output_, io::Readiness::readable,
                   std::chrono::steady_clock::now() + trial_patience)) {
        give_up("mcpvisor stayed silent");
    }
    const auto bytes = io::read_some(output_.get());
    unread_ += bytes;
    for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos;) {
        const auto line = unread_.substr(0, end);
        unread_.erase(0, end + 1);
        if (const auto id = json::member(line, "id");
            !id.empty() && !answers_.emplace(id, line).second) {
            give_up("a request was answered twice");
        }
    }
    return !bytes.empty();
}

std::string Trial::answer(int id) {
    while (!answers_.contains(std::to_string(id))) {
        if (!read_answers()) {
            give_up("mcpvisor ended with a request unanswered");
        }
    }
    return answers_.at(std::to_string(id));
}

int Trial::hold_call() {
    const int id = send("wait");
    await([&] { return file(test_server::waiting).has_value(); }, "a call didn't reach the server");
    return id;
}

void Trial::release() const {
    io::remove_file(path_of(test_server::waiting));
}

void Trial::expect_code(int id, std::string_view code) {
    const auto line = answer(id);
    if (json::unquote(json::find(line, {"result", "code"})) != code) {
        throw Error(fmt::format("a call to {} got {}", code, line));
    }
}

bool Trial::is_locked() const {
    return io::is_locked(path_of(test_server::lock));
}

/// It removes its tree's record as it ends.
bool Trial::has_keeper() const {
    return std::ranges::any_of(io::list_folder(folder_.path()),
                               [](const auto& name) { return name.starts_with("tree-"); });
}

void Trial::await(const std::function<bool()>& condition, std::string_view otherwise) const {
    const Instant deadline = std::chrono::steady_clock::now() + trial_patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            give_up(otherwise);
        }
        std::this_thread::sleep_for(5ms);
    }
}

void Trial::expect_nothing_left() {
    while (read_answers()) {
    }
    await([&] { return !is_locked(); }, "a process of the server is still there");
    await([&] { return !has_keeper(); }, "the server's keeper is still there");
}

std::optional<std::string> Trial::file(const char* name) const {
    return io::read_file(path_of(name), 64 * kib);
}

void Trial::give_up(std::string_view what) const {
    const auto errors = file("errors").value_or("");
    const auto lines = split(errors, "\n");
    throw Error(lines.empty() ? std::string(what) : fmt::format("{} ({})", what, lines.back()));
}

}  // namespace mcpvisor::doctor
