#include "mcpvisor/doctor/containers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/watch/options.hpp"

namespace mcpvisor::doctor {
namespace {

using Words = std::span<const std::string_view>;

/// An unknown flag is taken to have a value, which at worst reads on into the image's arguments.
bool is_container_switch(std::string_view flag) {
    constexpr watch::WordList switches{
        "--rm --init --interactive --tty --detach --privileged --read-only --quiet --debug --tls "
        "--tlsverify --publish-all --no-deps"};
    const bool is_cluster =
        !flag.starts_with("--") && flag.find_first_not_of("-itdqPTD") == std::string_view::npos;
    return is_cluster || switches.has(flag) || contains(flag, "=");
}

/// Takes the flags that `words` open with, and their values.
std::vector<std::string_view> take_flags(Words& words) {
    std::vector<std::string_view> flags;
    while (!words.empty() && words.front().starts_with('-')) {
        flags.push_back(words.front().substr(0, words.front().find('=')));
        words = words.subspan(
            std::min<std::size_t>(is_container_switch(words.front()) ? 1 : 2, words.size()));
    }
    return flags;
}

/// `rest` follows the engine's name.
Findings judge_invocation(std::string_view engine, Words rest) {
    bool is_compose = engine.ends_with("compose");
    take_flags(rest);
    if (!rest.empty() && (rest.front() == "compose" || rest.front() == "container")) {
        is_compose = rest.front() == "compose";
        rest = rest.subspan(1);
        take_flags(rest);
    }
    if (rest.empty() || (rest.front() != "run" && rest.front() != "exec")) {
        return {};
    }
    const auto verb = rest.front();
    rest = rest.subspan(1);
    const auto flags = take_flags(rest);
    const auto has = [&](std::string_view wanted, char letter = 0) {
        return std::ranges::any_of(flags, [&](std::string_view flag) {
            return flag == wanted ||
                   (!flag.starts_with("--") && flag.find(letter) != std::string_view::npos);
        });
    };

    Findings findings;
    if (!is_compose && !has("--interactive", 'i')) {
        findings.push_back(
            {Kind::container, Weight::problem,
             fmt::format("{} {} gives the server no stdin, so it hears no request", engine, verb),
             fmt::format("add -i after {}", verb)});
    }
    if (engine == "podman") {
        return findings;  // it has no daemon, so its container is in the tree
    }
    Strings lacking;
    for (const char* flag : {"--rm", "--init"}) {
        if (verb == "run" && !is_compose && !has(flag)) {
            lacking.emplace_back(flag);
        }
    }
    findings.push_back(
        {Kind::container, Weight::warning,
         fmt::format("what {} {} starts is outside the process tree, so mcpvisor can't kill it",
                     engine, verb),
         fmt::format("{}see that the server exits when its stdin closes; {} ps shows what stays",
                     lacking.empty() ? "" : "add " + join(lacking, " and ") + ", and ", engine)});
    return findings;
}

}  // namespace

Findings judge_container(const config::Definition& definition) {
    // Only a script is split, since any other argument may be a value with spaces.
    std::vector<std::string_view> words{definition.command};
    for (const auto& argument : definition.args) {
        const bool is_script =
            words.size() > 1 && words.back().starts_with('-') && words.back().ends_with('c');
        const auto parts =
            is_script ? split(argument, " \t\n;&|()\"'") : std::vector<std::string_view>{argument};
        words.insert(words.end(), parts.begin(), parts.end());
    }
    const auto engine = std::ranges::find_if(words, [](std::string_view word) {
        return watch::WordList{"docker docker-compose nerdctl podman"}.has(path::name(word));
    });
    return engine == words.end() ? Findings{}
                                 : judge_invocation(path::name(*engine), {engine + 1, words.end()});
}

}  // namespace mcpvisor::doctor
