#include "platform/containers.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::platform {
namespace {

TEST_CASE("what a keeper is told of a container arrives byte for byte") {
    const std::string odd = "/caf\xE9\t\"\\";
    Command command{odd, {"docker", "run", "--rm", "-i", "image"}, odd, {{"HOME", odd}}};
    const auto text = Containers::label(command, "name").value().serialize();
    CHECK(contains(text, "HOME=/caf\xE9"));
    CHECK(Containers::parse(text).value().serialize() == text);
}

}  // namespace
}  // namespace mcpvisor::platform
