#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fake_profiles.hpp"
#include "mcpvisor/policy/relay.hpp"

namespace mcpvisor::testing {

/// A relay between scripted clients and a scripted server, on a fake clock.
///
/// Messages are written short: `'id':1,'method':'ping'` stands for a whole JSON-RPC object, and
/// `~/` for the prefix of MCP's own keys. Several are joined by " | ".
class Bench : public policy::Host {
public:
    using What = lifecycle::News::What;

    /// Ends the `params` of a modern request.
    static inline const std::string modern = "'_meta':{'~/protocolVersion':'2026-07-28'}}";

    explicit Bench(bool is_watched = true) : relay({"demo", is_watched}, settings, *this) {}
    virtual ~Bench() = default;

    void client(const std::string& members, unsigned number = 1) {
        client_line(expand(members), number);
    }
    void client_line(const std::string& line, unsigned number = 1, bool is_outline = false) {
        if (heard_.try_emplace(number).second) {
            relay.sessions().join(SessionId{number}, policy::SessionKind::conversation);
        }
        relay.sessions().receive(SessionId{number}, {line, is_outline}, {}, now);
        settle();
    }
    void admit_guest(unsigned number) {
        heard_.try_emplace(number);
        relay.sessions().join(SessionId{number}, policy::SessionKind::guest);
    }
    void server(const std::string& members) { server_line(expand(members)); }
    void server_line(const std::string& line, bool is_outline = false) {
        relay.from_server({line, is_outline}, now);
        settle();
    }
    /// Answers the request that the server was sent last.
    void reply(const std::string& result = "{}") {
        server("'id':" + last_id + ",'result':" + result);
    }

    /// What the server, or a client, has been sent since the last look.
    std::string sent() { return join(std::exchange(sent_, {}), " | "); }
    std::string heard(unsigned number = 1) {
        return join(std::exchange(heard_[number], {}), " | ");
    }
    void forget() {
        sent_.clear();
        for (auto& [number, lines] : heard_) {
            lines.clear();
        }
    }

    void command(const lifecycle::Input& input) {
        relay.step(input, now);
        settle();
    }
    void news(What what, int code = 0) {
        command(lifecycle::News{what, relay.machine().generation(), {code}});
    }
    void exit(int code = 0) {
        news(What::exited, code);
        news(What::output_closed);
        news(What::tree_gone);
    }
    void leave(unsigned number, std::string_view why = {}) {
        relay.sessions().leave(SessionId{number}, {why});
        settle();
    }
    void settle() { deadline = relay.settle(now); }
    void wait(Duration duration) {
        const Instant end = now + duration;
        while (deadline <= end) {
            REQUIRE(deadline > now);
            now = deadline;
            settle();
        }
        now = end;
    }

    /// The watcher finds a change.
    void edit(const std::string& path = "main.js", bool is_inferred = false) {
        files.changed = files.judged = files.seen.advance();
        files.ordered = is_inferred ? files.ordered : files.changed;
        files.content = digest_of(path, files.content);
        relay.reload().note_changes({{path, now, path == "main.js"}}, now);
        settle();
    }
    /// Up to the new process's greeting.
    void reload() {
        edit();
        REQUIRE(state() == lifecycle::State::stopping);
        exit();
    }

    /// Leaves legacy sessions 1 to `count` initialized.
    void shake_hands(unsigned count = 1) {
        for (unsigned number = 1; number <= count; ++number) {
            client("'id':0,'method':'initialize','params':{'v':1}", number);
            if (number == 1) {
                greet();
            }
            client("'method':'notifications/initialized'", number);
        }
        forget();
    }
    void discover() {
        client("'id':0,'method':'server/discover','params':{" + modern);
        greet();
        forget();
    }
    void greet() { reply("{'capabilities':{'tools':{}}}"); }

    lifecycle::State state() const { return relay.machine().state(); }
    std::uint64_t launches() const { return relay.machine().generation().value; }

    static std::string expand(const std::string& members) {
        return swapped(swapped(std::string(head) + members + "}", "'", "\""), "~/", prefix);
    }

    config::Settings settings;
    policy::Relay relay;
    Instant now{1h};
    Instant deadline = never;
    watch::Verdict files;
    FakeProfiles store{now};
    bool is_reading = false;
    bool is_paused = false;
    bool has_debugger = false;
    std::size_t size = 0;
    std::vector<ProcessUse> tree{{.pid = 1}};
    mutable unsigned tree_reads = 0;
    std::string last_id;
    std::string reports;
    Strings strays;
    Pid server_pid = 0;
    std::map<unsigned, std::string> dismissals;

private:
    static constexpr std::string_view head = "{'jsonrpc':'2.0',";
    static constexpr std::string_view prefix = "io.modelcontextprotocol/";

    static std::string swapped(std::string text, std::string_view old, std::string_view by) {
        for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at)) {
            text.replace(at, old.size(), by);
        }
        return text;
    }
    static std::string abridge(Pieces pieces) {
        std::string text;
        for (const auto piece : pieces) {
            text += piece;
        }
        REQUIRE(mcp::scan(text).fault == mcp::Message::Fault::none);
        text = swapped(swapped(text, "\"", "'"), prefix, "~/");
        return text.substr(head.size(), text.size() - head.size() - 1);
    }

    void to_server(Pieces pieces) override {
        const auto& text = sent_.emplace_back(abridge(pieces));
        if (text.starts_with("'id':") && contains(text, "'method'")) {
            last_id = text.substr(5, text.find(',') - 5);
        }
    }
    void to_client(SessionId session, const routing::Delivery& delivery) override {
        if (!delivery.pieces.empty()) {
            heard_.at(static_cast<unsigned>(session.value)).push_back(abridge(delivery.pieces));
        }
    }
    void report(Event event) override { reports += event.text + "\n"; }
    routing::RequestObserver& observer() override { return observer_; }
    void perform(lifecycle::Effect /*effect*/, Generation /*generation*/) override {}
    bool may_launch() override { return true; }
    std::size_t weigh(std::size_t /*limit*/) const override { return size; }
    bool has_read_input() const override { return is_reading; }
    bool is_output_paused() const override { return is_paused; }
    bool is_debugged() const override { return has_debugger; }
    std::vector<ProcessUse> processes() const override {
        ++tree_reads;
        return tree;
    }
    const watch::Verdict& verdict() const override { return files; }
    void hurry_verdict() override {}
    policy::ProfileStore& profiles() override { return store; }
    void log_stray(std::string_view line) override { strays.emplace_back(line); }
    Pid pid() const override { return server_pid; }
    std::string last_words() override { return "Traceback: hunter2"; }
    std::string redact(std::string_view text) const override {
        return swapped(std::string(text), "hunter2", "***");
    }
    void finished(SessionId session, std::string why) override {
        dismissals[static_cast<unsigned>(session.value)] = std::move(why);
    }

    routing::RequestObserver observer_;
    Strings sent_;
    std::map<unsigned, Strings> heard_;
};

struct UnwatchedBench : Bench {
    UnwatchedBench() : Bench(false) {}
};

/// Equals any text that has these parts in this order.
struct Has {
    Has(std::initializer_list<std::string> wanted) : parts(wanted) {}

    friend bool operator==(const std::string& text, const Has& has) {
        std::size_t at = 0;
        return std::ranges::all_of(has.parts, [&](const std::string& part) {
            at = text.find(part, at);
            return at != std::string::npos;
        });
    }
    friend doctest::String toString(const Has& has) {  // NOLINT(readability-identifier-naming)
        return join(has.parts, " … ").c_str();
    }

    Strings parts;
};

}  // namespace mcpvisor::testing
