#include "adopt/launch_match.hpp"

#include <doctest/doctest.h>

namespace mcpvisor::testing {
namespace {

std::string name_of(const std::string& script, const Environment& variables = {}) {
    const auto file = document::parse_or_empty(".mcp.json", R"({"mcpServers": {
        "any": {"command": "node", "args": ["${DIR}/a.js"]},
        "plain": {"command": "node", "args": ["/srv/a.js"]},
        "work": {"command": "node", "args": ["/srv/a.js"], "env": {"WHO": "work", "my-key": "x"}},
        "python": {"command": "python3", "args": ["${FILE:-a.py}"]}}})");
    return adopt::entry_that_launched(
        {.name = {}, .command = "node", .args = {script}, .cwd = "/", .inherited = variables},
        {file});
}

TEST_CASE("a launch is the entry's that spells most of it out") {
    CHECK(name_of("/opt/a.js") == "any");
    CHECK(name_of("/srv/a.js") == "plain");
    CHECK(name_of("/srv/a.js", {{"WHO", "work"}}) == "work");
    CHECK(name_of("/srv/a.js", {{"WHO", "home"}}) == "plain");
    CHECK(name_of("/srv/b.js").empty());
}

}  // namespace
}  // namespace mcpvisor::testing
