#include "mcpvisor/config/load.hpp"

#include <doctest/doctest.h>

#include "config_fixture.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/environment.hpp"

using namespace mcpvisor;
using namespace mcpvisor::config;
using namespace mcpvisor::testing;

TEST_CASE("the user's config is in the XDG config folder") {
    CHECK(user_config_path({{"HOME", "/h"}, {"XDG_CONFIG_HOME", "/c/"}}) ==
          "/c/mcpvisor/servers.json");
    CHECK(user_config_path({{"HOME", "/h"}, {"XDG_CONFIG_HOME", "c"}}) ==
          "/h/.config/mcpvisor/servers.json");
    CHECK(user_config_path({}).empty());
}

TEST_CASE_FIXTURE(ConfigFixture, "only a named file has to exist, and both are sources") {
    load({"/gone.json"});
    CHECK(problems() == "/gone.json: it does not exist; create it or fix the path");
    CHECK(result.sources == decltype(result.sources){{std::string(users_file), std::nullopt},
                                                     {"/gone.json", std::nullopt}});
    load({path::resolve(write("a/b", ""), "..")});
    CHECK(contains(problems(), "not a regular file"));
}

TEST_CASE_FIXTURE(ConfigFixture, "an unreadable file is broken, not thrown") {
    struct LockedDisk : FakeDisk {
        std::optional<std::string> read(const std::string&, std::size_t) const override {
            throw Error("permission denied");
        }
    };
    CHECK(describe(config::load({}, context, LockedDisk()).broken) ==
          std::string(users_file) + ": permission denied");
}

TEST_CASE_FIXTURE(ConfigFixture, "files are laid over one another a whole entry at a time") {
    write(users_file, R"({"mcpServers": {"a": {"command": "user", "args": ["x"]},
        "b": {"command": "user"}, "c": {"url": "u"}, "d": {"command": "user"}}})");
    const auto first =
        write("1.json", R"({"mcpServers": {"a": {"command": "1"}, "b": {"url": "u"}}})");
    const auto second = write("2.json", R"({"servers": {"c": {"command": "2"}}})");
    load({first, write("broken.json", "{"), second});
    CHECK(result.broken.size() == 1);
    CHECK(server("a").args.empty());
    CHECK(result.servers.at("a").file == first);
    CHECK(server("c").command == "2");
    CHECK(server("d").command == "user");
    CHECK(result.skipped == Strings{"b"});
    CHECK_FALSE(result.servers.contains("b"));
}

TEST_CASE_FIXTURE(ConfigFixture,
                  "an entry's keys beat its file's defaults, which beat the user's") {
    write(users_file, R"({"defaults": {"linger": "1s", "backoff": "2s", "watch": "~/lib"}})");
    read("my.json",
         R"({"defaults": {"backoff": "3s", "maxFailures": 4.0, "env": {}}, "mcpServers": {
        "a": {"command": "x"}, "b": {"command": "x", "backoff": "5s", "watch": []}}})");
    CHECK(server("a").settings.linger == 1s);
    CHECK(server("a").settings.backoff == 3s);
    CHECK(server("a").settings.max_failures == 4);
    CHECK(server("a").settings.watch == Strings{"/home/ann/lib"});
    CHECK(server("b").settings.backoff == 5s);
    CHECK(server("b").settings.watch == Strings{});
    CHECK(contains(warnings(), "defaults.env: it is no setting"));

    read("my.json", R"({"defaults": {"kill": "all"}, "mcpServers": {"a": {"command": "x"}}})");
    CHECK(contains(describe(result.broken), "defaults.kill: 'all'"));
    CHECK(result.servers.empty());
}

TEST_CASE_FIXTURE(ConfigFixture, "only the user's config may open a port or export spans") {
    constexpr auto keys = R"({"http": 8080, "otlpFile": "~/spans", "otlpEndpoint": "http://c:1"})";
    CHECK_FALSE(read("my.json", keys).http);
    CHECK(contains(warnings(), "http: it is ignored here"));

    read(users_file, keys);
    CHECK(result.http == "8080");
    CHECK(result.otlp_file == "/home/ann/spans");
    CHECK(result.otlp_endpoint == "http://c:1");

    read(users_file, R"({"http": "localhost"})");
    CHECK(result.broken.size() == 1);
}

TEST_CASE("a server inherits the base and passEnv, or all but the window's variables") {
    const Environment caller{{"HOME", "/h"}, {"LC_ALL", "C"}, {"AWS_ID", "1"},
                             {"TOKEN", "t"}, {"SHLVL", "2"},  {"VSCODE_IPC_HOOK_CLI", "s"}};
    CHECK(base_environment(caller, {"AWS_*", "UNSET"}) ==
          Environment{{"HOME", "/h"}, {"LC_ALL", "C"}, {"AWS_ID", "1"}});
    CHECK(without_window_variables(caller) ==
          Environment{{"HOME", "/h"}, {"LC_ALL", "C"}, {"AWS_ID", "1"}, {"TOKEN", "t"}});
}

