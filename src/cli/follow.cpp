#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <utility>

#include "command.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/telemetry/log.hpp"

// logs, events and trace: what has happened, and what goes on happening.
namespace mcpvisor::cli {
namespace {

using control::Fields;

/// Passes the params of the client's notifications to `take`, and warns of any that were dropped.
void take_notifications(control::Client& client, std::function<void(std::string_view)> take) {
    client.on_notification = [take = std::move(take)](const std::string& /*socket*/,
                                                      const mcp::Message& message) {
        if (message.method_name == R"("dropped")") {
            complain(fmt::format("{} lines were dropped, as they weren't read in time",
                                 json::member(message.body, "count")));
        } else {
            take(message.body);
        }
    };
}

/// Runs the client's loop until it is stopped, or nobody reads our stdout any more.
void follow(control::Client& client) {
    io::Loop& loop = client.scope().loop();
    const io::Stream output(loop, io::standard_output, {.broken = [&] { loop.stop(); }});
    loop.run();
}

/// The same, subscribed to every supervisor that there is or comes to be. `notice` is shown once
/// the first have answered.
void follow_all(control::Client& client, std::string method, const std::string& params,
                std::string_view notice = {}) {
    client.subscribe(std::move(method), params, [=](control::Answers answers) {
        const bool is_whole = control::keep_results(answers, complain);
        complain(answers.empty() && is_whole ? "no mcpvisor is running; waiting for one" : notice);
    });
    follow(client);
}

void print_log_line(const Arguments& arguments, std::string_view line) {
    if (!wants_json(arguments)) {
        print(printable(line) + "\n");
        return;
    }
    const auto take_word = [&] {
        const auto word = line.substr(0, line.find(' '));
        line.remove_prefix(std::min(word.size() + 1, line.size()));
        return word;
    };
    const auto time = take_word();
    const auto source = take_word();
    print_json(json::write({{"time", printable(time)},
                            {"source", printable(source.substr(0, source.find(':')))},
                            {"text", printable(line)}}));
}

/// The log of a server that no supervisor has any more: this workspace's, or else the newest.
std::optional<std::string> find_stored_log(const std::string& name) {
    auto own =
        telemetry::log_path(io::state_folder(io::own_environment()), name, io::working_folder());
    if (io::real_disk().kind(own) == Disk::Kind::file) {
        return own;
    }
    const auto prefix = own.substr(0, own.rfind('-') + 1);
    const std::string folder(path::parent(own));
    std::pair<Strings, std::string> newest;
    for (const auto& file : io::list_folder(folder)) {
        if (auto other = path::join(folder, file);
            other.starts_with(prefix) && other.size() == own.size()) {
            newest = std::max(
                newest, {telemetry::read_log(other, 1), other});  // lines begin with their time
        }
    }
    return newest.first.empty() ? std::nullopt : std::optional(newest.second);
}

/// Supervisors of one server share its file, and time puts their lines in order.
Strings merge_logs(const control::Answers& answers) {
    std::set<std::string> seen;
    Strings in_order;
    for (const auto& answer : answers) {
        const auto theirs = Fields(answer.result()).texts("lines");
        std::ranges::copy_if(theirs, std::back_inserter(in_order),
                             [&](const auto& line) { return !seen.contains(line); });
        seen.insert(theirs.begin(), theirs.end());
    }
    if (answers.size() > 1) {
        std::ranges::sort(in_order);
    }
    return in_order;
}

ExitStatus logs(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    const auto count =
        reading("--lines", [&] { return parse_count(arguments.last("--lines").value_or("100")); });
    const bool follows = arguments.has("--follow");
    control::Client client({.is_passive = true, .warn = complain});
    const auto survey = control::survey(client, name);
    control::Survey::Rows rows;
    try {
        rows = survey.choose(name);
    } catch (const Error& error) {
        const auto stored =
            error.status() == ExitStatus::usage ? std::nullopt : find_stored_log(name);
        if (!stored) {
            throw;
        }
        for (const auto& line : telemetry::read_log(*stored, count)) {
            print_log_line(arguments, line);
        }
        complain(follows ? "it isn't running, so there is nothing to follow" : "");
        return ExitStatus::done;
    }

    control::Request request{.method = "server/logs", .timeout = 10s, .subscribes = follows};
    for (const auto& row : rows) {
        request.params.emplace(
            row.socket,
            json::write({{"id", row.listing.id}, {"lines", count}, {"follow", follows}}));
    }
    auto followed = request.params;
    client.on_gone = [&](const std::string& socket) {
        if (followed.erase(socket) > 0 && followed.empty()) {
            client.scope().loop().stop();
        }
    };
    const auto line_of = [](std::string_view params) {
        return Fields(params).text("line").value_or("");
    };
    Strings early;  // new lines that come while another supervisor has yet to give the old
    take_notifications(client, [&](std::string_view params) { early.push_back(line_of(params)); });
    const auto old = merge_logs(client.ask(std::move(request)));
    const auto show = [&](const std::string& line) { print_log_line(arguments, line); };
    std::ranges::for_each(std::span(old).last(std::min<std::size_t>(count, old.size())), show);
    std::ranges::for_each(early, show);
    if (follows && !followed.empty()) {
        client.hang_up_idle();
        take_notifications(client, [&](std::string_view params) { show(line_of(params)); });
        follow(client);
    }
    complain(follows && followed.empty() ? "its supervisor has ended" : "");
    return ExitStatus::done;
}

ExitStatus events(const Arguments& arguments) {
    const auto show = [&](std::string_view event) {
        const Fields fields(event);
        const auto server = fields.text("server").value_or("mcpvisor");
        if (!arguments.operands.empty() && arguments.operands.front() != server &&
            arguments.operands.front() != fields.text("id")) {
            return;
        }
        if (wants_json(arguments)) {
            print_json(event);
        } else {
            print(printable(fmt::format("{} {}: {}", fields.text("time").value_or(""), server,
                                        fields.text("text").value_or(""))) +
                  "\n");
        }
    };
    control::Client client({.is_passive = true, .warn = complain});
    take_notifications(client, show);
    follow_all(client, "events/subscribe", "{}");
    return ExitStatus::done;
}

std::string format_latency(std::string_view milliseconds) {
    const double number = std::strtod(std::string(milliseconds).c_str(), nullptr);
    return number < 10 ? fmt::format("{:.2f} ms", number)
                       : format_duration(std::chrono::milliseconds(std::llround(number)));
}

/// 09:30:00.123 weather #1 <- tools/call forecast  id 4  96 B  1.25 ms  ok
std::string trace_line(const Fields& record) {
    const auto text = [&](std::string_view key) { return record.text(key).value_or(""); };
    const auto clock = text("time");
    const auto tool = record.text("tool");
    Strings parts{
        fmt::format("{} {} #{} {} {}{}", clock.substr(clock.find('T') + 1, 12), text("server"),
                    record.raw("session"), text("direction") == "to_server" ? "->" : "<-",
                    record.text("method").value_or(text("kind")), tool ? " " + *tool : "")};
    if (const auto id = record.text("requestId")) {
        parts.push_back("id " + *id);
    }
    parts.push_back(format_size(record.number("size").value_or(0)));
    if (const auto latency = record.raw("latencyMs"); !latency.empty()) {
        parts.push_back(format_latency(latency));
    }
    if (const auto outcome = record.text("outcome")) {
        parts.emplace_back(trim(fmt::format("{} {}", *outcome, record.raw("code"))));
    }
    if (const auto payload = record.text("payload")) {
        parts.push_back(*payload);
    }
    return printable(join(parts, "  "));
}

/// An id means one process. A name stays with its workspace, through new supervisors too.
json::Value trace_target(control::Client& client, const std::string& target) {
    const auto listing = control::survey(client, target).choose(target).front().listing;
    return listing.id == target
               ? json::Value{{"id", target}}
               : json::Value{{"name", listing.name}, {"workspace", listing.workspace}};
}

ExitStatus trace(const Arguments& arguments) {
    control::Client client({.is_passive = true, .warn = complain});
    auto params = arguments.operands.empty() ? json::Value::object()
                                             : trace_target(client, arguments.operands.front());
    params["payloads"] = arguments.has("--payloads");
    take_notifications(client, [&](std::string_view record) {
        wants_json(arguments) ? print_json(record) : print(trace_line(Fields(record)) + "\n");
    });
    follow_all(client, "traffic/subscribe", json::write_bytes(params), "tracing; Ctrl-C to stop");
    return ExitStatus::done;
}

}  // namespace

Command logs_command() {
    return {
        .name = "logs",
        .summary = "Show what a server printed and what happened to it",
        .usages = {"NAME [OPTIONS]"},
        .options = {{"--follow", "", "Go on printing new lines", 'f'},
                    {"--lines", "N", "How many of the last lines [100]", 'n'},
                    json_option},
        .examples = {{"It works after the server has died, too", "mcpvisor logs weather -n 20"}},
        .operands = {1, 1},
        .run = logs};
}

Command events_command() {
    return {.name = "events",
            .summary = "Follow what happens to every server",
            .usages = {"[NAME] [--json]"},
            .options = {json_option},
            .examples = {{"One JSON object a line", "mcpvisor events --json"}},
            .operands = {0, 1},
            .run = events};
}

Command trace_command() {
    return {
        .name = "trace",
        .summary = "Follow the messages between clients and servers",
        .usages = {"[NAME] [OPTIONS]"},
        .options = {{"--payloads", "", "Show each message too, with the server's secrets masked"},
                    json_option},
        .examples = {{"What your editor and a server say to each other",
                      "mcpvisor trace weather --payloads"},
                     {"Slow calls", "mcpvisor trace --json | jq 'select(.latencyMs > 500)'"}},
        .operands = {0, 1},
        .run = trace};
}

}  // namespace mcpvisor::cli
