#include <doctest/doctest.h>

#include <algorithm>

#include "doctor/checks.hpp"
#include "doctor/probe.hpp"
#include "fake_disk.hpp"

namespace mcpvisor::doctor {
namespace {

/// A user's machine, with a project in /home/u/app.
struct Patient {
    testing::FakeDisk disk;
    Environment environment{{"HOME", "/home/u"}, {"PATH", "/usr/bin"}};
    platform::ProcessTable processes{{1, {.session = 1, .name = "systemd", .is_ours = false}},
                                     {10, {.parent = 1, .session = 10, .name = "editor"}}};

    Sources read(const Strings& named = {}) const {
        return SourceFinder(named, {"/home/u/app", environment}, disk).seen_from("/home/u/app");
    }

    Findings examine(const std::string& entry, const std::string& file = "/home/u/.cursor/mcp.json",
                     const std::optional<Error>& obstacle = {}) {
        disk.files[file] = R"({"mcpServers": {"a": )" + entry + "}}";
        const auto subjects = read().subjects;
        disk.files.erase(file);
        REQUIRE(subjects.size() == 1);
        return judge_entry(subjects[0], obstacle, environment, disk);
    }

    /// A child of the editor, on a socket.
    platform::ListedProcess& start(int pid, Strings argv, std::size_t memory = 100) {
        return processes[pid] = {.parent = 10,
                                 .session = 10,
                                 .memory = memory,
                                 .argv = std::move(argv),
                                 .cwd = "/home/u/app",
                                 .environment = environment,
                                 .input = "socket:[1]"};
    }

    Findings unsupervised(const std::set<int>& known = {}) const {
        return judge_unsupervised(processes, known, read().subjects, disk);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Patient, "doctor may run only the user's files and those that are named") {
    const std::string one = R"({"mcpServers": {"a": {"command": "x"}}})";
    disk.files = {
        {"/home/u/.config/mcpvisor/servers.json", R"({"servers": {"own": {"command": "x"}}})"},
        {"/home/u/.claude.json", one},
        {"/home/u/app/.mcp.json", one}};
    const auto found = read().subjects;
    REQUIRE(found.size() == 3);
    CHECK((found[0].why_not_run.empty() && found[1].why_not_run.empty() &&
           !found[2].why_not_run.empty()));
    const auto named = read({"/home/u/app/.mcp.json"});
    CHECK(named.files.size() == 2);
    CHECK((named.subjects.at(0).why_not_run.empty() && named.subjects.at(1).why_not_run.empty()));
}

TEST_CASE_FIXTURE(Patient, "doctor doesn't blame a client for what only we can't read") {
    const std::string file = "/home/u/app/.vscode/mcp.json";
    disk.files[file] = R"({"servers": {
        "shared": {"command": "mcpvisor", "args": ["connect", "shared"]},
        "boxed": {"command": "x", "sandboxEnabled": true},
        "chosen": {"command": "${input:program}"},
        "set": {"command": "x", "args": ["${config:a.b}", "${command:c}"]},
        "asks": {"command": "x", "env": {"KEY": "${input:key}"}}}})";
    for (const auto& sources : {read(), read({file})}) {
        CHECK(sources.findings.empty());
        CHECK(sources.opaque.size() == 3);
        REQUIRE(sources.subjects.size() == 2);
        CHECK(contains(sources.subjects[0].why_not_run, "only its client"));
    }
    disk.files["/home/u/.config/mcpvisor/servers.json"] = disk.files[file];
    const auto findings = read().findings;
    CHECK(std::ranges::count(findings, Weight::problem, &Finding::weight) == 5);
}

TEST_CASE_FIXTURE(Patient, "doctor names the newest install of a missing command") {
    const Error missing("npx: command not found", "install it", ExitStatus::not_found);
    const auto fix = [&](const std::string& command) {
        return examine(R"({"command": ")" + command + R"("})", "/home/u/.claude.json", missing)
            .at(0)
            .fix;
    };
    CHECK(fix("npx") == "install it");
    environment["NVM_DIR"] = "/opt/nvm";
    for (const std::string version : {"v9.9.9", "v20.10.0", "v20.9.0"}) {
        disk.add_program("/opt/nvm/versions/node/" + version + "/bin/npx");
    }
    CHECK(contains(fix("npx"), "to /opt/nvm/versions/node/v20.10.0/bin:"));
    CHECK(contains(fix("/opt/nvm/versions/node/v18.0.0/bin/npx"), "v20.10.0/bin/npx: make that"));
}