TEST_CASE("PATH loses only the folder of Codex's session, unless it is passed") {
    const Environment caller{{"PATH", "/h/.codex/tmp/arg0-linux/codex-arg0aB3xYz:/a::/bin:"}};
    CHECK(without_window_variables(caller).at("PATH") == "/a::/bin:");
    CHECK(base_environment(caller, {}).at("PATH") == "/a::/bin:");
    CHECK(base_environment(caller, {"PATH"}) == caller);
}

TEST_CASE_FIXTURE(ConfigFixture, "dropEnv beats passEnv and env, from a key or a prefix") {
    context.environment.insert({{"A_ONE", "1"}, {"A_TWO", "2"}});
    const Environment left{{"A_ONE", "1"}, {"PATH", "/bin"}};
    CHECK(define(R"("command": "x", "env": {"HOPE": "1"}, "passEnv": "A_*",
                    "dropEnv": ["A_TWO", "HO*"])")
              .environment() == left);
    const auto& adopted =
        define(R"("command": "mcpvisor run --pass-env A_ONE --poll --drop-env=HOME -- x")");
    CHECK(adopted.environment() == left);
    CHECK(adopted.settings.poll == true);
    define(R"("command": "x", "dropEnv": "TOKEN=hunter2")");
    CHECK((contains(problems(), "no variable's name") && !contains(problems(), "hunter2")));
}

TEST_CASE_FIXTURE(ConfigFixture, "reports mask secrets unless told to reveal them") {
    context.environment["MY_TOKEN"] = "secret-three";
    define(R"("command": "x", "args": ["--api-key", "secret-one", "${MY_TOKEN}"],
              "env": {"ANY": "secret-two"})");
    for (const auto report : {report_json, report_text}) {
        CHECK_FALSE(contains(report(result, false), "secret-"));
        for (const auto* secret : {"secret-one", "secret-two", "secret-three"}) {
            CHECK(contains(report(result, true), secret));
        }
    }
}

TEST_CASE_FIXTURE(ConfigFixture, "reports list servers, what was skipped and what is wrong") {
    read("my.json", R"({"mcpServers": {"far": {"url": "u"}, "bad\u001b": {},
        "a": {"command": "x", "args": ["b c"], "cwd": "api", "watch": "lib", "disabled": true}}})");
    CHECK(report_text(result, false) == R"(a (disabled)
  from     /src/shop/my.json
  command  x 'b c'
  cwd      /src/shop/api
  watch    /src/shop/api/lib
skipped, as remote or an extension's: far
error: /src/shop/my.json:1: mcpServers.bad\x1b: it has no command; add one, or a url if the server is remote
)");
    auto json = report_json(result, false);
    std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
    CHECK(json.starts_with(R"({"servers":{"a":{"command":"x","args":["bc"],"env":{},)"
                           R"("cwd":"/src/shop/api","watch":["/src/shop/api/lib"],)"));
    CHECK(contains(json, R"("skipped":["far"],"problems":[{"file":"/src/shop/my.json","line":1,)"));
}

TEST_CASE_FIXTURE(ConfigFixture, "a load uses one version of each file, and says which") {
    struct BusyDisk : testing::FakeDisk {
        mutable int reads = 0;

        std::optional<std::string> read(const std::string& path, std::size_t) const override {
            return path == "/a.env" ? std::optional("N=" + std::to_string(++reads)) : std::nullopt;
        }
    };
    context.inline_files["/given"] = R"({"mcpServers": {"a": {"command": "x", "envFile": "/a.env"},
                                                        "b": {"command": "x", "envFile": "/a.env"}}})";
    result = config::load({"/given"}, context, BusyDisk());
    CHECK(result.servers.at("a").definition.env == Environment{{"N", "1"}});
    CHECK(result.servers.at("b").definition.env == Environment{{"N", "1"}});
    CHECK(result.sources.at("/a.env") == digest_of("N=1"));
}

TEST_CASE_FIXTURE(ConfigFixture, "one small parse of a file serves every workspace") {
    const auto history = R"("history": [)" + join(Strings(1000, R"({"a": 1})"), ",") + "]";
    const auto file = write("/home/ann/.claude.json", "{" + history + R"(, "projects": {
        "/a": {"mcpServers": {"s": {"command": "x"}}, "disabledMcpServers": ["s"]},
        "/b": {"mcpServers": {"s": {"command": "y"}}, )" + history +
                                                          "}}}");
    ParsedFiles parsed{{file, parse_file(file, disk)}};
    const Field root(parsed[file]->document);
    CHECK(root["history"].children().empty());
    CHECK(root["projects"]["/b"]["history"].children().empty());
    CHECK(root.file_text().empty());
    CHECK(parse_file(file, disk, parsed[file]) == parsed[file]);

    write(file, "{");
    const auto entry_in = [&](const std::string& workspace) {
        return config::load({file}, {workspace, {}}, disk, parsed).servers.at("s");
    };
    CHECK(entry_in("/a").disabled);
    CHECK(entry_in("/b").definition.command == "y");
    CHECK(parse_file(file, disk, parsed[file])->fault);
}
