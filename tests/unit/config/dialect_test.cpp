#include <doctest/doctest.h>

#include <array>

#include "config_fixture.hpp"

using namespace mcpvisor;
using namespace mcpvisor::testing;

namespace {

struct Client {
    std::string_view file;
    std::string section;
    std::string_view outcome;
};

}  // namespace

TEST_CASE_FIXTURE(ConfigFixture, "each client expands its own forms and no others") {
    const std::array clients{
        Client{"my.json", "mcpServers", "/home/ann/x $CITY Oslo Oslo {env:CITY} d"},
        Client{"claude_desktop_config.json", "mcpServers",
               "~/x $CITY ${CITY} ${env:CITY} {env:CITY} ${NO:-d}"},
        Client{".mcp.json", "mcpServers", "~/x $CITY Oslo ${env:CITY} {env:CITY} d"},
        Client{".cursor/mcp.json", "mcpServers", "~/x $CITY ${CITY} Oslo {env:CITY} ${NO:-d}"},
        Client{"any.json", "servers", "/home/ann/x $CITY ${CITY} Oslo {env:CITY} ${NO:-d}"},
        Client{".gemini/settings.json", "mcpServers", "~/x Oslo Oslo ${env:CITY} {env:CITY} d"},
        Client{".github/mcp.json", "mcpServers", "~/x Oslo Oslo ${env:CITY} {env:CITY} d"},
        Client{".kiro/settings/mcp.json", "mcpServers", "~/x $CITY Oslo Oslo {env:CITY} d"},
        Client{".amazonq/mcp.json", "mcpServers", "~/x $CITY ${CITY} Oslo {env:CITY} ${NO:-d}"},
        Client{"any.json", "context_servers", "~/x $CITY ${CITY} ${env:CITY} {env:CITY} ${NO:-d}"},
        Client{"any.json", "mcp", "~/x $CITY ${CITY} $Oslo Oslo ${NO:-d}"},
    };
    for (const auto& [file, section, outcome] : clients) {
        const auto& definition = define(
            R"("command": "x", "args": ["~/x $CITY ${CITY} ${env:CITY} {env:CITY} ${NO:-d}"])",
            file, section);
        CHECK(definition.args.at(0) == std::string(outcome));
    }
}

TEST_CASE_FIXTURE(ConfigFixture,
                  "an unset variable fails, stays or is empty, and is always named") {
    const std::array clients{
        Client{"my.json", "mcpServers", ""},
        Client{".cursor/mcp.json", "mcpServers", ""},
        Client{"mcp_config.json", "mcpServers", ""},
        Client{".vscode/mcp.json", "servers", "<>"},
        Client{".roo/mcp.json", "mcpServers", "<${env:NO}>"},
        Client{"cline_mcp_settings.json", "mcpServers", "<${env:NO}>"},
    };
    for (const auto& [file, section, outcome] : clients) {
        const auto& definition =
            define(R"("command": "x", "args": ["<${env:NO}>"])", file, section);
        CHECK(join(definition.args, "") == std::string(outcome));
        CHECK(
            contains(outcome.empty() ? problems() : warnings(), "args[0]: the variable NO is not"));
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "a value is expanded once, and $${ is a plain ${") {
    context.environment["LOOP"] = "${CITY}";
    CHECK(define(R"("command": "x", "args": ["${LOOP}", "$${CITY}", "${", "$"])").args ==
          Strings{"${CITY}", "${CITY}", "${", "$"});
}

TEST_CASE_FIXTURE(ConfigFixture, "another client's form of variable is warned of") {
    define(R"("command": "${CITY}")", ".cursor/mcp.json");
    CHECK(contains(warnings(), "Cursor doesn't expand ${CITY}; write ${env:CITY}"));
}

TEST_CASE_FIXTURE(ConfigFixture, "an entry that is switched off may lack its variables") {
    define(R"("command": "x", "args": ["${NO}"], "disabled": "True")");
    CHECK(result.servers.at("a").disabled);
    CHECK(problems() == "");
    CHECK(contains(warnings(), "NO is not set"));
}

TEST_CASE_FIXTURE(ConfigFixture, "VS Code") {
    read(".vscode/mcp.json", R"({"servers": {
        "a": {"command": "${userHome}${/}${workspaceFolderBasename}", "cwd": "${workspaceFolder}/api",
              "env": {"PATH": "/opt", "HOME": null}, "dev": {"watch": ["lib/**", "!lib/gen"]}},
        "asks": {"command": "x", "env": {"KEY": "${input:key}"}},
        "boxed": {"command": "x", "sandboxEnabled": true},
        "far": {"type": "http", "url": "${input:url}"}}})");
    CHECK(server("a").command == "/home/ann/shop");
    CHECK(server("a").cwd == "/src/shop/api");
    CHECK(server("a").environment() == Environment{{"PATH", "/bin:/opt"}});
    CHECK(server("a").settings.watch == Strings{"/src/shop/lib/**"});
    CHECK(server("a").settings.ignore == Strings{"/src/shop/lib/gen"});
    CHECK(contains(problems(), "mcp.json:4: servers.asks.env.KEY: ${input:key}"));
    CHECK(contains(problems(), "mcp.json:5: servers.boxed.sandboxEnabled: "));
    CHECK(result.skipped == Strings{"far"});

    read("settings.json", R"({"mcp": {"servers": {"old": {"command": "${env:CITY}"}}}})");
    CHECK(server("old").command == "Oslo");
    CHECK(warnings() == "");
}

