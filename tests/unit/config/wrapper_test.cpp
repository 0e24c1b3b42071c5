#include "mcpvisor/config/wrapper.hpp"

#include <doctest/doctest.h>

#include <array>

#include "config_fixture.hpp"
#include "mcpvisor/command/lexer.hpp"

namespace mcpvisor::config {
namespace {

struct WrapperFixture : testing::ConfigFixture {
    Site site{disk, context.workspace, context.environment};
    RawSettings chosen;

    WrapperFixture() {
        disk.add_program("/bin/node");
        disk.add_program("/bin/tsx");
        disk.add_program("/src/shop/node_modules/.bin/tsx");
    }

    static Strings words_in(std::string_view line) {
        Strings words;
        for (const auto& token : command::lex_shell(line).tokens) {
            words.push_back(token.text);
        }
        return words;
    }

    Strings unwrapped(Strings words) {
        const document::Document file{"my.json", {}};
        chosen = unwrap(words, Field(file), site);
        return words;
    }
};

TEST_CASE_FIXTURE(WrapperFixture, "a prefix is found and taken out behind any launcher") {
    const std::array<std::pair<std::string, std::string>, 20> lines{{
        {"mcpvisor", ""},
        {"/n/node_modules/@mcpvisor/linux-x64/bin/mcpvisor", ""},
        {"npx -y mcpvisor", ""},
        {"npx --yes --registry http://r mcpvisor@0.2.0", ""},
        {"npx -p @mcpvisor/linux-x64 mcpvisor", ""},
        {"npx @mcpvisor/linux-arm64@latest", ""},
        {"npx ./mcpvisor-0.2.0.tgz", ""},
        {"npm exec -- mcpvisor", ""},
        {"npm exec mcpvisor --", ""},
        {"bunx --bun mcpvisor@^1", ""},
        {"pnpm dlx mcpvisor", ""},
        {"pnpm mcpvisor", ""},
        {"yarn dlx -q mcpvisor", ""},
        {"deno run -A npm:mcpvisor@1", ""},
        {"node /n/node_modules/mcpvisor/lib/bin.js", ""},
        {"env -u B A=1 mcpvisor", "env -u B A=1"},
        {"nice env A=1 npx -y mcpvisor", "nice env A=1"},
        {"timeout 9 mcpvisor", "timeout 9"},
        {"uv run mcpvisor", "uv run"},
        {"mcpvisor run -- npx mcpvisor", ""},
    }};
    for (const auto& [front, kept] : lines) {
        for (const auto* verb : {" run", " connect"}) {
            const auto line = front + verb + " -qw dist -- node 'a b.js'";
            CAPTURE(line);
            CHECK(runs_mcpvisor(words_in(line), site));
            CHECK(unwrapped(words_in(line)) == words_in(kept + " node 'a b.js'"));
            CHECK(chosen == RawSettings{{"watch", {"dist"}}});

            const auto in_shell = unwrapped({"bash", "-lc", "A=1 exec " + line + " 2>log"});
            CHECK(in_shell.back() ==
                  "A=1 exec " + kept + (kept.empty() ? "" : " ") + "node 'a b.js' 2>log");
        }
    }
    CHECK(unwrapped({"sh", "-c", "cd a && $(which mcpvisor) run --lazy -- x"}).back() ==
          "cd a && x");
    CHECK(prefix_length(words_in("mcpvisor run -- mcpvisor connect --bogus -- x"), site) == 7);
    CHECK(prefix_length(words_in("npx mcpvisor run -- x"), site) == 0);
}

TEST_CASE_FIXTURE(WrapperFixture, "a run stays where the server might run otherwise without it") {
    for (const auto* line : {
             "npx mcpvisor run -- tsx a.ts",
             "npx -p mcpvisor -p other mcpvisor run -- other",
             "npx --new-flag mcpvisor run -- node a.js",
             "env A=1 mcpvisor run -w src --build make -- x",
             "env -C a mcpvisor run -w dist -- x",
             "sh -c 'cd a; mcpvisor run -w dist -- x'",
             "sh -c 'mcpvisor run --linger $TIME -- x'",
             "fish -c 'my-wrapper mcpvisor run -- x'",
             "my-wrapper mcpvisor run -- x",
             "my-wrapper mcpvisor connect -- x",
         }) {
        CAPTURE(line);
        CHECK(runs_mcpvisor(words_in(line), site));
        CHECK(unwrapped(words_in(line)) == words_in(line));
    }
    CHECK_THROWS_AS(unwrapped(words_in("npx -y mcpvisor connect a")), Fault);
    CHECK_THROWS_AS(unwrapped(words_in("npx -y mcpvisor run --bogus -- x")), Fault);
}

TEST_CASE_FIXTURE(WrapperFixture, "our name elsewhere in a command is no call of ours") {
    for (const auto* line : {
             "uv --directory /src/mcpvisor run -- server.py",
             "npm -w mcpvisor run start -- a",
             "node wrap.js --allow mcpvisor serve",
             "npx mcpvisor-extra run -- x",
             "docker run -i image mcpvisor run -- x",
             "env A=1 ssh box mcpvisor connect a",
             "sh -c 'ssh box mcpvisor run -- x'",
             "sh -c '$(a mcpvisor b)'",
             "lxc exec box -- mcpvisor connect a",
         }) {
        CAPTURE(line);
        CHECK_FALSE(runs_mcpvisor(words_in(line), site));
    }
}

}  // namespace
}  // namespace mcpvisor::config
