#include "probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "mcpvisor/client/client.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"

namespace mcpvisor::doctor {
namespace {

using Outcome = Probe::Outcome;

/// For each answer, unless the entry has a `startTimeout` of its own: a person is waiting.
constexpr Duration probe_patience = 30s;
constexpr std::size_t most_stray_lines = 5;

config::Definition as_probed(const config::Entry& entry) {
    auto definition = entry.definition;
    auto& settings = definition.settings;
    settings.keep_launcher |= !is_supervised(entry);  // a client has no release to go back to
    settings.watch.emplace();
    settings.build.clear();
    settings.lazy = false;
    settings.dev = false;  // or we would answer in the place of a broken server
    settings.max_failures = 1;
    settings.drain_timeout = 0s;
    if (settings.start_timeout == config::Settings{}.start_timeout) {
        settings.start_timeout = probe_patience;
    }
    settings.hold_timeout = 24h;  // it may wait for its turn to start
    return definition;
}

/// The one client of one server. The loop stops when no server is left.
class Prober final : supervisor::Client, supervisor::Observer {
public:
    Prober(supervisor::Supervisor& supervisor, const config::Entry& entry, mcp::Era era,
           Probe& result)
        : Observer(supervisor.observers()),
          supervisor_(supervisor),
          server_(&supervisor.add(as_probed(entry), entry.definition.cwd)),
          result_(result = {}),
          session_(*server_, *this, entry.definition.cwd),
          client_([this](std::string_view line) { session_.receive(mcp::Line{line}); },
                  [](const mcp::Message& /*notification*/) {}),
          answered_(supervisor.loop(), [this] { take_answer(); }),
          list_due_(supervisor.loop(),
                    [this] { conclude(Outcome::failed, {"it never answers tools/list"}); }) {
        server_->journal().redactor.learn_all(entry.redactor);
        client_.greet(era, [this](const mcp::Message& answer) { on_greeted(answer); });
    }

private:
    void deliver(const routing::Delivery& delivery) override {
        if (delivery.is_final) {
            answer_ = concatenate(delivery.pieces);
            is_supervisors_answer_ = delivery.outcome.kind == routing::Outcome::Kind::server_failed;
            answered_.schedule();
        }
    }
    std::size_t queued() const override { return 0; }
    void pause(bool /*paused*/) override {}
    void on_closed(Reason /*reason*/) override {}

    void on_change() override {
        if (supervisor_.is_empty()) {
            supervisor_.loop().stop();
        }
    }

    void on_stray(const supervisor::Journal& server, std::string_view line) override {
        if (server_ != nullptr && &server == &server_->journal() &&
            result_.stray.size() < most_stray_lines) {
            result_.stray.push_back(shorten(server.redactor.show(trim(line)), 200));
        }
    }

    void take_answer() {
        if (session_.is_open()) {
            client_.take(std::exchange(answer_, {}));
        }
    }

    void on_greeted(const mcp::Message& answer) {
        if (answer.is_error) {
            take_error(answer, Outcome::refused, "it refuses the handshake");
            return;
        }
        if (auto fault = client_.era() == mcp::Era::legacy ? fault_in_welcome(answer.body) : "";
            !fault.empty()) {
            conclude(Outcome::failed, {std::move(fault)});
            return;
        }
        result_.took = supervisor_.loop().now() - session_.instance()->status().launched_at;
        if (json::find(answer.body, {"capabilities", "tools"}).empty()) {
            conclude(Outcome::answered);
            return;
        }
        list_due_.set_after(server_->definition().settings.start_timeout);
        client_.request(
            mcp::name_of(mcp::Method::list_tools), "{}", [this](const mcp::Message& list) {
                if (list.is_error) {
                    take_error(list, Outcome::failed, "it fails tools/list");
                } else {
                    const auto fault = fault_in_tools(list.body);
                    conclude(fault.empty() ? Outcome::answered : Outcome::failed, {fault});
                }
            });
    }

    void take_error(const mcp::Message& answer, Outcome outcome, const std::string& cause) {
        const auto text = json::unquote(json::member(answer.body, "message"));
        const auto& redactor = server_->redactor();
        if (!is_supervisors_answer_) {
            conclude(outcome, {cause}, {shorten(redactor.redact(printable(text)), kib)});
            return;
        }
        auto lines = split(text, "\n");
        std::erase(lines, "Its last output:");
        const auto subject =
            redactor.redact(fmt::format("{}{} ", mcp::signature, printable(server_->name())));
        const auto first = lines.at(0).substr(text.starts_with(subject) ? subject.size() : 0);
        conclude(Outcome::failed, failure_behind(first), {lines.begin() + 1, lines.end()});
    }

    /// `words` are what our supervisor said of the server. If they are about the end of its
    /// process, the instance has their cause and fix.
    Failure failure_behind(std::string_view words) const {
        const auto& redactor = server_->redactor();
        if (const auto* instance = session_.instance()) {
            if (const auto status = instance->status();
                redactor.redact(status.last_ending) == words) {
                return {"it " + redactor.redact(status.last_cause), std::string(status.last_fix)};
            }
        }
        return {fmt::format("it {}", words)};
    }

    void conclude(Outcome outcome, Failure failure = {}, Strings last_words = {}) {
        if (session_.is_open()) {
            result_.outcome = outcome;
            result_.failure = std::move(failure);
            result_.last_words = std::move(last_words);
            std::erase(result_.last_words, "");
            server_->retire(Reason::requested, {});
        }
    }

    supervisor::Supervisor& supervisor_;
    supervisor::Server* server_;  ///< gone some time after the session has closed
    Probe& result_;
    supervisor::Session session_;
    std::string answer_;
    bool is_supervisors_answer_ = false;
    client::Client client_;
    io::Task answered_;
    io::Timer list_due_;
};

/// Its supervisor doesn't move in, so it writes no log and sweeps nothing.
void probe_in_era(mcp::Era era, const std::vector<config::Entry>& entries,
                  std::vector<Probe>& results, const Environment& environment) {
    io::Loop loop;
    supervisor::Supervisor supervisor(loop, environment);
    std::optional<io::Signal> received;
    std::list<io::SignalHandler> signals;
    for (const io::Signal signal :
         {io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up}) {
        signals.emplace_back(loop, signal, [&, signal] {
            received = signal;
            supervisor.shut_down(Reason::signal, true);
        });
    }
    std::list<Prober> probers;
    for (std::size_t at = 0; at < entries.size(); ++at) {
        if (era == mcp::Era::legacy || results[at].outcome == Outcome::refused) {
            probers.emplace_back(supervisor, entries[at], era, results[at]);
        }
    }
    if (!probers.empty()) {
        loop.run();
    }
    if (received) {
        throw Error(fmt::format("received {}; the probed servers are stopped", name_of(*received)));
    }
}

}  // namespace

std::vector<Probe> probe(const std::vector<config::Entry>& entries,
                         const Environment& environment) {
    std::vector<Probe> results(entries.size());
    probe_in_era(mcp::Era::legacy, entries, results, environment);
    // One that refuses the handshake may speak only the era that has none.
    auto retried = results;
    probe_in_era(mcp::Era::modern, entries, retried, environment);
    for (std::size_t at = 0; at < entries.size(); ++at) {
        if (retried[at].outcome == Outcome::answered) {
            results[at] = std::move(retried[at]);
        }
    }
    return results;
}

}  // namespace mcpvisor::doctor