TEST_CASE_FIXTURE(Patient, "doctor sees what a bare PATH would lack") {
    const std::string bin = "/home/u/.nvm/versions/node/v22.0.0/bin";
    disk.add_program(bin + "/node");
    disk.add_program(bin + "/npx", "#!/usr/bin/env node\n");
    const auto by_path = R"({"command": ")" + bin + R"(/npx"})";
    CHECK(contains(examine(by_path).at(0).cause, "needs node"));

    environment["PATH"] = bin + ":/usr/bin";
    CHECK(examine(R"({"command": "npx"})").at(0).weight == Weight::warning);
    CHECK(examine(by_path).at(0).cause.starts_with("node is on this shell's PATH"));
    CHECK(examine(R"({"command": "npx"})", "/home/u/.claude.json").empty());
    CHECK(examine(R"({"command": "npx", "env": {"PATH": ")" + bin + R"("}})").empty());
}

TEST_CASE_FIXTURE(Patient, "doctor misses a script unless a build makes it") {
    disk.add_program("/usr/bin/node");
    CHECK(examine(R"({"command": "node", "args": ["/srv/a.js"]})").at(0).weight == Weight::problem);
    CHECK(examine(R"({"command": "node", "args": ["a.js"]})").at(0).weight == Weight::warning);
    CHECK(examine(R"({"command": "node", "args": ["a.js"], "watch": "src", "build": "make"})")
              .empty());
}

TEST_CASE_FIXTURE(Patient, "doctor misses the mcpvisor of an adopted entry") {
    const std::string adopted = R"({"command": "/opt/mcpvisor", "args": ["run", "--", "x"]})";
    CHECK(examine(adopted).at(0).cause == "it is run through /opt/mcpvisor, which is not found");
    disk.add_program("/opt/mcpvisor");
    CHECK(examine(adopted).empty());
}

TEST_CASE_FIXTURE(Patient, "doctor warns of an entry with two supervisors, and of no other") {
    disk.add_program("/usr/bin/mcpvisor");
    CHECK(examine(R"({"command": "mcpvisor run -qw dist -- x"})").empty());
    CHECK(examine(R"({"command": "env mcpvisor run -- x"})").empty());
    CHECK(
        contains(examine(R"({"command": "mcpvisor run -- npx -y mcpvisor run -- x"})").at(0).cause,
                 "two supervisors"));
}

TEST_CASE_FIXTURE(Patient, "doctor warns of what only one container can have") {
    disk.add_program("/usr/bin/mcpvisor");
    const auto judge = [&](const std::string& flags, const std::string& prefix = "") {
        return examine(R"({"command": ")" + prefix + "docker run -i --rm " + flags + R"( x"})");
    };
    for (const std::string flags : {"--name n", "--name=n", "-p 8080:80", "-p8080:80/udp",
                                    "--publish=[::1]:81:80", "-p 80 -p 90-91:90-91"}) {
        CAPTURE(flags);
        CHECK(judge(flags).at(0).fix.ends_with(
            "mcpvisor adopt --share a /home/u/.cursor/mcp.json -- --share single"));
        CHECK(judge(flags, "mcpvisor connect -- ").size() == 1);
        CHECK(judge(flags, "mcpvisor run --share single -- ").size() == 1);
        CHECK(judge(flags, "mcpvisor connect --share single -- ").empty());
    }
    for (const std::string flags :
         {"-p 80", "-P", "-p 127.0.0.1::80", "-p 0:80", "-p 8000-9000:80", "image --name n"}) {
        CAPTURE(flags);
        CHECK(judge(flags).empty());
    }
}

TEST_CASE_FIXTURE(Patient, "doctor names servers in a file that their client ignores") {
    const std::string two = R"({"mcpServers": {"a": {"command": "x"}, "b": {"url": "y"}}})";
    for (const std::string file :
         {"/home/u/.claude/settings.json", "/home/u/.claude/mcp.json", "/home/u/.codex/mcp.json",
          "/home/u/app/.claude/settings.local.json", "/home/u/app/.gemini/mcp.json"}) {
        CAPTURE(file);
        disk.files = {{file, two}, {"/home/u/other.json", "{}"}};
        REQUIRE(read().findings.size() == 1);
        CHECK(read().findings[0].cause.ends_with("so it lacks a, b"));
        CHECK(read({file}).findings.size() == 1);
        CHECK(read({"/home/u/other.json"}).findings.empty());
    }
    disk.files = {{"/home/u/.claude/settings.json", two},
                  {"/home/u/.claude/mcp.json", "{"},
                  {"/home/u/.claude/.mcp.json", R"({"mcpServers": 1})"},
                  {"/home/u/.claude.json", R"({"mcpServers": {"a": {"command": "x"}}})"}};
    REQUIRE(read().findings.size() == 1);
    CHECK(read().findings[0].server == "b");
}

