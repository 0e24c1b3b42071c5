#include "mcpvisor/config/plugins.hpp"

#include <doctest/doctest.h>

#include "config_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct PluginFixture : ConfigFixture {
    void put(const std::string& in_home, std::string_view content) {
        write("/home/ann/" + in_home, content);
    }

    std::string found() const {
        Strings rows;
        for (const auto& server : config::find_plugin_servers(context, disk)) {
            rows.push_back(server.origin + ": " + server.name + (server.is_remote ? " afar" : ""));
        }
        return join(rows, ", ");
    }

    void install_in_claude_code() {
        put(".claude/settings.json", R"({"enabledPlugins": {"p@m": true}})");
        put(".claude/plugins/installed_plugins.json",
            R"({"plugins": {"p@m": [{"installPath": "/p"}], "off@m": [{"installPath": "/p"}]}})");
    }
};

TEST_CASE_FIXTURE(PluginFixture, "a plugin's servers are found in each of their places") {
    install_in_claude_code();
    write("/p/.mcp.json", R"({"flat": {"command": "x"}, "hosted": {"url": "u"}})");
    write("/p/.claude-plugin/plugin.json",
          R"({"name": "p", "author": {"url": "u"}, "mcpServers": {"inline": {"command": "x"}}})");
    CHECK(found() == "plugin p@m: inline, plugin p@m: flat, plugin p@m: hosted afar");

    write("/p/.mcp.json", "{ broken");
    write("/p/more.json", "\xEF\xBB\xBF{\"mcpServers\":\r\n{\"named\": {\"command\": \"x\"}}}");
    write("/p/.claude-plugin/plugin.json", R"({"name": "p", "mcpServers": ["./more.json"]})");
    CHECK(found() == "plugin p@m: named");
}

TEST_CASE_FIXTURE(PluginFixture, "a project's settings can switch a plugin off") {
    install_in_claude_code();
    write("/p/.mcp.json", R"({"a": {"command": "x"}})");
    write(".claude/settings.local.json", R"({"enabledPlugins": {"p@m": false}})");
    CHECK(found().empty());
}

TEST_CASE_FIXTURE(PluginFixture, "Codex's plugins count once, and only if they are on") {
    for (const std::string folder : {"on/1", "on/2", "off/1", "removed/1"}) {
        put(".codex/plugins/cache/m/" + folder + "/.mcp.json", R"({"a": {"command": "x"}})");
    }
    put(".codex/config.toml", "[plugins.\"on@m\"]\n[plugins.\"off@m\"]\nenabled = false\n");
    CHECK(found() == "plugin on@m: a");
}

TEST_CASE_FIXTURE(PluginFixture, "the last of Gemini's rules for this folder counts") {
    put(".gemini/extensions/e/gemini-extension.json",
        R"({"name": "e", "mcpServers": {"a": {"command": "x"}}})");
    put(".gemini/extensions/extension-enablement.json", R"({"e": {"overrides": ["!/src/*"]}})");
    CHECK(found().empty());
    put(".gemini/extensions/extension-enablement.json",
        R"({"e": {"overrides": ["!/src/*", "/src/shop/*", "!/other/*"]}})");
    CHECK(found() == "extension e: a");
}

TEST_CASE_FIXTURE(PluginFixture, "the extensions of desktop clients are named") {
    put(".config/Claude/Claude Extensions/x.y/manifest.json", R"({"name": "a", "server": {}})");
    put(".vscode/extensions/m.n-1/package.json", R"({"publisher": "m", "name": "n",
        "contributes": {"mcpServerDefinitionProviders": [{"id": "b"}]}})");
    put(".vscode/extensions/m.theme-1/package.json", R"({"contributes": {}})");
    CHECK(found() == "extension x.y: a, extension m.n: b");
}

}  // namespace
}  // namespace mcpvisor::testing
