#include "mcpvisor/command/container.hpp"

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/tool.hpp"

namespace mcpvisor::command {

std::optional<ContainerRun> read_container_run(Words command) {
    const auto options = read_container(command);
    if (!options || !options->has({"run"}) || options->has({"compose"}) ||
        path::name(command.front()).ends_with("compose")) {
        return std::nullopt;
    }
    const auto is_on = [&](WordList flag) {
        return options->has(flag) && !WordList{"false f 0"}.has(lowercase(options->value(flag)));
    };
    const auto verb = options->find({options->has({"container"}) ? "container" : "run"})->position;
    const auto globals = command.subspan(1, verb - 1);
    ContainerRun run{
        .global_options = {globals.begin(), globals.end()},
        .label_position = options->find({"run"})->position + 1,
        .is_attached = is_on({"-i --interactive"}) && !is_on({"-d --detach"}),
        .is_exclusive = options->has({"--name -p --publish -v --volume --mount"}),
    };
    if (is_on({"--rm"})) {
        using enum ContainerRun::Removal;
        run.removal = options->doubtful ? likely : certain;
    }
    if (!options->doubtful) {
        run.name = options->value({"--name"});
        run.image = options->operand();
    }
    if (const auto seconds = parse_integer<int>(options->value({"--stop-timeout"}))) {
        run.stop_timeout = std::chrono::seconds(*seconds);
    }
    return run;
}

bool is_container_id(std::string_view word) {
    return word.size() >= 12 && word.size() <= 64 &&
           word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_engines_helper(const Strings& names, Words arguments, const Environment& environment) {
    const auto goes_by = [&](WordList list) {
        return std::ranges::any_of(names, [&](const auto& name) { return list.has(name); });
    };
    if (goes_by({"conmon conmonrs rootlessport containers-rootlessport aardvark-dns"}) ||
        includes(names, "podman pause")) {
        return true;
    }
    // A server may run any of these by itself. Rootless podman marks its children, but pasta hides
    // its variables, and root's have none; those are given a network or a layer of the engine's.
    const auto is_engines_path = [](std::string_view word) {
        return contains(word, "/netns/netns-") || contains(word, "/rootless-netns") ||
               contains(word, "/overlay/l/");
    };
    return goes_by({"catatonit pasta pasta.avx2 slirp4netns fuse-overlayfs"}) &&
           (environment.contains("_PODMAN_PAUSE") ||
            environment.contains("_CONTAINERS_ROOTLESS_UID") ||
            std::ranges::any_of(arguments, is_engines_path));
}

}  // namespace mcpvisor::command