TEST_CASE_FIXTURE(ConfigFixture, "Claude Code") {
    read("/home/ann/.claude.json", R"({
        "mcpServers": {"a": {"command": "user", "env": {"K": "v"}}, "b": {"command": "x"}},
        "projects": {"/src/other": {"mcpServers": {"c": {"command": "x"}}},
            "/src/shop/": {"mcpServers": {"a": {"command": "local"}}, "disabledMcpServers": ["b"]}}})");
    CHECK(result.servers.size() == 2);
    CHECK(server("a").command == "local");
    CHECK(server("a").env.empty());
    CHECK(result.servers.at("b").disabled);

    write(".claude/settings.local.json", R"({"disabledMcpjsonServers": ["a"]})");
    write(".claude/settings.json", "{");
    define(R"("command": "x")", ".mcp.json");
    CHECK(result.servers.at("a").disabled);
    CHECK(problems() == "");
}

TEST_CASE_FIXTURE(ConfigFixture, "Gemini CLI") {
    context.environment["BLANK"] = "";
    write("/home/ann/.gemini/mcp-server-enablement.json", R"({"c": {"enabled": false}})");
    read(".gemini/settings.json", R"({"mcp": {"allowed": ["a", "b", "C"], "excluded": ["b"]},
        "mcpServers": {"b": {"command": "x"}, "C": {"command": "x"}, "d": {"command": "x"},
            "a": {"command": "x", "args": ["$NO", "${BLANK:-d}"], "env": {"P": "pa$sword"}}}})");
    CHECK(server("a").args == Strings{"$NO", ""});
    CHECK(server("a").env.at("P") == "pa");
    CHECK_FALSE(contains(warnings(), "sword"));
    for (const auto& [name, entry] : result.servers) {
        CHECK(entry.disabled == (name != "a"));
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "opencode") {
    const auto key_file = write("conf/key", " k3y\n");
    read("conf/opencode.json", R"({"mcp": {
        "servers": {"type": "local", "command": ["x", "a b"], "environment": {"K": "{file:key}"}},
        "b": {"command": ["{file:~/gone}"]}}})");
    CHECK(server("servers").args == Strings{"a b"});
    CHECK(server("servers").env.at("K") == "k3y");
    CHECK(contains(problems(), "/home/ann/gone does not exist"));
    CHECK(result.sources.at(key_file).has_value());
    CHECK_FALSE(result.sources.at("/home/ann/gone").has_value());
}

TEST_CASE_FIXTURE(ConfigFixture, "Codex") {
    read(".codex/config.toml", R"([mcp_servers."a.b"]
        command = "x"
        env_vars = ["CITY", {name = "NO"}]
        enabled = false
        [mcp_servers.bad]
        command = "x"
        linger = 5)");
    CHECK(server("a.b").inherited == context.environment);
    CHECK(result.servers.at("a.b").disabled);
    CHECK(contains(problems(), "config.toml:7: mcp_servers.bad.linger: '5' is not a duration"));
}

TEST_CASE_FIXTURE(ConfigFixture, "Zed, Cline and Roo Code") {
    read(".zed/settings.json", R"({"context_servers": {"ext": {"settings": {}},
        "a": {"command": {"path": "x", "args": ["y"], "env": null}, "settings": {}}}})");
    CHECK(server("a").args == Strings{"y"});
    CHECK(result.skipped == Strings{"ext"});

    CHECK(define(R"("transport": {"command": "x", "cwd": "sub"})").cwd == "/src/shop/sub");
    CHECK(define(R"("command": "x", "cwd": "/", "watchPaths": ["out"])", ".roo/mcp.json")
              .settings.watch == Strings{"/src/shop/out"});
}

TEST_CASE_FIXTURE(ConfigFixture, "servers in the wrong place are read or pointed out") {
    CHECK(define(R"("command": "x")", ".vscode/mcp.json").command == "x");
    CHECK(contains(warnings(), "VS Code won't look here; rename it to servers"));

    CHECK(read("my.json", R"({"mcpservers": {}, "b": {"command": "x"}})").servers.empty());
    CHECK(contains(warnings(), "did you mean mcpServers?"));
    CHECK(contains(warnings(), "b: it is ignored; put it inside mcpServers"));

    read(".gemini/settings.json", R"({"b": {"command": "x", "args": []}})");
    CHECK(contains(warnings(), "b: it is ignored"));
    read(".gemini/settings.json", R"({"statusLine": {"command": "x"}})");
    CHECK(warnings().empty());
    for (const auto* file : {"settings.json", "cli-config.json", "mcp.json"}) {
        read(file, R"({"statusLine": {"command": "mcp.sh"}, "fileSuggestion": {"command": "x"}})");
        CHECK(warnings().empty());
    }
    read("cli-config.json", R"({"notifier": {"command": "bash mcp-status.sh"}})");
    CHECK(warnings().empty());
    read("my.json", R"({"statusLine": {"type": "command", "command": "x"}})");
    CHECK(warnings().empty());

    CHECK(read("other.json", R"({"mcp": {"allowed": ["a"]}, "theme": "dark"})").servers.empty());
    CHECK(problems() + warnings() == "");
}
