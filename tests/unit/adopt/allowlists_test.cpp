#include <doctest/doctest.h>

#include "adoption_fixture.hpp"

using namespace mcpvisor;
using namespace mcpvisor::testing;

TEST_CASE_FIXTURE(AdoptionFixture, "a prefix that an allowlist lacks is put only by name") {
    std::string policy;
    SUBCASE("an administrator's") {
        policy = "/etc/claude-code/managed-settings.json";
    }
    SUBCASE("the project's") {
        policy = "/src/shop/.claude/settings.json";
    }
    SUBCASE("Copilot's") {
        request.file = "/src/shop/.vscode/mcp.json";
        policy = "/etc/github-copilot/managed-settings.json";
    }
    const auto warns_with = [&](const std::string& rule) {
        write(policy, R"({"allowedMcpServers": [)" + rule + "]}");
        const auto original = with_entry(R"("command": "x")");
        const auto words = "allowlist of commands in " + policy;
        request.only.clear();
        const bool is_left = adopt(original) == original;
        CHECK(contains(adoption.entries.at(0).reason, words) == is_left);
        request.only = {"a"};
        CHECK(adopt(original) != original);
        CHECK(contains(join(adoption.warnings, "\n"), words) == is_left);
        return is_left;
    };
    CHECK(warns_with(R"({"serverCommand": ["x"]})"));
    CHECK_FALSE(warns_with(R"({"serverName": "a"})"));
    CHECK_FALSE(warns_with(R"({"serverCommand": ["mcpvisor", "run", "--name", "a", "--", "x"]})"));
    CHECK_FALSE(warns_with("{"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "the same for Codex's, for the servers that it names") {
    request.file = "/src/shop/.codex/config.toml";
    write("/etc/codex/requirements.toml",
          "mcp_servers.a.identity.command = 'x'\nmcp_servers.b.identity.command.executable = 'x'\n"
          "mcp_servers.c.identity.command = 'mcpvisor'");
    adopt("[mcp_servers]\na.command = 'x'\nb.command = 'x'\nc.command = 'x'\n");
    CHECK_FALSE(adoption.entries.at(0).is_adopted());
    CHECK_FALSE(adoption.entries.at(1).is_adopted());
    CHECK(adoption.entries.at(2).is_adopted());
    request.only = {"a", "b"};
    apply(false);
    REQUIRE(adoption.warnings.size() == 2);
    CHECK(contains(adoption.warnings[1], "mcp_servers.b: the allowlist"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "a command that is denied gets no prefix to hide behind") {
    write("/etc/claude-code/managed-settings.json",
          R"({"deniedMcpServers": [{"serverCommand": ["x", "Oslo"]}]})");
    const auto original = with_entry(R"("command": "x", "args": ["${CITY}"])");
    CHECK(adopt(original) == original);
    CHECK(contains(adoption.entries.at(0).reason, "denies its command"));
}
