#include "mcpvisor/config/report.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::config {
namespace {

/// The definition as a report shows it: with absolute watches, and without its secrets.
Definition shown(const Entry& entry, bool reveal) {
    auto definition = entry.definition;
    const auto mask = [&](std::string& text) {
        text = reveal ? text : entry.redactor.redact(text);
    };
    if (definition.settings.watch) {
        for (auto& pattern : *definition.settings.watch) {
            pattern = path::resolve(definition.cwd, pattern);
            mask(pattern);
        }
    }
    mask(definition.command);
    mask(definition.cwd);
    for (auto& argument : definition.args) {
        mask(argument);
    }
    for (auto& [name, value] : definition.env) {
        mask(value);
    }
    return definition;
}

using Members = std::vector<std::pair<std::string, std::string>>;

std::string array_of(const auto& items, auto to_json) {
    Strings elements;
    std::ranges::transform(items, std::back_inserter(elements), to_json);
    return json::array(elements);
}

std::string problem_json(const Problem& problem) {
    return json::object({{"file", json::quote(problem.file)},
                         {"line", std::to_string(problem.line)},
                         {"key", json::quote(problem.key)},
                         {"text", json::quote(problem.text())}});
}

std::string server_json(const Entry& entry, bool reveal) {
    const auto definition = shown(entry, reveal);
    const auto& watch = definition.settings.watch;
    Members env;
    for (const auto& [name, value] : definition.env) {
        env.emplace_back(name, json::quote(value));
    }
    return json::object({{"command", json::quote(definition.command)},
                         {"args", array_of(definition.args, json::quote)},
                         {"env", json::object_of(env)},
                         {"cwd", json::quote(definition.cwd)},
                         {"watch", array_of(watch.value_or(Strings{}), json::quote)},
                         {"watchInferred", watch ? "false" : "true"},
                         {"disabled", entry.disabled ? "true" : "false"},
                         {"file", json::quote(entry.file)}});
}

/// As it would be typed into a shell, so that the bounds of each argument show.
std::string shell_word(std::string_view word) {
    if (!word.empty() && word.find_first_of(" \t\n'\"\\$`|&;<>()") == std::string_view::npos) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
    return quoted + '\'';
}

void list_server(Strings& lines, const Entry& entry, bool reveal) {
    const auto definition = shown(entry, reveal);
    const auto row = [&](std::string_view label, std::string_view text) {
        lines.push_back(fmt::format("  {:<8} {}", label, text));
    };
    lines.push_back(definition.name + (entry.disabled ? " (disabled)" : ""));
    row("from", entry.file);
    if (definition.command.empty()) {
        return;
    }
    auto command = shell_word(definition.command);
    for (const auto& argument : definition.args) {
        command += ' ' + shell_word(argument);
    }
    row("command", command);
    row("cwd", definition.cwd);
    for (const auto& [name, value] : definition.env) {
        row("env", fmt::format("{}={}", name, shell_word(value)));
    }
    const auto watch = definition.settings.watch.value_or(Strings{"(inferred)"});
    for (const auto& pattern : watch.empty() ? Strings{"(nothing)"} : watch) {
        row("watch", pattern);
    }
}

}  // namespace

std::string report_json(const Config& config, bool reveal) {
    Members servers;
    for (const auto& [name, entry] : config.servers) {
        if (!entry.problem) {
            servers.emplace_back(name, server_json(entry, reveal));
        }
    }
    const auto report = json::object({{"servers", json::object_of(servers)},
                                      {"skipped", array_of(config.skipped, json::quote)},
                                      {"problems", array_of(config.problems(), problem_json)},
                                      {"warnings", array_of(config.warnings, problem_json)}});
    // A path or a variable need not be UTF-8, but JSON must.
    return utf8::replace_invalid(json::indent(report)) + '\n';
}

std::string report_text(const Config& config, bool reveal) {
    Strings lines;
    for (const auto& [name, entry] : config.servers) {
        if (!entry.problem) {
            list_server(lines, entry, reveal);
        }
    }
    if (config.servers.empty() && config.broken.empty()) {
        lines.emplace_back("no servers to run");
    }
    if (!config.skipped.empty()) {
        lines.push_back("skipped, as remote or an extension's: " + join(config.skipped, ", "));
    }
    for (const auto& warning : config.warnings) {
        lines.push_back("warning: " + warning.describe());
    }
    for (const auto& problem : config.problems()) {
        lines.push_back("error: " + problem.describe());
    }
    std::string text;
    for (const auto& line : lines) {
        text += printable(line) + '\n';
    }
    return text;
}

}  // namespace mcpvisor::config
