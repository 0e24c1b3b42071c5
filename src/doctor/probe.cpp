#include "probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "mcpvisor/app/one_off.hpp"
#include "mcpvisor/client/client.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::doctor {
namespace {

using Outcome = Probe::Outcome;

constexpr std::size_t most_stray_lines = 5;

config::Definition as_probed(const config::Entry& entry) {
    auto definition = entry.definition;
    definition.settings.keep_launcher |=
        !is_supervised(entry);  // a client has no release to go back to
    return definition;
}

/// The one client of one server.
class Prober final : supervisor::Client, supervisor::Observer {
public:
    Prober(supervisor::Server& server, const config::Entry& entry, mcp::Era era, Probe& result)
        : Observer(server.journal().observers()),
          server_(&server),
          eof_timeout_(entry.definition.settings.eof_timeout),
          result_(result = {.era = era}),
          session_(*server_, *this, entry.definition.cwd),
          client_([this](std::string_view line) { session_.receive(mcp::Line{line}); },
                  [](const mcp::Message& /*notification*/) {}),
          answered_(server_->loop(), [this] { take_answer(); }),
          list_due_(server_->loop(),
                    [this] { conclude(Outcome::failed, {"it never answers tools/list"}); }) {
        server_->journal().redactor.learn_all(entry.redactor);
        client_.greet(era, [this](const mcp::Message& answer) { on_greeted(answer); });
        instance_ = session_.instance();
        instance_id_ = instance_ == nullptr ? "" : instance_->id();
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

    void on_event(const Event& event) override {
        if (instance_ == nullptr || event.id != instance_id_) {
            return;
        }
        if (event.reason == Reason::protocol && result_.breaches.size() < most_stray_lines) {
            result_.breaches.push_back(event.text.substr(0, event.text.find(';')));
        }
        if (instance_->machine().ignores_eof() && eof_timeout_ > 0s) {
            result_.outlived_input = eof_timeout_;
        }
    }

    void on_stray(const supervisor::Journal& server, std::string_view line) override {
        if (&server == &server_->journal() && result_.stray.size() < most_stray_lines) {
            result_.stray.push_back(
                shorten(strays_.next(printable(server.redactor.redact(trim(line)))), 200));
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
        if (auto fault = fault_in_welcome(answer.body, result_.era); !fault.empty()) {
            conclude(Outcome::failed, {std::move(fault)});
            return;
        }
        note_flaws(answer, result_.era == mcp::Era::modern ? mcp::Method::discover
                                                           : mcp::Method::initialize);
        result_.took = server_->loop().now() - session_.instance()->status().launched_at;
        if (json::find(answer.body, {"capabilities", "tools"}).empty()) {
            conclude(Outcome::answered);
            return;
        }
        list_due_.set_after(server_->definition().settings.start_timeout);
        listing_.emplace(client_, mcp::Method::list_tools, "tools",
                         [this](const mcp::Message& page) { on_page(page); });
    }

    /// Each once, however many pages have it.
    void note_flaws(const mcp::Message& answer, mcp::Method method) {
        for (auto& flaw : answer.is_error ? Findings{} : judge_answer(answer.text, method)) {
            if (std::ranges::count(result_.flaws, flaw.cause, &Finding::cause) == 0) {
                result_.flaws.push_back(std::move(flaw));
            }
        }
    }

    void on_page(const mcp::Message& page) {
        note_flaws(page, mcp::Method::list_tools);
        if (page.is_error) {
            take_error(page, Outcome::failed, "it fails tools/list");
        } else if (auto fault = fault_in_tools(page.body); !fault.empty()) {
            conclude(Outcome::failed, {std::move(fault)});
        } else if (listing_ && listing_->is_done()) {
            try {
                result_.tools = listing_->entries();
                conclude(Outcome::answered);
            } catch (const Error& error) {
                conclude(Outcome::failed, error.failure());
            }
        }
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
            // One that has failed would only sit out its `eofTimeout`.
            server_->retire(Reason::requested, {}, outcome != Outcome::answered);
        }
    }

    supervisor::Server* server_;  ///< gone some time after the session has closed
    const supervisor::Instance* instance_ = nullptr;  ///< there for as long as it has events
    std::string instance_id_;
    secrets::LineRedactor strays_{server_->redactor()};
    Duration eof_timeout_;
    Probe& result_;
    supervisor::Session session_;
    std::string answer_;
    bool is_supervisors_answer_ = false;
    client::Client client_;
    std::optional<client::Listing> listing_;
    io::Task answered_;
    io::Timer list_due_;
};

/// Of each entry that has no result yet, or has refused the other era.
void probe_in_era(mcp::Era era, const std::vector<config::Entry>& entries,
                  std::vector<Probe>& results, const Environment& environment) {
    app::OneOff host(environment);
    std::list<Prober> probers;
    for (std::size_t at = 0; at < entries.size(); ++at) {
        if (results[at].era == mcp::Era::unknown || results[at].outcome == Outcome::refused) {
            probers.emplace_back(host.add(as_probed(entries[at])), entries[at], era, results[at]);
        }
    }
    host.finish();
    if (const auto signal = host.signal()) {
        io::die_of(*signal);
    }
}

}  // namespace

std::vector<Probe> probe(const std::vector<config::Entry>& entries, mcp::Era era,
                         const Environment& environment) {
    std::vector<Probe> results(entries.size());
    if (era != mcp::Era::unknown) {
        probe_in_era(era, entries, results, environment);
        for (auto& result : results) {
            if (result.outcome == Outcome::refused) {
                result.failure = {fmt::format("it refuses the {} era",
                                              era == mcp::Era::modern ? "modern" : "legacy"),
                                  "leave out --era, unless it is meant to speak that one"};
            }
        }
        return results;
    }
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
