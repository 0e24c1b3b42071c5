#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/npx_folder.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "probe.hpp"

namespace mcpvisor::doctor {
namespace {

/// How many of the lines are what npm, pnpm or Yarn prints before each script.
std::size_t banner_length(const Strings& lines) {
    std::size_t at = 0;
    if (!lines.empty() && lines.front().starts_with("yarn run v")) {
        for (at = 1; at < lines.size() && lines[at].starts_with("$ ");) {
            ++at;
        }
    }
    // "> NAME@VERSION SCRIPT" or "> SCRIPT", then "> COMMAND".
    const auto is_heading = [](const std::string& line) {
        const auto words = split(line, " ");
        return line.starts_with("> ") &&
               (words.size() == 2 || (words.size() > 2 && contains(words[1], "@")));
    };
    while (at + 1 < lines.size() && is_heading(lines[at]) && lines[at + 1].starts_with("> ")) {
        at += 2;
    }
    return at;
}

Findings judge_stray(const Strings& stray, const config::Entry& entry) {
    const auto banner_end = stray.begin() + static_cast<std::ptrdiff_t>(banner_length(stray));
    Findings findings;
    if (banner_end != stray.begin() && !is_supervised(entry)) {
        findings.push_back({.kind = Kind::stray_output,
                            .weight = Weight::warning,
                            .cause =
                                "its package manager prints a banner to stdout, where a client "
                                "expects only JSON-RPC",
                            .fix = "add --silent after npm, pnpm or yarn; or put mcpvisor in "
                                   "front of it, as mcpvisor adopt does",
                            .output = {stray.begin(), banner_end}});
    }
    if (banner_end != stray.end()) {
        findings.push_back({.kind = Kind::stray_output,
                            .weight = Weight::warning,
                            .cause = "it prints to stdout, where a client expects only JSON-RPC",
                            .fix = "have it log to stderr; until then, mcpvisor in front of it "
                                   "sends such lines to the log",
                            .output = {banner_end, stray.end()}});
    }
    return findings;
}

std::string complaint_of(const Probe& probe) {
    return probe.failure.text() + "\n" + join(probe.last_words, "\n");
}

/// It writes that header, or complains that we don't.
bool frames_with_headers(const Probe& probe) {
    const auto is_header = [](const std::string& line) {
        return lowercase(line).starts_with("content-length:");
    };
    const auto complaint = lowercase(complaint_of(probe));
    const bool misses_it =
        contains(complaint, "content-length") && !contains(complaint, "content-type");
    return probe.outcome != Probe::Outcome::answered &&
           (misses_it || std::ranges::any_of(probe.stray, is_header));
}

/// `given` are the server's variables, and `users` those of the user's shell.
Finding judge_failure(const Probe& probe, const Environment& given, const Environment& users) {
    auto finding = finding_of(Kind::handshake, Weight::problem, probe.failure,
                              "correct what it complains of, or check its args and env");
    finding.output = probe.last_words;
    const auto complaint = complaint_of(probe);
    for (const auto word : split(complaint, " \t\n:;,.'\"`$(){}[]")) {
        if (word.size() > 3 && users.contains(word) && !given.contains(word)) {
            finding.fix = fmt::format(
                "it names {}, which this shell has but the probe and the daemon don't pass on; "
                "put that in its env or passEnv",
                word);
        }
    }
    if (const auto folder = command::half_installed_folder(complaint); !folder.empty()) {
        finding.fix = fmt::format(
            "npx may have left its package half installed; remove the folder {}", folder);
    }
    return finding;
}

}  // namespace

std::string why_not_probe(const Subject& subject, const Findings& found,
                          const std::vector<Socket>& sockets) {
    const auto& definition = subject.entry.definition;
    if (!subject.why_not_run.empty()) {
        return std::string(subject.why_not_run);
    }
    if (std::ranges::count(found, Weight::problem, &Finding::weight) > 0) {
        return "its command needs fixing first";
    }
    const auto is_it = [&](std::string_view row) {
        return json::unquote(json::member(row, "name")) == definition.name &&
               json::member(row, "pid") != "null";
    };
    const auto runs_it = [&](const Socket& socket) {
        return std::ranges::any_of(json::elements(json::member(socket.status, "servers")), is_it);
    };
    if (definition.settings.share == config::Share::single &&
        std::ranges::any_of(sockets, runs_it)) {
        return "it is running, and its share is single";
    }
    return {};
}

std::string fault_in_welcome(std::string_view result, mcp::Era era) {
    if (era == mcp::Era::modern) {
        const bool is_whole = json::member(result, "supportedVersions").starts_with('[') &&
                              json::member(result, "capabilities").starts_with('{');
        return is_whole
                   ? ""
                   : "its answer to server/discover needs both supportedVersions and capabilities";
    }
    const auto version = json::unquote(json::member(result, "protocolVersion"));
    if (version.size() != std::string_view("2025-11-25").size() || !version.starts_with("20")) {
        return "its answer to initialize has no protocolVersion such as 2025-11-25";
    }
    for (const std::string_view key : {"capabilities", "serverInfo"}) {
        if (!json::member(result, key).starts_with('{')) {
            return fmt::format("its answer to initialize has no {} object", key);
        }
    }
    for (const std::string_view key : {"name", "version"}) {
        if (!json::find(result, {"serverInfo", key}).starts_with('"')) {
            return fmt::format("its serverInfo has no {} string", key);
        }
    }
    return {};
}

std::string fault_in_tools(std::string_view result) {
    const auto tools = json::member(result, "tools");
    for (const auto tool : json::elements(tools)) {
        const auto name = json::member(tool, "name");
        if (!name.starts_with('"') || !json::member(tool, "inputSchema").starts_with('{')) {
            return fmt::format("its tool {} needs both a name and an inputSchema",
                               shorten(name.empty() ? tool : name, 60));
        }
    }
    return tools.starts_with('[') ? "" : "its answer to tools/list has no tools array";
}

Findings judge_probe(const Probe& probe, const config::Entry& entry,
                     const Environment& environment) {
    if (frames_with_headers(probe)) {
        return attribute(
            {{.kind = Kind::handshake,
              .weight = Weight::problem,
              .cause =
                  "it frames messages with headers, as a language server does, but MCP has one "
                  "message on each line",
              .fix = "have it drop the Content-Length header, and end each message with a newline",
              .output = probe.stray}},
            entry);
    }
    Findings findings;
    if (probe.outcome != Probe::Outcome::answered) {
        findings.push_back(judge_failure(probe, entry.definition.environment(), environment));
    }
    for (const auto& breach : probe.breaches) {
        // With mcpvisor in front, no client sees it.
        findings.push_back({Kind::handshake,
                            is_supervised(entry) ? Weight::warning : Weight::problem,
                            "it " + breach,
                            "have it answer each request, and nothing else, with one line of "
                            "JSON-RPC 2.0 that repeats the id"});
    }
    append(findings, probe.flaws);
    append(findings, judge_tools(probe.tools, probe.era));
    append(findings, judge_stray(probe.stray, entry));
    if (probe.outlived_input) {
        findings.push_back(
            {Kind::end_of_input, Weight::warning,
             fmt::format("it was still running {} after the end of its input, so it would outlive "
                         "a client that crashes",
                         format_duration(*probe.outlived_input)),
             "have it exit when stdin closes; a timer or an open socket may be keeping it alive"});
    }
    return attribute(std::move(findings), entry);
}

}  // namespace mcpvisor::doctor
