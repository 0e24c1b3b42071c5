#include "mcpvisor/command/container.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::command {
namespace {

Strings cut_at_spaces(std::string_view line) {
    const auto words = split(line, " ");
    return {words.begin(), words.end()};
}

ContainerRun container_run(std::string_view line) {
    const auto run = read_container_run(cut_at_spaces(line));
    REQUIRE(run);
    return run.value_or(ContainerRun{});
}

TEST_CASE("a container is attached if it is given stdin and its client stays") {
    CHECK(container_run("docker run -i image").is_attached);
    CHECK(container_run("podman run --interactive --detach=false image").is_attached);
    CHECK_FALSE(container_run("docker run -di image").is_attached);
    CHECK_FALSE(container_run("docker run image -i").is_attached);
}

TEST_CASE("a name, a port or a volume keeps a second container waiting") {
    CHECK(container_run("docker run --name=a image").is_exclusive);
    CHECK(container_run("docker run -p80:80 image").is_exclusive);
    CHECK(container_run("docker run -v a:/a image").is_exclusive);
    CHECK_FALSE(container_run("docker run -e A image --name a").is_exclusive);
}

TEST_CASE("a container's name and image are not guessed after an unknown flag") {
    const auto known = container_run("docker run --name a --stop-timeout -1 image --name b");
    CHECK(known.name == "a");
    CHECK(known.image == "image");
    CHECK(known.stop_timeout == std::chrono::seconds(-1));
    const auto doubtful = container_run("docker run --novel image --name b server");
    CHECK(doubtful.name.empty());
    CHECK(doubtful.image.empty());
}

TEST_CASE("a program that others run too is an engine's helper only if it works for one") {
    const auto is_helper = [](std::string_view line, const Environment& environment = {}) {
        const auto words = cut_at_spaces(line);
        return is_engines_helper({words.front()}, words, environment);
    };
    CHECK(is_helper("conmon -c 0123456789ab"));
    CHECK(is_helper("catatonit -P", {{"_PODMAN_PAUSE", "1"}}));
    CHECK(is_helper("slirp4netns -c 42 tap0", {{"_CONTAINERS_ROOTLESS_UID", "1000"}}));
    CHECK(is_helper("pasta --config-net --netns /run/user/1000/netns/netns-1b2c"));
    CHECK(is_helper("fuse-overlayfs -o lowerdir=/var/lib/containers/storage/overlay/l/AB merged"));
    CHECK_FALSE(is_helper("catatonit -- server"));
    CHECK_FALSE(is_helper("slirp4netns -c 42 tap0"));
    CHECK_FALSE(is_helper("fuse-overlayfs -o lowerdir=a,upperdir=b merged"));
    CHECK_FALSE(is_helper("sleep 60", {{"_CONTAINERS_ROOTLESS_UID", "1000"}}));
}

}  // namespace
}  // namespace mcpvisor::command
