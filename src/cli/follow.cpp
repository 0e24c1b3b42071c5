#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/telemetry/log.hpp"
#include "supervisors.hpp"

// logs and events: what has happened, and what goes on happening.
namespace mcpvisor::cli {
namespace {

using control::Fields;

void print_log_line(const Arguments& arguments, std::string_view line) {
    if (!arguments.has(json_option.flag)) {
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
        if (arguments.has(json_option.flag)) {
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

}  // namespace mcpvisor::cli
