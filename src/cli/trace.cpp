#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "mcpvisor/mcp/json_value.hpp"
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
        arguments.has(json_option.flag) ? print_json(record)
                                        : print(trace_line(control::Fields(record)) + "\n");
    });
    follow_all(client, "traffic/subscribe", json::write_bytes(params), "tracing; Ctrl-C to stop");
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
