#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "mcpvisor/control/subscriber.hpp"
#include "mcpvisor/io/environment.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

std::string format_latency(std::string_view milliseconds) {
    const double number = std::strtod(std::string(milliseconds).c_str(), nullptr);
    return number < 10 ? fmt::format("{:.2f} ms", number)
                       : format_duration(std::chrono::milliseconds(std::llround(number)));
}

/// 09:30:00.123 weather #1 <- tools/call forecast  id 4  96 B  1.25 ms  ok
std::string trace_line(const control::Fields& record) {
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
std::string trace_target(const control::Runtime& runtime, const Arguments& arguments) {
    if (arguments.operands.empty()) {
        return "{}";
    }
    const auto& target = arguments.operands.front();
    const auto listing =
        control::Supervisors(runtime, complain, true).choose(target).front().listing;
    return listing.id == target ? json::object({{"id", json::quote(target)}})
                                : json::object({{"name", json::quote(listing.name)},
                                                {"workspace", json::quote(listing.workspace)}});
}

ExitStatus trace(const Arguments& arguments) {
    const control::Runtime runtime(io::own_environment());
    const auto params = json::with(trace_target(runtime, arguments), {"payloads"},
                                   control::json_of(arguments.has("--payloads")));
    control::Subscriber subscriber(complain, [&](const mcp::Message& message) {
        print((arguments.has(json_option.flag) ? std::string(message.body)
                                               : trace_line(control::Fields(message.body))) +
              "\n");
    });
    subscriber.join_all(
        runtime,
        [&](control::Caller& caller, bool /*is_late*/) {
            caller.call("traffic/subscribe", params, control::in(4s));
        },
        "tracing; Ctrl-C to stop");
    return ExitStatus::done;
}

}  // namespace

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
