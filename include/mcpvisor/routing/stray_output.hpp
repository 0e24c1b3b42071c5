#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::routing {

/// What the server prints that is no message for anyone. It goes to the log, but a faulty answer in
/// it still reaches its call where that is unambiguous.
class StrayOutput {
public:
    StrayOutput(Outlet& outlet, const CallTable& calls) : outlet_(outlet), calls_(calls) {}

    /// Returns the answer in it, fixed, if there is no doubt of it.
    std::optional<std::string> take(const mcp::Message& message, Instant now) {
        using Fault = mcp::Message::Fault;
        if (message.fault == Fault::none) {
            take_misaddressed(message, now);
            return std::nullopt;
        }
        const bool lacks_only_version = message.fault == Fault::not_rpc &&
                                        message.kind == mcp::Message::Kind::response &&
                                        message.body.starts_with('{');
        if (lacks_only_version && calls_.contains(read_call_id(message.id))) {
            warn_once(R"(answers without "jsonrpc":"2.0", which clients refuse; mcpvisor adds it)");
            return json::with(message.text, {"jsonrpc"}, R"("2.0")");
        }
        return take_text(message.text, now);
    }

    void note_answered(CallId id) { last_answered_ = id; }

    /// A doubtful answer is kept back for a moment, in case a proper one follows.
    std::optional<std::string> take_due(Instant now) {
        const auto due = std::ranges::find_if(
            doubtful_, [&](const auto& entry) { return entry.second.due <= now; });
        if (due == doubtful_.end()) {
            return std::nullopt;
        }
        auto answer = doubtful_.extract(due);
        if (calls_.contains(answer.key())) {
            if (answer.mapped().follows_text) {
                warn_once(glued);
            }
            return std::move(answer.mapped().text);
        }
        // A proper answer has come, so an error was about something else.
        answers_notifications_ |= mcp::scan(answer.mapped().text).is_error;
        return take_due(now);
    }

    Instant deadline() const { return earliest(doubtful_, &Doubtful::due); }

private:
    static constexpr Duration wait_after_text = 500ms;
    /// Longer, since the call may well be running.
    static constexpr Duration wait_after_no_id = 3s;
    static constexpr std::string_view glued =
        "prints text with no newline before an answer, which clients then miss; it must log to "
        "stderr";

    struct Doubtful {
        std::string text;
        Instant due;
        bool follows_text = false;
    };

    void take_misaddressed(const mcp::Message& answer, Instant now) {
        const CallId id = read_call_id(answer.id);
        const auto open = calls_.select([](const Call& call) {
            return call.request.session && !mcp::is_stream(call.request.method);
        });
        if (calls_.has_issued(id)) {
            // Once, it is late for a cancelled request, or a duplicate.
            if (std::exchange(last_closed_, id) == id && !open.empty()) {
                outlet_.log_stray(answer.text);
                warn_once("answers one id again and again; it must repeat each request's own");
            } else if (id == last_answered_) {
                warn_once("answered one request twice; it must answer each only once");
            }
            return;
        }
        outlet_.log_stray(answer.text);
        answers_notifications_ |= answer.id.empty() && open.empty();
        const bool is_failure = answer.is_error && json::member(answer.body, "code") != "-32601";
        const bool has_one_possible_cause = open.size() == 1 && !answers_notifications_;
        if (!answer.id.empty()) {
            warn_once("answered with an id that no request has; it must repeat the request's own");
        } else if (is_failure && has_one_possible_cause) {
            keep_back(open[0], {json::with(answer.text, {"id"}, std::to_string(open[0].value)),
                                now + wait_after_no_id});
        } else {
            warn_once(
                "sent an answer with no id, which may be to a notification or to any request; "
                "it must answer only requests, each by its id");
        }
    }

    std::optional<std::string> take_text(std::string_view line, Instant now) {
        const auto answer = mcp::find_glued_answer(line);
        const auto before = line.substr(0, line.size() - answer.size());
        // After a space it may also be a log line that quotes an answer.
        if (answer.empty() || before.ends_with(' ') || before.ends_with('\t')) {
            outlet_.log_stray(line);
            if (trim(line) == "{") {
                warn_once("prints JSON over several lines; each message must be on one");
            }
            keep_back(read_call_id(mcp::scan(answer).id),
                      {std::string(answer), now + wait_after_text, true});
            return std::nullopt;
        }
        outlet_.log_stray(before);
        warn_once(glued);
        return std::string(answer);
    }

    void keep_back(CallId id, const Doubtful& answer) {
        if (calls_.contains(id)) {
            doubtful_.try_emplace(id, answer);
        }
    }

    void warn_once(std::string_view text) {
        if (warnings_.insert(text).second) {
            outlet_.warn(Reason::protocol, std::string(text));
        }
    }

    Outlet& outlet_;
    const CallTable& calls_;
    std::map<CallId, Doubtful> doubtful_;
    std::set<std::string_view> warnings_;
    CallId last_answered_;
    CallId last_closed_;  ///< that the server has answered nonetheless
    bool answers_notifications_ = false;
};

}  // namespace mcpvisor::routing
