#include "entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "containers.hpp"
#include "installs.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/watch/inference.hpp"

namespace mcpvisor::doctor {
namespace {

using config::Definition;

class Examiner {
public:
    Examiner(const Subject& subject, const Environment& environment, const Disk& disk)
        : subject_(subject),
          definition_(subject.entry.definition),
          environment_(environment),
          disk_(disk),
          launch_(command_of(definition_, disk)) {}

    Finding explain(const Error& obstacle) const {
        auto finding = restate(Kind::command, Weight::problem, obstacle.what(), "mend its command");
        const auto installs = find_installs(path::name(definition_.command), environment_, disk_);
        if (obstacle.status() == ExitStatus::not_found && !installs.empty()) {
            finding.mend = contains(definition_.command, "/")
                               ? fmt::format("{} has {}: make that the command",
                                             installs.front().manager, installs.front().program)
                               : mend_by(installs.front());
        }
        return finding;
    }

    /// A full path to `npx` is no cure for a bare `PATH`, since that asks `env` for `node`.
    Findings check_program() const {
        const auto interpreter = interpreter_of(locate(definition_.command).value_or(""));
        if (!interpreter.empty() && !launch_.files.is_file(locate(interpreter).value_or(""))) {
            const auto installs = find_installs(path::name(interpreter), environment_, disk_);
            return {
                {Kind::command, Weight::problem,
                 fmt::format("{} needs {}, which is not found", definition_.command, interpreter),
                 installs.empty() || contains(interpreter, "/")
                     ? "install it, or mend the #! line, which must not end in a carriage return"
                     : mend_by(installs.front())}};
        }
        const auto findings = check_desktop_path(definition_.command);
        return findings.empty() ? check_desktop_path(interpreter) : findings;
    }

    /// An adopted entry breaks when mcpvisor moves.
    Findings check_wrapper() const {
        const auto& wrapper = subject_.entry.wrapper;
        if (wrapper.empty() || launch_.files.is_file(locate(wrapper).value_or(""))) {
            return check_desktop_path(wrapper);
        }
        return {{Kind::command,
                 contains(wrapper, "/") || definition_.env.contains("PATH") ? Weight::problem
                                                                            : Weight::warning,
                 fmt::format("it is run through {}, which is not found", wrapper),
                 "install mcpvisor there, or make its full path the entry's command"}};
    }

    Findings check_script() const {
        const auto target = follow(launch_);
        const auto& script = target.entry;
        if (script.empty() || target.prelude != command::Prelude::none || contains(script, "${") ||
            disk_.kind(script) != Disk::Kind::missing || !definition_.settings.build.empty()) {
            return {};
        }
        const bool is_certain =
            subject_.is_cwd_certain || !path::is_within(script, definition_.cwd);
        return {{Kind::command, is_certain ? Weight::problem : Weight::warning,
                 fmt::format("its script {} doesn't exist", script),
                 "build it, or check the path and cwd"}};
    }

    Findings check_launch() const {
        Findings findings;
        for (const auto& [text, mend, is_fatal] : watch::infer(definition_, disk_).advice) {
            findings.push_back(
                {Kind::command, is_fatal ? Weight::problem : Weight::warning, text, mend});
        }
        return findings;
    }

private:
    std::string mend_by(const Install& install) const {
        // The new PATH must also have the mcpvisor that an adopted entry starts with.
        const auto& wrapper = subject_.entry.wrapper;
        const auto ours =
            wrapper.empty() || contains(wrapper, "/") || find_program(disk_, wrapper, "/", {})
                ? std::nullopt
                : find_program(disk_, wrapper, "/", environment_);
        return fmt::format(R"({} has {}: set "PATH" in the entry's env to {}:{}{})",
                           install.manager, install.program, path::parent(install.program),
                           search_path({}), ours ? fmt::format(":{}", path::parent(*ours)) : "");
    }

    std::optional<std::string> locate(const std::string& command) const {
        return find_program(disk_, command, definition_.cwd, definition_.environment());
    }

    std::string interpreter_of(const std::string& program) const {
        const auto head = launch_.files.read(program, 256);
        if (!head.starts_with("#!")) {
            return {};
        }
        auto words = split(std::string_view(head).substr(2, head.find('\n') - 2), " \t");
        if (words.size() > 1 && path::name(words[0]) == "env") {
            words.erase(words.begin(), words.begin() + (words[1] == "-S" ? 2 : 1));
        }
        const bool is_plain =
            !words.empty() && !words[0].starts_with('-') && !contains(words[0], "=");
        return is_plain ? std::string(words[0]) : "";
    }