TEST_CASE_FIXTURE(Patient, "doctor knows a container however it is started") {
    const auto judge = [&](const std::string& line) {
        return examine(R"({"command": "sh", "args": ["-c", ")" + line + R"("]})");
    };
    CHECK(judge("sudo /usr/bin/docker container run -i x")
              .at(0)
              .fix.starts_with("add --rm and --init"));
    CHECK(judge("sudo podman run --interactive --rm --init x").at(0).fix.starts_with("see"));
    CHECK(judge("env A=b docker run --interactive --rm x").empty());
    CHECK(judge("docker run -i --name n x").at(0).fix.starts_with("add --rm, or"));
    CHECK(judge("docker run --init x").at(0).fix == "add -i after run");
    CHECK(judge("docker compose run x").size() == 1);
    CHECK(judge("npm run docker").empty());
    CHECK(judge("docker mcp gateway run").empty());
    CHECK(judge("sudo docker --context a run -e A -i x").size() == 1);
    CHECK(judge("docker run --rm x -stdio").at(0).fix == "add -i after run");
    CHECK(judge("podman run x").at(0).fix == "add -i after run");

    for (const std::string flags :
         {"-p80 -i", "--no-healthcheck -i", "--newer -i", "-ie A", "-e A=t -i",
          "--memory-swap -1 -i", "-v/tmp:/t -i", "-it=false", "-e 'A=b c' -v $(pwd):/d -i"}) {
        CAPTURE(flags);
        CHECK(judge("sudo docker run " + flags + " x -t").size() == 1);
    }
    for (const std::string flags : {"-v/home/u/dir:/d", "--no-healthcheck", "-i=false", "-w /i"}) {
        CAPTURE(flags);
        CHECK(judge("docker run " + flags + " x -i").at(0).fix == "add -i after run");
    }
    for (const std::string line : {"run -it x", "exec -i --tty x y", "run -ti x"}) {
        CHECK(judge("docker " + line).at(0).fix.starts_with("remove -t"));
    }
}

TEST_CASE("doctor tells a package manager's banner from the server's own output") {
    const auto judge = [](const Strings& stray, const std::string& wrapper) {
        return judge_probe({.outcome = Probe::Outcome::answered, .stray = stray},
                           {.definition = {}, .wrapper = wrapper, .client = "Cursor"}, {});
    };
    for (Strings banner : {Strings{"> a@1.0.0 start", "> node a.js"},
                           {"> prestart", "> tsc", "> start", "> node ."},
                           {"> a@1 start /home/u/app", "> node a.js"},
                           {"yarn run v1.22.22", "$ node a.js"}}) {
        CHECK(judge(banner, "mcpvisor").empty());
        CHECK(judge(banner, "").at(0).fix.starts_with("add --silent"));
        banner.emplace_back("> Ready");
        CHECK(judge(banner, "mcpvisor").at(0).output == Strings{"> Ready"});
    }
}

TEST_CASE("doctor knows Content-Length framing by what a server writes or misses") {
    for (const auto& probe :
         {Probe{.failure = {"it did not answer"}, .stray = {"Content-Length: 2"}},
          Probe{.failure = {"it exited"},
                .last_words = {"Error: missing Content-Length header"}}}) {
        const auto findings = judge_probe(probe, {}, {});
        REQUIRE(findings.size() == 1);
        CHECK(contains(findings[0].fix, "drop the Content-Length header"));
    }
}

TEST_CASE_FIXTURE(Patient, "doctor fails a launcher that keeps stdin, and warns of a watcher") {
    disk.add_program("/usr/bin/conda");
    disk.add_program("/usr/bin/nodemon");
    CHECK(examine(R"({"command": "conda run -n a x"})").at(0).weight == Weight::problem);
    CHECK(examine(R"({"command": "conda run --live-stream -n a x"})").empty());
    disk.files["/home/u/app/a.js"] = "";
    CHECK(examine(R"({"command": "nodemon /home/u/app/a.js"})").at(0).weight == Weight::warning);
}

TEST_CASE_FIXTURE(Patient, "doctor recognises servers, and not what only mentions one") {
    for (const std::string name : {"node", "npm", "uvx", "vim", "docker"}) {
        disk.add_program("/usr/bin/" + name);
    }
    const std::string package =
        "/home/u/.npm/_npx/1/node_modules/@modelcontextprotocol/server-time/index.js";
    disk.files[package] = disk.files["/home/u/my-mcp/node_modules/vite/cli.js"] = "";
    disk.files["/home/u/my-mcp/dist/index.js"] = "";
    const auto is_server = [&](Strings argv) {
        return !recognise(start(20, std::move(argv)), {}, disk).empty();
    };
    CHECK(is_server({"npm exec @modelcontextprotocol/server-memory"}));
    CHECK(is_server({"node", package}));
    CHECK(is_server({"node", "/home/u/my-mcp/dist/index.js"}));
    CHECK(is_server({"uvx", "mcp-server-git"}));
    CHECK(is_server({"github-mcp-server", "stdio"}));
    CHECK(is_server({"docker", "run", "-i", "mcp/fetch"}));
    CHECK_FALSE(is_server({"vim", "mcp.json"}));
    CHECK_FALSE(is_server({"node", "/home/u/my-mcp/node_modules/vite/cli.js"}));
    CHECK_FALSE(is_server({"mcpvisor", "run", "--", "uvx", "mcp-server-git"}));
    CHECK_FALSE(is_server({"npm exec mcpvisor run -- uvx mcp-server-git"}));
    CHECK_FALSE(is_server({}));
}

