#include "mcpvisor/telemetry/usage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "command.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/telemetry/log.hpp"
#include "status_table.hpp"

namespace mcpvisor::cli {
namespace {

using policy::Tally;
using UsageRows = std::vector<std::pair<std::string, Tally>>;

constexpr std::uint64_t bytes_in_token = 4;

std::string usage_json(const UsageRows& rows) {
    using json::Value;
    auto servers = Value::array();
    for (const auto& [name, tally] : rows) {
        const bool is_listed = tally.list.bytes > 0;
        servers.push_back(
            {{"name", name},
             {"sessions", tally.sessions},
             {"calls", tally.calls},
             {"starts", tally.starts},
             {"lastCall",
              json::or_null(tally.calls > 0 ? telemetry::format_time(tally.last_call) : "")},
             {"tools", is_listed ? Value(tally.list.tools) : Value()},
             {"listBytes", is_listed ? Value(tally.list.bytes) : Value()}});
    }
    return json::write({{"servers", std::move(servers)}});
}

std::uint64_t tokens_in(std::uint64_t bytes) {
    return (bytes + bytes_in_token - 1) / bytes_in_token;
}

std::string describe_last_call(const Tally& tally, WallTime now) {
    if (tally.calls == 0) {
        return "never";
    }
    const auto age = std::chrono::floor<std::chrono::seconds>(now - tally.last_call);
    return age < 1s ? "just now" : format_duration(age) + " ago";
}

std::string usage_table(const UsageRows& rows, WallTime now) {
    std::vector<Strings> table{
        {"NAME", "SESSIONS", "CALLS", "STARTS", "LAST CALL", "TOOLS", "LIST", "TOKENS"}};
    for (const auto& [name, tally] : rows) {
        const auto [tools, bytes] = tally.list;
        table.push_back({printable(name), std::to_string(tally.sessions),
                         std::to_string(tally.calls), std::to_string(tally.starts),
                         describe_last_call(tally, now), bytes > 0 ? std::to_string(tools) : "-",
                         bytes > 0 ? format_size(bytes) : "-",
                         bytes > 0 ? fmt::format("~{}", tokens_in(bytes)) : "-"});
    }
    return lay_out(table, false);
}

std::string usage_summary(const UsageRows& rows, std::string_view first_day) {
    std::uint64_t sessions = 0;
    std::uint64_t saved = 0;
    std::uint64_t unused_bytes = 0;
    Strings unused;
    Strings unlisted;
    for (const auto& [name, tally] : rows) {
        sessions += tally.sessions;
        saved += tally.saved_starts();
        if (tally.calls == 0) {
            (tally.list.bytes > 0 ? unused : unlisted).push_back(printable(name));
            unused_bytes += tally.list.bytes;
        }
    }
    auto text = fmt::format(
        "\nCounted since {}, and kept for {} days. TOKENS is an estimate of what\n"
        "the list of tools adds to each prompt, at {} bytes a token.\n",
        first_day, policy::usage_period.count(), bytes_in_token);
    text += saved == 0
                ? "Sleeping saved no start. With --lazy, a server sleeps until it is called.\n"
                : fmt::format("Sleeping saved {}: {} of {} needed no process.\n",
                              counted(saved, "start"), saved, counted(sessions, "session"));
    if (!unused.empty()) {
        text += fmt::format("Never called (about {} in all): {}\n",
                            counted(tokens_in(unused_bytes), "token"), join(unused, ", "));
    }
    if (!unlisted.empty()) {
        text += fmt::format("Never listed tools, so may have failed to start: {}\n",
                            join(unlisted, ", "));
    }
    return unused.empty() && unlisted.empty() ? text + "Every server was called.\n" : text;
}

ExitStatus show_usage(const Arguments& arguments) {
    const WallTime now = std::chrono::system_clock::now();
    const auto report = telemetry::read_usage(io::state_folders_in_use(io::own_environment()), now);
    for (const auto& file : report.unread) {
        complain(fmt::format(
            "some counts may be missing: {} is damaged, unreadable or of a later release", file));
    }
    UsageRows rows(report.servers.begin(), report.servers.end());
    std::ranges::sort(rows, [](const auto& a, const auto& b) {
        return std::tie(b.second.calls, a.first) < std::tie(a.second.calls, b.first);
    });
    if (wants_json(arguments)) {
        print_json(usage_json(rows));
    } else if (rows.empty()) {
        print(fmt::format(
            "No server has run under mcpvisor in the last {} days. To have yours counted,\n"
            "run 'mcpvisor adopt --all --lazy', and restart your clients.\n",
            policy::usage_period.count()));
    } else {
        print(usage_table(rows, now) + usage_summary(rows, report.first_day));
    }
    return ExitStatus::done;
}

}  // namespace

Command usage_command() {
    return {.name = "usage",
            .summary = "Show which servers are called, what their lists cost, and what sleep saved",
            .usages = {"[--json]"},
            .options = {json_option},
            .examples = {{"The servers that nobody has called for 30 days",
                          "mcpvisor usage --json | jq -r '.servers[] | select(.calls == 0).name'"}},
            .run = show_usage};
}

}  // namespace mcpvisor::cli
