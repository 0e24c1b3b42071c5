#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/load.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::config {
namespace {

/// The definition as a report shows it: with absolute watches, and without its secrets.
Definition shown(const Entry& entry, bool reveal) {
    auto definition = entry.definition;
    const auto mask = [&](std::string& text) {
        text = reveal ? text : entry.redactor.redact(text);
    };
    const auto resolve = [&](std::string& pattern) {
        pattern = path::resolve(definition.cwd, pattern);
        mask(pattern);
    };
    if (definition.settings.watch) {
        std::ranges::for_each(*definition.settings.watch, resolve);
    }
    std::ranges::for_each(definition.settings.also_watch, resolve);
    mask(definition.command);
    mask(definition.cwd);
    std::ranges::for_each(definition.args, mask);
    for (auto& [name, value] : definition.env) {
        mask(value);
    }
    return definition;
}

json::Value problems_json(const std::vector<Problem>& problems) {
    auto list = json::Value::array();
    for (const Problem& problem : problems) {
        list.push_back({{"file", problem.file},
                        {"line", problem.line},
                        {"key", problem.key},
                        {"text", problem.text()}});
    }
    return list;
}

json::Value server_json(const Entry& entry, bool reveal) {
    const auto definition = shown(entry, reveal);
    const auto& watch = definition.settings.watch;
    return {{"command", definition.command},
            {"args", definition.args},
            {"env", definition.env},
            {"cwd", definition.cwd},
            {"watch", watch.value_or(Strings{})},
            {"watchInferred", !watch},
            {"alsoWatch", definition.settings.also_watch},
            {"disabled", entry.disabled},
            {"file", entry.file}};
}

/// Quoted, so that the bounds of each argument show. The stars of a mask need no quotes.
std::string shell_word(const std::string& word) {
    auto unmasked = word;
    const auto mask = secrets::Redactor::mask;
    for (auto at = word.find(mask); at != std::string::npos; at = unmasked.find(mask, at)) {
        unmasked.replace(at, mask.size(), mask.size(), 'x');
    }
    return command::quote(unmasked) == unmasked ? word : command::quote(word);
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
    auto words = definition.words();
    std::ranges::transform(words, words.begin(), shell_word);
    row("command", join(words, " "));
    row("cwd", definition.cwd);
    for (const auto& [name, value] : definition.env) {
        row("env", fmt::format("{}={}", name, shell_word(value)));
    }
    const auto watch = definition.settings.watch.value_or(Strings{"(inferred)"});
    for (const auto& pattern : watch.empty() ? Strings{"(nothing)"} : watch) {
        row("watch", pattern);
    }
    for (const auto& pattern : definition.settings.also_watch) {
        row("watch", pattern);
    }
}

}  // namespace

std::string report_json(const Config& config, bool reveal) {
    auto servers = json::Value::object();
    for (const auto& [name, entry] : config.servers) {
        if (!entry.problem) {
            servers[name] = server_json(entry, reveal);
        }
    }
    const json::Value report{{"servers", std::move(servers)},
                             {"skipped", config.skipped},
                             {"problems", problems_json(config.problems())},
                             {"warnings", problems_json(config.warnings)}};
    return json::indent(json::write(report)) + '\n';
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