TEST_CASE_FIXTURE(Patient, "doctor masks secrets by name, by value and by shape") {
    auto& process = start(20, {"x", "--token=abcd", "hunter22", "ghp_0123456789abcdefghij",
                               "pg://u:pass@db", "--port", "8080"});
    process.environment["DB_PASSWORD"] = "hunter22";
    CHECK(show_command(process, {}) == "x --token=*** *** *** pg://u:***@db --port 8080");
}

TEST_CASE_FIXTURE(Patient, "doctor counts copies by their trees, and only in one folder") {
    for (const int pid : {20, 30, 40, 50}) {
        start(pid, {"uvx", "mcp-server-git"});
        start(pid + 1, {"mcp-server-git"}, pid).parent = pid;
    }
    processes[40].cwd = "/home/u/other";
    processes[50].parent = 49;
    start(49, {"mcpvisor-keeper"}).name = "mcpvisor-keeper";
    const auto findings = unsupervised();
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].kind == Kind::duplicate);
    CHECK(findings[0].processes.size() == 2);
    CHECK(findings[0].saving == 120);
    CHECK(unsupervised({20}).empty());
}

TEST_CASE_FIXTURE(Patient, "doctor tells an orphan by more than pid 1") {
    auto& server = start(20, {"uvx", "mcp-server-git"});
    bool is_orphan = false;
    SUBCASE("its client lives") {}
    SUBCASE("systemd --user has adopted it") {
        processes[10].name = "systemd";
        is_orphan = true;
    }
    SUBCASE("it is systemd's own service") {
        processes[10].name = "systemd";
        server.environment["SYSTEMD_EXEC_PID"] = "20";
    }
    SUBCASE("an unknown subreaper has adopted it") {
        server.session = 5;
        is_orphan = true;
    }
    SUBCASE("nobody can write to its stdin") {
        server.input = "pipe:[7]";
        is_orphan = true;
    }
    SUBCASE("its client is pid 1") {
        server.input = "pipe:[7]";
        server.parent = 1;
        processes[1].written = {"pipe:[7]"};
    }
    SUBCASE("its client is hidden from us") {
        server.input = "pipe:[7]";
        processes[10].is_ours = false;
    }
    CHECK(unsupervised().size() == (is_orphan ? 1 : 0));
}

TEST_CASE_FIXTURE(Patient, "doctor warns near an inotify limit, and fails only at it") {
    processes[10].inotify_watches = 950;
    CHECK(judge_inotify({{128}, {2000}}, processes).empty());
    CHECK(judge_inotify({}, processes).empty());
    const auto near = judge_inotify({{128}, {1000}}, processes).at(0);
    CHECK((near.weight == Weight::warning && contains(near.cause, "editor holds 950")));
    CHECK(judge_inotify({{128, true}, {2000}}, processes).at(0).weight == Weight::problem);
}

TEST_CASE("doctor compares a supervisor's version with its own") {
    Socket socket{.path = "/run/daemon.sock",
                  .is_daemons = true,
                  .state = Socket::State::answering,
                  .status = R"({"supervisors": [{"version": "0.9.0", "onDemand": true}]})"};
    CHECK(judge_socket(socket, "0.9.0").empty());
    CHECK(judge_socket(socket, "0.10.0").at(0).fix.starts_with("mcpvisor shutdown"));
    CHECK(judge_socket(socket, "0.8.0").at(0).weight == Weight::warning);
    socket.is_daemons = false;
    CHECK(judge_socket(socket, "0.10.0").at(0).weight == Weight::warning);
}

TEST_CASE("doctor's report puts problems first, and lets no name steer the terminal") {
    Report report{.files = {},
                  .findings = {{Kind::orphan, Weight::warning, "w", "m"},
                               {Kind::command, Weight::problem, "p", "m", "a\x07\xff"}}};
    CHECK(report.text(false).starts_with("problem: a\\x07\\x"));
    CHECK_FALSE(contains(report.json(), "\xff"));
    report.findings[1].is_fixed = true;
    CHECK(report.count(Weight::problem) == 0);
}

}  // namespace mcpvisor::doctor
