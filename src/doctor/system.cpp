#include "system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::doctor {
namespace {

/// Descriptors that a fork has shared count twice, so only a refusal proves that none is left.
Findings judge_limit(std::string_view what, platform::WatchLimits::Limit limit, std::size_t advised,
                     std::size_t platform::Process::* held,
                     const platform::ProcessTable& processes) {
    std::size_t used = 0;
    std::map<std::string, std::size_t> by_name;
    for (const auto& [pid, process] : processes) {
        used += process.*held;
        by_name[process.name] += process.*held;
    }
    const bool is_near = limit.most > 0 && used >= limit.most - (limit.most / 10);
    if (!limit.is_reached && !is_near) {
        return {};
    }
    auto text =
        limit.is_reached
            ? fmt::format("no inotify {} are left, so files are polled and reloads lag", what)
            : fmt::format("about {} of {} inotify {} are in use", used, limit.most, what);
    if (used > 0) {
        const auto& most =
            *std::ranges::max_element(by_name, {}, [](const auto& pair) { return pair.second; });
        text += fmt::format("; {} holds {}", most.first, most.second);
    }
    return {{Kind::inotify, limit.is_reached ? Weight::problem : Weight::warning, std::move(text),
             fmt::format("sudo sysctl fs.inotify.max_user_{}={}, and put that in /etc/sysctl.d",
                         what, std::max(advised, 2 * limit.most))}};
}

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
        findings.push_back({.kind = Kind::failing,
                            .weight = Weight::problem,
                            .text = fmt::format("it is down in {}: {}", text_at(row, {"workspace"}),
                                                why.substr(0, why.find('\n'))),
                            .mend = fmt::format("see mcpvisor logs {0}, then mcpvisor restart {0}",
                                                text_at(row, {"id"})),
                            .server = text_at(row, {"name"})});
    }
    return findings;
}

}  // namespace

Findings judge_inotify(const platform::WatchLimits& limits,
                       const platform::ProcessTable& processes) {
    auto findings = judge_limit("instances", limits.instances, 1024,
                                &platform::Process::inotify_instances, processes);
    append(findings, judge_limit("watches", limits.watches, 524'288,
                                 &platform::Process::inotify_watches, processes));
    return findings;
}

Findings judge_socket(const Socket& socket, std::string_view own_version) {
    const auto who =
        fmt::format("{} (pid {})", socket.is_daemons ? "the daemon" : "a run", socket.pid);
    if (socket.state == Socket::State::stale) {
        return {{.kind = Kind::stale_file,
                 .weight = Weight::warning,
                 .text = "nobody listens on this socket",
                 .mend = "mcpvisor doctor --fix removes it",
                 .file = socket.path}};
    }
    if (!socket.refusal.empty()) {
        return {restate(Kind::unresponsive, Weight::problem,
                        who + " refuses to answer: " + socket.refusal, "restart it")};
    }
    if (socket.state == Socket::State::silent) {
        return {{.kind = Kind::unresponsive,
                 .weight = Weight::problem,
                 .text = who + " doesn't answer",
                 .mend = "if it is suspended, send it SIGCONT; if not, end it",
                 .file = socket.path}};
    }
    const auto selves = json::elements(json::member(socket.status, "supervisors"));
    const std::string_view self = selves.empty() ? "{}" : selves.front();
    auto findings = judge_age(socket, who, self, own_version);
    for (const auto problem : json::elements(json::member(self, "problems"))) {
        findings.push_back(
            restate(Kind::config, Weight::problem,
                    "the daemon keeps the last good version of " + json::unquote(problem),
                    "mend the file"));
    }
    append(findings, judge_rows(json::member(socket.status, "servers")));
    return findings;
}

}  // namespace mcpvisor::doctor
