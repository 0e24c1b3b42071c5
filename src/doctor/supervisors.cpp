#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "checks.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::doctor {
namespace {

std::string text_at(std::string_view object, json::Path path) {
    return json::unquote(json::find(object, path));
}

Findings judge_age(const Socket& socket, const std::string& who, std::string_view self,
                   std::string_view own_version) {
    const auto version = text_at(self, {"version"});
    if (is_older_version(own_version, version)) {
        return {
            {Kind::outdated, Weight::warning,
             fmt::format("{} is version {}, and this binary only {}", who, version, own_version),
             "upgrade this one, or remove it from PATH"}};
    }
    std::string how;
    if (is_older_version(version, own_version)) {
        how = fmt::format("is version {}, older than this binary's {}", version, own_version);
    } else if (socket.program == platform::ProgramAge::replaced) {
        how = "runs a binary that has since been replaced or removed";
    } else if (socket.program == platform::ProgramAge::older) {
        how = "runs an older build than this binary";
    } else {
        return {};
    }
    if (!socket.is_daemons) {
        return {{Kind::outdated, Weight::warning, who + " " + how, "have its client restart it"}};
    }
    return {{Kind::outdated, Weight::problem, who + " " + how,
             json::member(self, "onDemand") == "true"
                 ? "mcpvisor shutdown; each connect starts the new one on its next request"
                 : "restart mcpvisor serve; under systemd, systemctl --user restart mcpvisor"}};
}

Findings judge_rows(std::string_view rows) {
    Findings findings;
    for (const auto row : json::elements(rows)) {
        const auto state = text_at(row, {"state"});
        if (state != "failed" && state != "backoff") {
            continue;
        }
        const auto problem = text_at(row, {"problem"});
        const auto why = problem.empty() ? text_at(row, {"lastStop", "text"}) : problem;
        findings.push_back(
            {.kind = Kind::failing,
             .weight = Weight::problem,
             .cause = fmt::format("it is down in {}: {}", text_at(row, {"workspace"}),
                                  why.substr(0, why.find('\n'))),
             .fix = fmt::format("see mcpvisor logs {0}, then mcpvisor restart {0}",
                                text_at(row, {"id"})),
             .server = text_at(row, {"name"})});
        if (auto line = text_at(row, {"lastStop", "output"}); problem.empty() && !line.empty()) {
            findings.back().output = {std::move(line)};
        }
    }
    return findings;
}

/// Servers that run more than once only because their clients' variables differ.
Findings judge_sharing(std::string_view rows) {
    std::map<std::pair<std::string, std::string>, std::set<std::string>> by_server;
    for (const auto row : json::elements(rows)) {
        for (const auto name : json::elements(json::member(row, "differingEnv"))) {
            by_server[{text_at(row, {"name"}), text_at(row, {"workspace"})}].insert(
                json::unquote(name));
        }
    }
    Findings findings;
    for (const auto& [server, variables] : by_server) {
        Strings flags;
        for (const auto& name : variables) {
            if (name != "PATH") {
                flags.push_back("--drop-env " + command::quote(name));
            }
        }
        Strings fixes;
        if (!flags.empty()) {
            fixes.push_back(
                fmt::format("drop those that it doesn't need: mcpvisor adopt {} -- {}; "
                            "in servers.json, the key is dropEnv",
                            command::quote(server.first), join(flags, " ")));
        }
        if (variables.contains("PATH")) {
            fixes.emplace_back("set one PATH in its entry's env");
        }
        findings.push_back({.kind = Kind::unshared,
                            .weight = Weight::warning,
                            .cause = fmt::format(
                                "its sessions in {} don't share a process, as they differ in {}",
                                server.second, list_some({variables.begin(), variables.end()}, 10)),
                            .fix = join(fixes, "; "),
                            .server = server.first});
    }
    return findings;
}

}  // namespace

Findings judge_failed_starts(std::vector<telemetry::FailedStart> failures, const Report& report,
                             WallTime now) {
    std::erase_if(failures, [&](const telemetry::FailedStart& failed) {
        const auto has_answered = [&](const Report::ProbeRow& row) {
            return row.server == failed.name && row.answer;
        };
        const auto explains_it = [&](const Finding& one) {
            return one.server == failed.name && one.weight == Weight::problem &&
                   (one.kind == Kind::command || one.kind == Kind::handshake);
        };
        return std::ranges::any_of(report.probes, has_answered) ||
               std::ranges::any_of(report.findings, explains_it);
    });
    Findings findings;
    for (const auto& [failed, workspaces] : telemetry::group_failures(failures)) {
        findings.push_back(
            {.kind = Kind::failing,
             .weight = Weight::warning,
             .cause = fmt::format("it failed at launch {}, in {}: it {}", failed.occasion(now),
                                  list_some(workspaces, 3), failed.failure.cause),
             .fix = fmt::format("{}; then have its client start it again",
                                failed.failure.fix.empty()
                                    ? "see mcpvisor logs " + command::quote(failed.name)
                                    : failed.failure.fix),
             .server = failed.name,
             .output = failed.output});
    }
    return findings;
}

Findings judge_socket(const Socket& socket, std::string_view own_version) {
    const auto who =
        fmt::format("{} (pid {})", socket.is_daemons ? "the daemon" : "a run", socket.pid);
    if (socket.state == Socket::State::stale) {
        return {{.kind = Kind::stale_file,
                 .weight = Weight::warning,
                 .cause = "nobody listens on this socket",
                 .fix = "mcpvisor doctor --fix removes it",
                 .file = socket.path}};
    }
    if (const auto& refusal = socket.refusal) {
        return {finding_of(Kind::unresponsive, Weight::problem,
                           {who + " refuses to answer: " + refusal->cause, refusal->fix},
                           "restart it")};
    }
    if (socket.state == Socket::State::silent) {
        return {{.kind = Kind::unresponsive,
                 .weight = Weight::problem,
                 .cause = who + " doesn't answer",
                 .fix = "if it is suspended, send it SIGCONT; if not, end it",
                 .file = socket.path}};
    }
    const auto selves = json::elements(json::member(socket.status, "supervisors"));
    const std::string_view self = selves.empty() ? "{}" : selves.front();
    auto findings = judge_age(socket, who, self, own_version);
    for (const auto problem : json::elements(json::member(self, "problems"))) {
        findings.push_back({Kind::config, Weight::problem,
                            "the daemon keeps the last good version of " + json::unquote(problem),
                            "correct the file"});
    }
    const auto rows = json::member(socket.status, "servers");
    append(findings, judge_rows(rows));
    append(findings, judge_sharing(rows));
    return findings;
}

}  // namespace mcpvisor::doctor
