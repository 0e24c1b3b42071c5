#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "checks.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/container.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::doctor {
namespace {

Findings judge_container_options(const config::Definition& definition, std::string_view engine,
                                 const command::Options& options, bool is_stopped) {
    const bool is_compose = engine.ends_with("compose") || options.has({"compose"});
    const std::string verb = options.has({"run"}) ? "run" : "exec";
    const auto has = [&](std::string_view names) {
        const auto value = lowercase(options.value({names}));
        return options.has({names}) && !includes({"false", "f", "0"}, value);
    };

    Findings findings;
    const auto note = [&](Weight weight, std::string cause, std::string fix) {
        findings.push_back({Kind::container, weight, std::move(cause), std::move(fix)});
    };
    if (!is_compose && !has("-i --interactive")) {
        note(Weight::problem,
             fmt::format("{} {} gives the server no stdin, so it hears no request", engine, verb),
             "add -i after " + verb);
    }
    if (!is_compose && has("-t --tty")) {
        note(Weight::problem,
             fmt::format("{} {} -t needs a terminal, and a client gives it a pipe", engine, verb),
             "remove -t, and keep -i");
    }
    if (is_stopped && has("--name") && !has("--rm") && !has("--replace")) {
        note(Weight::warning,
             "its container is only stopped, so its --name will be taken at the next start",
             "add --rm, or leave out --name");
    }
    if (is_stopped && definition.settings.max_memory) {
        note(Weight::warning, "maxMemory doesn't see a container's memory, nor does status",
             fmt::format("give {} run a --memory", engine));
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
    note(Weight::warning,
         fmt::format("what {} {} starts is outside the process tree, so mcpvisor can't kill it; it "
                     "can stop only the container of a {} run by this user on this machine",
                     engine, verb, engine.substr(0, engine.find('-'))),
         fmt::format("{}see that the server exits when its stdin closes; {} ps shows what stays",
                     lacking.empty() ? "" : "add " + join(lacking, " and ") + ", and ", engine));
    return findings;
}

/// The HOST of [ADDRESS:]HOST:CONTAINER; empty if the engine picks one that is free.
std::string_view fixed_port_in(std::string_view mapping) {
    const auto colon = mapping.rfind(':');
    if (colon == std::string_view::npos) {
        return {};
    }
    auto host = mapping.substr(0, colon);
    host.remove_prefix(host.rfind(':') + 1);
    // A range of the host's for one port of the container's is a choice too.
    const auto first = contains(mapping.substr(colon), "-") ? host.substr(0, host.find('-')) : host;
    return parse_integer<unsigned>(first).value_or(0) > 0 ? host : std::string_view{};
}

/// Under `run`, each window has a supervisor of its own, whatever `share` says.
bool has_one_process(const config::Entry& entry) {
    const auto& words = entry.written.words;
    const bool is_in_daemon =
        entry.client.empty() || (config::read_prefix(words) && words[1] == "connect");
    return is_in_daemon && entry.definition.settings.share == config::Share::single;
}

/// What only one container at a time can have.
Findings judge_claims(const config::Entry& entry, const command::Options& options) {
    Strings claims;
    Strings cures;
    // A shell may make up another name each time.
    if (const auto name = options.value({"--name"});
        !name.empty() && name.find_first_of("$`") == std::string::npos) {
        claims.push_back("the fixed name " + name);
        cures.emplace_back("--name");
    }
    for (const auto& flag : options.flags) {
        const auto port = includes({"-p", "--publish"}, flag.name) ? fixed_port_in(flag.value) : "";
        if (!port.empty()) {
            claims.push_back(fmt::format("the host's port {}", port));
            cures.push_back(flag.name + " " + flag.value);
        }
    }
    if (claims.empty() || !options.has({"run"}) || has_one_process(entry)) {
        return {};
    }
    return {{Kind::container, Weight::warning,
             fmt::format("its container takes {}, so only one window at a time can run it",
                         join(claims, " and ")),
             fmt::format(
                 "leave out {}, or have all windows share one process: {}", join(cures, " and "),
                 entry.client.empty() ? "set its share to single"
                                      : adopt_command(entry, "--share ", "--share single"))}};
}

}  // namespace

Findings judge_container(const config::Entry& entry) {
    const auto& definition = entry.definition;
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
            auto findings =
                judge_container_options(definition, path::name(rest.front()), *options,
                                        !is_hidden && command::read_container_run(rest));
            append(findings, judge_claims(entry, *options));
            return findings;
        }
        is_hidden |= hiding.has(path::name(rest.front()));
    }
    return {};
}

}  // namespace mcpvisor::doctor