    /// We were started from a shell, so we find what a client that wasn't may not.
    Findings check_desktop_path(const std::string& command) const {
        constexpr std::array terminal_clients{"Claude Code", "Gemini CLI", "opencode", "Codex"};
        if (command.empty() || contains(command, "/") || definition_.env.contains("PATH") ||
            std::ranges::count(terminal_clients, subject_.entry.client) > 0 ||
            find_program(disk_, command, definition_.cwd, {})) {
            return {};
        }
        const auto program = disk_.real_path(locate(command).value_or(""));
        for (const Install& install : find_installs(command, environment_, disk_)) {
            if (disk_.real_path(install.program) == program) {
                return {{Kind::command, Weight::warning,
                         fmt::format("{} is on this shell's PATH, but a client that the desktop or "
                                     "systemd starts may not find it",
                                     command),
                         mend_by(install)}};
            }
        }
        return {};
    }

    const Subject& subject_;
    const Definition& definition_;
    const Environment& environment_;
    const Disk& disk_;
    command::Command launch_;
};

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
    const bool is_supervised = entry.client.empty() || !entry.wrapper.empty();
    Findings findings;
    if (banner_end != stray.begin() && !is_supervised) {
        findings.push_back({.kind = Kind::stray_output,
                            .weight = Weight::problem,
                            .text = "its package manager prints a banner to stdout, where a client "
                                    "expects only JSON-RPC",
                            .mend = "add --silent after npm, pnpm or yarn; or put mcpvisor in "
                                    "front of it, as mcpvisor adopt does",
                            .output = {stray.begin(), banner_end}});
    }
    if (banner_end != stray.end()) {
        findings.push_back({.kind = Kind::stray_output,
                            .weight = Weight::problem,
                            .text = "it prints to stdout, where a client expects only JSON-RPC",
                            .mend = "have it log to stderr; until then, mcpvisor in front of it "
                                    "sends such lines to the log",
                            .output = {banner_end, stray.end()}});
    }
    return findings;
}

/// It writes that header, or complains that we don't.
bool frames_with_headers(const Probe& probe) {
    const auto is_header = [](const std::string& line) {
        return lowercase(line).starts_with("content-length:");
    };
    const auto complaint = lowercase(probe.failure);
    const bool misses_it =
        contains(complaint, "content-length") && !contains(complaint, "content-type");
    return probe.outcome != Probe::Outcome::answered &&
           (misses_it || std::ranges::any_of(probe.stray, is_header));
}

}  // namespace

Findings judge_entry(const Subject& subject, const std::optional<Error>& obstacle,
                     const Environment& environment, const Disk& disk) {
    const Examiner examiner(subject, environment, disk);
    Findings findings;
    if (obstacle) {
        findings.push_back(examiner.explain(*obstacle));
    } else {
        findings = examiner.check_program();
        append(findings, examiner.check_script());
        append(findings, examiner.check_launch());
    }
    append(findings, examiner.check_wrapper());
    append(findings, judge_container(subject.entry.definition));
    return attribute(std::move(findings), subject.entry);
}

std::string why_not_probe(const Subject& subject, const Findings& found,
                          const std::vector<Socket>& sockets) {
    const auto& definition = subject.entry.definition;
    if (!subject.bar.empty()) {
        return std::string(subject.bar);
    }
    if (std::ranges::count(found, Weight::problem, &Finding::weight) > 0) {
        return "its command needs mending first";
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

std::string fault_in_welcome(std::string_view result) {
    const auto version = json::unquote(json::member(result, "protocolVersion"));
    if (version.size() != std::string_view("2025-11-25").size() || !version.starts_with("20")) {
        return "its answer to initialize has no protocolVersion such as 2025-11-25";
    }
    for (const std::string_view key : {"capabilities", "serverInfo"}) {
        if (!json::member(result, key).starts_with('{')) {
            return fmt::format("its answer to initialize has no {} object", key);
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
              .text = "it frames messages with headers, as a language server does, but MCP has one "
                      "message on each line",
              .mend = "have it drop the Content-Length header, and end each message with a newline",
              .output = probe.stray}},
            entry);
    }
    Findings findings;
    if (probe.outcome != Probe::Outcome::answered) {
        auto lines = split(probe.failure, "\n");
        std::erase(lines, "Its last output:");
        const auto cause = lines.empty() ? "it gave no answer" : lines.front();
        findings.push_back(restate(Kind::handshake, Weight::problem, cause,
                                   "mend what it complains of, or check its args and env"));
        findings.back().output.assign(lines.begin() + (lines.empty() ? 0 : 1), lines.end());
        const auto given = entry.definition.environment();
        for (const auto word : split(probe.failure, " \t\n:;,.'\"`$(){}[]")) {
            if (word.size() > 3 && environment.contains(word) && !given.contains(word)) {
                findings.back().mend = fmt::format(
                    "it names {}, which this shell has but the probe and the daemon don't pass on; "
                    "put that in its env or passEnv",
                    word);
            }
        }
    }
    append(findings, judge_stray(probe.stray, entry));
    return attribute(std::move(findings), entry);
}

}  // namespace mcpvisor::doctor
