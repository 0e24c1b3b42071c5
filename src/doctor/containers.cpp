#include "containers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/container.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"

namespace mcpvisor::doctor {
namespace {

Findings judge_invocation(const config::Definition& definition, std::string_view engine,
                          const command::Options& options, bool is_stopped) {
    const bool is_compose = engine.ends_with("compose") || options.has({"compose"});
    const std::string verb = options.has({"run"}) ? "run" : "exec";
    const auto has = [&](std::string_view names) {
        const auto value = lowercase(options.value({names}));
        return options.has({names}) && !includes({"false", "f", "0"}, value);
    };

    Findings findings;
    if (!is_compose && !has("-i --interactive")) {
        findings.push_back(
            {Kind::container, Weight::problem,
             fmt::format("{} {} gives the server no stdin, so it hears no request", engine, verb),
             fmt::format("add -i after {}", verb)});
    }
    if (!is_compose && has("-t --tty")) {
        findings.push_back(
            {Kind::container, Weight::problem,
             fmt::format("{} {} -t needs a terminal, and a client gives it a pipe", engine, verb),
             "remove -t, and keep -i"});
    }
    if (is_stopped && has("--name") && !has("--rm") && !has("--replace")) {
        findings.push_back(
            {Kind::container, Weight::warning,
             "its container is only stopped, so its --name will be taken at the next start",
             "add --rm, or leave out --name"});
    }
    if (is_stopped && definition.settings.max_memory) {
        findings.push_back({Kind::container, Weight::warning,
                            "maxMemory doesn't see a container's memory, nor does status",
                            fmt::format("give {} run a --memory", engine)});
    }
    if (is_stopped) {
        return findings;
    }
    Strings lacking;
    for (const char* flag : {"--rm", "--init"}) {
        if (verb == "run" && !is_compose && !has(flag)) {
            lacking.emplace_back(flag);
        }
    }
    findings.push_back(
        {Kind::container, Weight::warning,
         fmt::format("what {} {} starts is outside the process tree, so mcpvisor can't kill it; it "
                     "can stop only the container of a {} run by this user on this machine",
                     engine, verb, engine.substr(0, engine.find('-'))),
         fmt::format("{}see that the server exits when its stdin closes; {} ps shows what stays",
                     lacking.empty() ? "" : "add " + join(lacking, " and ") + ", and ", engine)});
    return findings;
}

}  // namespace

Findings judge_container(const config::Definition& definition) {
    // Only a script is split, since any other argument may be a value with spaces.
    Strings words{definition.command};
    for (const auto& argument : definition.args) {
        if (words.back().starts_with('-') && words.back().ends_with('c')) {
            std::ranges::transform(command::lex_shell(argument).tokens, std::back_inserter(words),
                                   &command::Token::text);
        } else {
            words.push_back(argument);
        }
    }
    // Anything may stand before the engine, but behind these we can't see it run.
    constexpr command::WordList hiding{"sudo doas su pkexec ssh wsl wsl.exe flatpak-spawn"};
    bool is_hidden = false;
    for (command::Words rest = words; !rest.empty(); rest = rest.subspan(1)) {
        if (const auto options = command::read_container(rest)) {
            return judge_invocation(definition, path::name(rest.front()), *options,
                                    !is_hidden && command::read_container_run(rest));
        }
        is_hidden |= hiding.has(path::name(rest.front()));
    }
    return {};
}

}  // namespace mcpvisor::doctor
