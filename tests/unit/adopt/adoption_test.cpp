#include <doctest/doctest.h>

#include <array>

#include "adoption_fixture.hpp"

using namespace mcpvisor;
using namespace mcpvisor::testing;

namespace {

using Rewording = std::pair<const char*, const char*>;

}  // namespace

TEST_CASE_FIXTURE(AdoptionFixture, "every shape of JSON entry is adopted, and comes back exactly") {
    const std::array<Rewording, 18> shapes{{
        {R"("command": "x")", R"("command": "mcpvisor", "args": [@, "x"])"},
        {R"("command": "x",)", R"("command": "mcpvisor", "args": [@, "x"],)"},
        {R"("command": "x", "args": [])", R"("command": "mcpvisor", "args": [@, "x"])"},
        {R"("args": null, "command": "x")", R"("args": [@, "x"], "command": "mcpvisor")"},
        {R"("command": "x", "args": {})", R"("command": "mcpvisor", "args": [@, "x"])"},
        {R"("command": "x", "args": [/* "y" */])",
         R"("command": "mcpvisor", "args": [@, "x"/* "y" */])"},
        {R"("command":"\u0078","args":[3.10,"--",])",
         R"("command":"mcpvisor","args":[@, "\u0078", 3.10,"--",])"},
        {R"("command": " x ", "args": ["y"])", R"("command": "mcpvisor", "args": [@, "x", "y"])"},
        {R"("command": "/a b/x")", R"("command": "mcpvisor", "args": [@, "/a b/x"])"},
        {R"("command": "x 'y z' ${V}")",
         R"("command": "mcpvisor", "args": [@, "x", "y z", "${V}"])"},
        {R"("command": ["x", "y"])", R"("command": ["mcpvisor", @, "x", "y"])"},
        {R"("command": ["x  y"])", R"("command": ["mcpvisor", @, "x", "y"])"},
        {R"("command": ["x"], "args": ["y"])", R"("command": ["mcpvisor", @, "x"], "args": ["y"])"},
        {R"("command": {"path": "x"})", R"("command": {"path": "mcpvisor", "args": [@, "x"]})"},
        {R"("transport": {"command": "x"})",
         R"("transport": {"command": "mcpvisor", "args": [@, "x"]})"},
        {R"("command": "old", "command": "x")",
         R"("command": "old", "command": "mcpvisor", "args": [@, "x"])"},
        {"\n\t\"command\": \"x\"\n", "\n\t\"command\": \"mcpvisor\",\n\t\"args\": [@, \"x\"]\n"},
        {"\n\"command\": \"x\" // why\n",
         "\n\"command\": \"mcpvisor\", \"args\": [@, \"x\"] // why\n"},
    }};
    for (const auto& [original, adopted] : shapes) {
        check_round_trip(with_entry(original), with_entry(adopted));
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "every shape of TOML entry is adopted, and comes back exactly") {
    request.file = "/src/shop/.codex/config.toml";
    const std::array<Rewording, 8> shapes{{
        {"[mcp_servers.a]\ncommand = 'x'",
         "[mcp_servers.a]\ncommand = \"mcpvisor\"\nargs = [@, 'x']"},
        {"[mcp_servers.a]\r\n  command='x' # why\r\n",
         "[mcp_servers.a]\r\n  command=\"mcpvisor\" # why\r\n  args = [@, 'x']\r\n"},
        {"mcp_servers.a.command = 'x'\n",
         "mcp_servers.a.command = \"mcpvisor\"\nmcp_servers.a.args = [@, 'x']\n"},
        {"mcp_servers.a = { '{,' = 1, 'command' = 'x' }",
         "mcp_servers.a = { '{,' = 1, 'command' = \"mcpvisor\", args = [@, 'x'] }"},
        {"mcp_servers.a = { cwd = 'é🦉', command = 'x' }",
         "mcp_servers.a = { cwd = 'é🦉', command = \"mcpvisor\", args = [@, 'x'] }"},
        {"mcp_servers = { a.command = 'x' }",
         "mcp_servers = { a.command = \"mcpvisor\", a.args = [@, 'x'] }"},
        {"[mcp_servers.a]\ncommand = '''\nx'''\nargs = [1, 'y']",
         "[mcp_servers.a]\ncommand = \"mcpvisor\"\nargs = [@, '''\nx''', 1, 'y']"},
        {"[mcp_servers.a]\nargs = [ # all\n # one\n 'y',\n]\ncommand = 'x'\n",
         "[mcp_servers.a]\nargs = [ # all\n \"run\",\n \"--name\",\n \"a\",\n \"--\",\n 'x',\n"
         " # one\n 'y',\n]\ncommand = \"mcpvisor\"\n"},
    }};
    for (const auto& [original, adopted] : shapes) {
        check_round_trip(original, adopted);
    }
    CHECK(contains(adopt("mcp_servers.'a, b'.command = 'x'"), "\nmcp_servers.'a, b'.args = ["));
}

TEST_CASE_FIXTURE(AdoptionFixture, "a flat file is adopted, and comes back exactly") {
    check_round_trip(R"({"a": {"command": "x"}})",
                     R"({"a": {"command": "mcpvisor", "args": [@, "x"]}})");
}

TEST_CASE_FIXTURE(AdoptionFixture, "an undo keeps later edits") {
    adopt(with_entry(R"("command": "x")"));
    SUBCASE("to the server's words") {
        edit(R"("x"])", R"("z", "y"])");
        CHECK(undo() == with_entry(R"("command": "z", "args": ["y"])"));
    }
    SUBCASE("to comments among ours") {
        edit(R"("--", )", R"("--" /* , */, )");
        CHECK(undo() == with_entry(R"("command": "x", "args": [ /* , */])"));
    }
    SUBCASE("between command and args") {
        edit(R"("args")", R"("cwd": "/", "args")");
        CHECK(undo() == with_entry(R"("command": "x", "cwd": "/", "args": [])"));
    }
    SUBCASE("but not options of ours, whether or not we know them") {
        edit(R"("--", )", R"("--watch", "src", "--newer", "--", )");
        SUBCASE("even if it was adopted again") {
            apply(false);
        }
        CHECK(undo() == with_entry(R"("command": "x")"));
        CHECK(adoption.warnings ==
              Strings{"a loses these options with its prefix: --watch src --newer"});
    }
    SUBCASE("to its variables, though our options hid them") {
        edit(R"("--", )", R"("--drop-env=A", "--pass-env=CITY", "--", )");
        edit(R"("x"])", R"("x"], "env": {"A": "b"})");
        CHECK(undo() == with_entry(R"("command": "x", "env": {"A": "b"})"));
    }
    SUBCASE("to its name, which a second adopt warns of") {
        edit(R"("a": {)", R"("b": {)");
        SUBCASE("adopted again") {
            apply(false);
            CHECK(contains(adoption.warnings.at(0),
                           "mcpServers.b: its prefix gives it another name"));
        }
        CHECK(undo() == R"({"mcpServers": {"b": {"command": "x"}}})");
        CHECK(adoption.warnings.empty());
    }
    SUBCASE("that add an entry with a prefix") {
        for (const std::string options :
             {R"("-w", "src")", R"("--name", "b", "-q")", R"("--name", "a")"}) {
            const auto added =
                R"("b": {"command": ["mcpvisor", "run", )" + options + R"(, "--", "y"]}, "a": {)";
            adopt(with_entry(R"("command": "x")"));
            edit(R"("a": {)", added);
            CHECK(undo() == R"({"mcpServers": {)" + added + R"("command": "x"}}})");
        }
    }
    SUBCASE("that put another prefix in place of ours") {
        edit(R"("--name", "a")", R"("-w", "src")");
        const auto edited = content();
        CHECK(undo() == edited);
    }
}

TEST_CASE_FIXTURE(AdoptionFixture,
                  "a prefix that adopt found comes back exactly, whatever went before") {
    const std::array prefixes{
        R"("command": "mcpvisor", "args": ["run", "-w", "src", "--build", "make", "--", "x"])",
        R"("command": "mcpvisor", "args": ["run", "--name", "b", "-w", "src", "--", "x"])",
        R"("command": " \u006dcpvisor", "args": ["\u0072un", "--", "x"])",
        R"("command": "/gone/mcpvisor", "args": ["connect", "--", "x"])",
        R"("command": "mcpvisor run -w src -- node 'x y.js'")",
        R"("command": "mcpvisor run -- x", "args": [])",
        R"("command": ["mcpvisor run -- x"])",
    };
    for (const auto* file : {"/src/shop/.mcp.json", "/home/ann/.cursor/mcp.json"}) {
        request.file = file;
        for (const std::string prefix : prefixes) {
            for (const auto& shared : {Strings{}, Strings{"b"}}) {
                adopt(beside_direct(R"("command": "x")"));
                undo();
                const auto original = beside_direct(prefix);
                CAPTURE(original);
                write(file, original);
                request.share = shared;
                CHECK(apply(false) != original);
                request.share.clear();
                CHECK(undo() == original);
                CHECK(undo() == original);
            }
        }
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "a prefix in adopt's own form is undone") {
    const auto original = beside_direct(R"("command": "x  y")");
    const auto adopted = adopt(original);
    SUBCASE("after a rename as adopt advises") {
        edit(R"("b": {)", R"("z": {)");
        edit(R"("--name", "b")", R"("--name", "z")");
        CHECK(undo() == R"({"mcpServers": {"z": {"command": "x  y"}, "c": {"command": "y"}}})");
    }
    SUBCASE("if it was added since") {
        edit(R"("b": {)", R"("z": {"command": "mcpvisor run --name z -- z"}, "b": {)");
        request.only = {"c"};
        undo();
        request.only.clear();
        CHECK_FALSE(contains(undo(), "mcpvisor"));
    }
    SUBCASE("if it has come back") {
        request.only = {"b"};
        undo();
        request.only.clear();
        write(request.file, adopted);
        CHECK(undo() == original);
    }
    SUBCASE("only by a further undo, if adopt found it") {
        request.share = {"b"};
        CHECK(adopt(adopted) != adopted);
        request.share.clear();
        CHECK(undo() == adopted);
        CHECK(contains(adoption.entries.at(1).reason, "another --undo"));
        CHECK(undo() == beside_direct(R"("command": "x", "args": ["y"])"));
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "an adopted file that comes back after an undo can be undone") {
    const auto original = with_entry(R"("command": "x y")");
    const auto adopted = adopt(original);
    undo();
    write(request.file, adopted);
    CHECK(undo() == original);
}

TEST_CASE_FIXTURE(AdoptionFixture, "an undo without a backup gives the same server") {
    const auto undo_alone = [&](const std::string& text) {
        write(request.left, "{");
        write(request.file, text);
        return undo();
    };
    const auto adopted =
        with_entry(R"("command": "mcpvisor", "args": ["run", "--name", "a", "--", "x"])");
    CHECK(undo_alone(adopted) == with_entry(R"("command": "x")"));
    const auto by_hand = with_entry(R"("command": "mcpvisor run --name a -w src -- x")");
    CHECK(undo_alone(by_hand) == by_hand);
    request.only = {"a"};
    CHECK(undo_alone(with_entry(R"("command": "mcpvisor connect -- mcpvisor run -- x y")")) ==
          with_entry(R"("command": "x", "args": ["y"])"));
    request.file = "/src/shop/.zed/settings.json";
    CHECK(undo_alone(adopted) == with_entry(R"("command": "x", "args": [])"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "an edit that would be misread is refused") {
    write(request.file, with_entry(R"("command": "mcpvisor", "args": ["run", "--", "my server"])"));
    request.only = {"a"};
    CHECK_THROWS_WITH(undo(), doctest::Contains("a would not read as it should"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "a prefix written by hand outlasts an undo unless it is named") {
    request.file = "/home/ann/.cursor/mcp.json";
    const auto original = with_entry(R"("command": "mcpvisor", "args": ["run", "-q", "--", "x"])");
    CHECK(adopt(original) ==
          with_entry(R"("command": "/bin/mcpvisor", "args": ["run", "-q", "--", "x"])"));
    CHECK(undo() == original);
    CHECK(adoption.entries.at(0).reason.empty());
    CHECK(undo() == original);
    CHECK(contains(adoption.entries.at(0).reason, "--only"));
    request.only = {"a"};
    CHECK(undo() == with_entry(R"("command": "x")"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "sharing lasts until it is taken back") {
    const auto unshared = adopt(with_entry(R"("command": "x")"));
    request.share = {"a"};
    const auto shared = apply(false);
    CHECK(contains(shared, R"(["connect", "--name")"));
    request.share.clear();
    CHECK(apply(false) == shared);
    request.unshare = {"a"};
    CHECK(apply(false) == unshared);
}

TEST_CASE_FIXTURE(AdoptionFixture, "unsharing a server adopts no other") {
    request.unshare = {"b"};
    CHECK(adopt(beside_direct(R"("command": "mcpvisor connect -- x")")) ==
          beside_direct(R"("command": "mcpvisor", "args": ["run", "--", "x"])"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "an entry that gets a PATH without mcpvisor gets a path to it") {
    adopt(with_entry(R"("command": "x", "env": {})"));
    edit("{}", R"({"PATH": "/opt"})");
    CHECK(contains(apply(false), R"("command": "/bin/mcpvisor")"));
    CHECK(undo() == with_entry(R"("command": "x", "env": {"PATH": "/opt"})"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "the program is bare in a project's file, and else a path") {
    const auto program_in = [&](const std::string& file, const std::string& command) {
        request.file = file;
        const auto text =
            adopt(with_entry(R"("command": [")" + command + R"(", "run", "--", "x"])"));
        return std::string(split(text, "\"").at(7));
    };
    disk.add_program("/old/mcpvisor");
    disk.links["/home/ann/.gemini"] = "/dots/.gemini";
    CHECK(program_in("/other/.cursor/mcp.json", "x") == "mcpvisor");
    CHECK(program_in("/home/ann/.mcp.json", "x") == "mcpvisor");
    CHECK(program_in("/home/ann/.cursor/mcp.json", "x") == "/bin/mcpvisor");
    CHECK(program_in("/home/ann/.config/opencode/opencode.json", "x") == "/bin/mcpvisor");
    CHECK(program_in("/dots/.gemini/settings.json", "x") == "/bin/mcpvisor");
    CHECK(program_in("/src/shop/unknown.json", "x") == "/bin/mcpvisor");

    CHECK(program_in("/home/ann/.claude.json", "/old/mcpvisor") == "/bin/mcpvisor");
    CHECK(program_in("/home/ann/.claude.json", "${HOME}/mcpvisor") == "${HOME}/mcpvisor");
    CHECK(program_in("/src/shop/.mcp.json", "/old/mcpvisor") == "/old/mcpvisor");
    CHECK(program_in("/src/shop/.mcp.json", "/gone/mcpvisor") == "mcpvisor");
}

TEST_CASE_FIXTURE(AdoptionFixture,
                  "entries that we can't stand in front of are left, and say why") {
    const std::array refusals{
        Refusal{R"("url": "https://a.invalid")", "remote"},
        Refusal{R"("command": "x", "sandboxEnabled": true)", "sandbox"},
        Refusal{R"("command": "mcpvisor", "args": ["connect", "b"])", "runs mcpvisor"},
        Refusal{R"("command": "sh", "args": ["-c", "mcpvisor run -- x"])", "runs mcpvisor"},
        Refusal{R"("command": "x | y")", "needs a shell"},
        Refusal{R"("command": "C:\\x.exe")", "Windows"},
        Refusal{R"("command": "x", "args": "y")", "give a list"},
        Refusal{R"("transport": {"command": "x"}, "args": ["y"])", "not beside"},
        Refusal{R"("command": [])", "empty"},
        Refusal{R"("enabled": false)", "only switches"},
        Refusal{"", "no command"},
    };
    for (const auto& [members, words] : refusals) {
        const auto original = with_entry(members);
        CAPTURE(original);
        CHECK(adopt(original) == original);
        CHECK(contains(adoption.entries.at(0).reason, words));
    }
}

TEST_CASE_FIXTURE(AdoptionFixture, "what only the client can fill in is no obstacle") {
    request.file = "/src/shop/.vscode/mcp.json";
    CHECK(contains(adopt(with_entry(R"("command": "${input:x}", "envFile": "missing")")),
                   R"("--", "${input:x}"])"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "a setting that only -c would read is warned of") {
    adopt(with_entry(R"("command": "x", "linger": "5s")"));
    REQUIRE(adoption.warnings.size() == 1);
    CHECK(contains(adoption.warnings[0],
                   "a.linger: the client won't pass it on; run mcpvisor adopt a "));
    CHECK(adoption.warnings[0].ends_with(" -- --linger TIME"));
    edit(R"("--", )", R"("--linger=5s", "--", )");
    apply(false);
    CHECK(adoption.warnings.empty());
}

TEST_CASE_FIXTURE(AdoptionFixture, "a name is passed so that nothing takes it for more") {
    adopt(R"({"mcpServers": {"--": {"command": "x"}, "${A}\n\"": {"command": "x"}}})");
    CHECK(contains(content(), R"(["run", "--name=--", "--", "x"])"));
    CHECK(contains(content(), R"(["run", "--name", "__A}_\"", "--", "x"])"));
}

TEST_CASE_FIXTURE(AdoptionFixture, "the entries of every project are adopted") {
    request.file = "/home/ann/.claude.json";
    request.only = {"a"};
    adopt(R"({"projects": {"/p": {"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}},
        "/q": {}, "/r": {"mcpServers": {"a": {"command": "z"}}}}})");
    REQUIRE(adoption.entries.size() == 2);
    CHECK(adoption.entries[1].title() == "a (in /r)");
    CHECK(adoption.entries[1].definition.cwd == "/r");
    CHECK(adoption.entries[1].is_adopted());
    CHECK(contains(content(), R"("b": {"command": "y"})"));
}
