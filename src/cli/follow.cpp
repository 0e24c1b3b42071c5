#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/control/subscriber.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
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
    print(json::object({{"time", json::quote(printable(time))},
                        {"source", json::quote(printable(source.substr(0, source.find(':'))))},
                        {"text", json::quote(printable(line))}}) +
          "\n");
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

ExitStatus logs(const Arguments& arguments) {
    const auto& name = arguments.operands.front();
    const auto count =
        reading("--lines", [&] { return parse_count(arguments.last("--lines").value_or("100")); });
    const bool follows = arguments.has("--follow");
    const control::Runtime runtime(io::own_environment());
    control::Supervisors supervisors(runtime, complain, true);
    std::vector<control::Supervisors::Row> rows;
    try {
        rows = supervisors.choose(name);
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

    control::Subscriber subscriber(complain, [&](const mcp::Message& message) {
        print_log_line(arguments, Fields(message.body).text("line").value_or(""));
    });
    std::set<std::string>
        lines;  // supervisors of one server share its file; time puts them in order
    Strings in_order;
    std::set<std::size_t> asked;
    for (const auto& row : rows) {
        if (!asked.insert(row.member).second) {
            continue;
        }
        auto& caller = supervisors.members()[row.member].caller;
        const auto result = caller.call("server/logs",
                                        json::object({{"id", json::quote(row.listing.id)},
                                                      {"lines", std::to_string(count)},
                                                      {"follow", control::json_of(follows)}}),
                                        control::in(10s));
        const auto theirs = Fields(result).texts("lines");
        std::ranges::copy_if(theirs, std::back_inserter(in_order),
                             [&](const auto& line) { return !lines.contains(line); });
        lines.insert(theirs.begin(), theirs.end());
        subscriber.add(std::move(caller));
    }
    if (asked.size() > 1) {
        std::ranges::sort(in_order);
    }
    for (const auto& line :
         std::span(in_order).last(std::min<std::size_t>(count, in_order.size()))) {
        print_log_line(arguments, line);
    }
    if (follows) {
        subscriber.until_all_are_gone();
    }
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
        print((arguments.has(json_option.flag)
                   ? std::string(event)
                   : printable(fmt::format("{} {}: {}", fields.text("time").value_or(""), server,
                                           fields.text("text").value_or("")))) +
              "\n");
    };
    control::Subscriber subscriber(complain,
                                   [&](const mcp::Message& message) { show(message.body); });
    // One that comes later may have had events before we found it.
    subscriber.join_all(
        control::Runtime(io::own_environment()), [&](control::Caller& caller, bool is_late) {
            const auto result =
                caller.call("events/subscribe",
                            json::object({{"recent", control::json_of(is_late)}}), control::in(4s));
            std::ranges::for_each(json::elements(json::member(result, "recent")), show);
        });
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
