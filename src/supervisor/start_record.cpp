#include "mcpvisor/supervisor/start_record.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/last_words.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::supervisor {
namespace {

/// The same words may run other code in another folder, so the code's place is part of it.
std::string digest_of_launch(const config::Definition& definition) {
    const auto target = command::follow(config::command_of(definition, io::real_disk()));
    return to_string(digest_of(join(definition.words(), "\n"), digest_of(target.root)));
}

}  // namespace

policy::StartJudge::Progress StartRecord::progress() const {
    using enum policy::StartJudge::Progress;
    const auto& server = subject_.relay.router().server;
    if (server.has_worked()) {
        return more;
    }
    return server.has_served() ? greeting : nothing;
}

void StartRecord::note_delivery(const routing::Delivery& delivery, std::string_view obstacle) {
    using enum routing::Outcome::Kind;
    if (delivery.answered == nullptr || delivery.answered->method == mcp::Method::ping) {
        return;
    }
    const auto& router = subject_.relay.router();
    const auto method = delivery.answered->method;
    if (delivery.outcome.kind == ok || delivery.outcome.kind == tool_error) {
        judge_.note_result(progress());
        const auto& machine = subject_.relay.machine();
        if (router.server.has_worked() && !mcp::is_greeting(method) && !machine.is_asleep() &&
            !machine.is_checking()) {
            judge_.note_service();
        }
    } else if (delivery.outcome.kind == error) {
        // One that refuses a discovery is only of the other era.
        if (method == mcp::Method::initialize && !router.handshake.is_legacy()) {
            const auto text = concatenate(delivery.pieces);
            judge_.note_refusal(json::unquote(json::find(text, {"error", "message"})));
        }
    } else if (delivery.outcome.kind == server_failed && mcp::is_greeting(method) &&
               !obstacle.empty()) {
        judge_.note_obstacle(std::string(obstacle));
    }
}

void StartRecord::follow() {
    const auto& relay = subject_.relay;
    const bool has_served = relay.router().server.has_served();
    // A server may well have failed before its client has said a word.
    if (progress() != policy::StartJudge::Progress::more && learn_client() && failed_) {
        store();
    }
    const Instant due = judge_.follow(progress(), !has_served && !relay.is_idle(), scope_.now());
    if (std::exchange(due_, due) != due) {
        timer_.set(due);
    }
}

/// It is remembered, as the client may be gone by the failure. Returns whether it is news.
bool StartRecord::learn_client() {
    const auto found = std::ranges::find_if(subject_.sessions, [](const auto& entry) {
        return entry.second->role().is_client && !entry.second->client_name.empty();
    });
    return found != subject_.sessions.end() &&
           std::exchange(client_, found->second->client_name) != client_;
}

void StartRecord::record(Reason reason, Failure failure) {
    const auto& redactor = subject_.journal.redactor;
    const auto show = [&](std::string_view text) { return shorten(redactor.show(text), kib); };
    // The words of a failed build go on with its output.
    const auto words = redactor.redact(failure.cause);
    const auto end = std::min(words.find('\n'), words.size());
    auto output = subject_.transcript.last_words().gist();
    if (output.empty()) {
        output = LastWords(words.substr(end)).gist();
        std::ranges::transform(output, output.begin(), show);
    }
    failed_ = {.id = subject_.id,
               .name = subject_.journal.name(),
               .workspace = subject_.journal.workspace(),
               .reason = std::string(to_string(reason)),
               .failure = {show(words.substr(0, end)), show(failure.fix)},
               .output = std::move(output),
               .launch = digest_of_launch(subject_.definition)};
    learn_client();
    store();
}

void StartRecord::store() {
    if (const auto& log = subject_.journal.log_path(); !log.empty()) {
        failed_->client = subject_.journal.redactor.show(client_);
        telemetry::store_failure(telemetry::failure_path(log), *failed_);
    }
}

void StartRecord::strike_out() {
    failed_.reset();
    const Journal& journal = subject_.journal;
    if (journal.log_path().empty()) {
        return;
    }
    for (const auto& failed : telemetry::read_failures(subject_.own_environment)) {
        if (failed.name == journal.name() &&
            (failed.workspace == journal.workspace() ||
             failed.launch == digest_of_launch(subject_.definition))) {
            io::remove_file(failed.file);
        }
    }
}

}  // namespace mcpvisor::supervisor
