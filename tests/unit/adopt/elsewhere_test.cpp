#include "adoption_fixture.hpp"

namespace mcpvisor::testing {
namespace {

struct ElsewhereFixture : AdoptionFixture {
    /// Why the only entry of that file is left alone; empty if it is adopted.
    std::string reason_in(const std::string& file, const std::string& text) {
        request.file = file;
        const bool is_changed = adopt(text) != text;
        REQUIRE(adoption.entries.size() == 1);
        CHECK(is_changed == adoption.entries[0].is_adopted());
        CHECK(is_changed != (adoption.entries[0].state == adopt::EntryState::left));
        return adoption.entries[0].reason;
    }

    static std::string running(const std::string& program) {
        return with_entry(R"("command": ")" + program + R"(", "args": ["x"])");
    }
};

TEST_CASE_FIXTURE(ElsewhereFixture, "an entry that its client launches remotely is left alone") {
    const auto zed = [&](const std::string& value) {
        return reason_in(
            "/home/ann/.config/zed/settings.json",
            R"({"context_servers": {"a": {"command": "x", "remote": )" + value + "}}}");
    };
    CHECK(contains(zed("true"), "remote machine"));
    CHECK(zed("false").empty());
    for (const std::string key : {"experimental_environment", "environment_id"}) {
        const auto codex = [&](const std::string& value) {
            return reason_in("/home/ann/.codex/config.toml",
                             join({"[mcp_servers.a]\ncommand = 'x'\n", key, " = ", value}, ""));
        };
        CHECK(contains(codex("'remote'"), "remote environment"));
        CHECK(contains(codex("'builder'"), "remote environment"));
        CHECK(codex("'local'").empty());
    }
}

TEST_CASE_FIXTURE(ElsewhereFixture, "every entry of a Windows client's file is left alone") {
    write("/win/Users/Ann/AppData/Local/x", "");
    disk.links["/home/ann/.cursor"] = "/mnt/c/Users/Ann/.cursor";
    for (const auto* file : {"/mnt/c/Users/Ann/AppData/Roaming/Claude/claude_desktop_config.json",
                             "/mnt/d/users/ann/.claude.json", "/win/Users/Ann/.cursor/mcp.json"}) {
        CAPTURE(file);
        CHECK(contains(reason_in(file, running("npx")), "client on Windows"));
        CHECK(contains(reason_in(file, running(R"(C:\\node.exe)")), "client on Windows"));
    }
    write("/mnt/c/Users/Ann/.cursor/mcp.json", running("npx"));
    const std::string users = "/home/ann/.cursor/mcp.json";
    const adopt::ClientFile content(users, config::read_config(users, disk), context, disk);
    CHECK(contains(content.launches().at(0).entry.reason, "client on Windows"));
    CHECK(reason_in("/Users/ann/.cursor/mcp.json", running("npx")).empty());
    CHECK(reason_in("/mnt/c/Users/Ann/shop/.mcp.json", running("npx")).empty());
    CHECK(contains(join(adoption.warnings, "\n"), "Windows drive"));
}

TEST_CASE_FIXTURE(ElsewhereFixture, "a Windows program is left alone, and ssh or docker is not") {
    disk.add_program("/bin/node.exe", "MZ");
    disk.add_program("/src/shop/main.exe");
    for (const auto* program : {"wsl", "WSL.exe", "cmd", "/mnt/c/Windows/System32/cmd.exe",
                                "npx.cmd", "powershell", "node.exe", "uvx.exe"}) {
        CAPTURE(program);
        CHECK(contains(reason_in("/src/shop/.mcp.json", running(program)), "runs on Windows"));
    }
    CHECK(
        contains(reason_in("/src/shop/.mcp.json", with_entry(R"("command": "wsl", "cwd": "C:/a")")),
                 "runs on Windows"));
    for (const auto* program : {"ssh", "docker", "kubectl", "pwsh", "./cmd", "./main.exe"}) {
        CAPTURE(program);
        CHECK(reason_in("/src/shop/.mcp.json", running(program)).empty());
    }
}

TEST_CASE_FIXTURE(ElsewhereFixture, "a synced entry is adopted only by name, and with no path") {
    const std::string user = "/home/ann/.config/Code/User/";
    const std::string text = R"({"servers": {"a": {"command": "x"}}})";
    write(user + "sync/settings/lastSyncsettings.json", "{}");
    CHECK(reason_in(user + "mcp.json", text).empty());
    write(user + "sync/mcp/lastSyncmcp.json", "{}");
    CHECK(reason_in(user + "profiles/7a/mcp.json", text).empty());
    write(user + "sync/1f/mcp/lastSyncmcp.json", "{}");
    CHECK(contains(reason_in(user + "profiles/7a/mcp.json", text), "Settings Sync"));
    CHECK(contains(reason_in(user + "mcp.json", text), "Settings Sync"));

    request.only = {"a"};
    CHECK(contains(adopt(text), R"("command": "mcpvisor")"));
    CHECK(contains(join(adoption.warnings, "\n"), "Settings Sync"));
    request.only.clear();
    CHECK(undo() == text);
}

TEST_CASE_FIXTURE(ElsewhereFixture, "an undo takes a prefix out of an entry that runs elsewhere") {
    request.file = "/home/ann/.config/zed/settings.json";
    const std::string text = R"({"context_servers": {"a": {"command": "x y", "remote": false}}})";
    adopt(text);
    for (auto& [file, bytes] : disk.files) {  // as a release that didn't know the key left them
        if (const auto at = bytes.find("false"); at != std::string::npos) {
            bytes.replace(at, 5, "true");
        }
    }
    request.options = {.given = {{"--lazy", ""}}};
    const auto adopted = content();
    CHECK(apply(false) == adopted);
    CHECK(contains(adoption.entries[0].reason, "--undo"));
    CHECK(undo() == R"({"context_servers": {"a": {"command": "x y", "remote": true}}})");
    request.only = {"a"};
    CHECK_THROWS_WITH(apply(false), "a can't be adopted: Zed launches it on the remote machine");
}

}  // namespace
}  // namespace mcpvisor::testing
