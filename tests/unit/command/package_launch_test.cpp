#include "mcpvisor/command/package_launch.hpp"

#include "machine.hpp"
#include "mcpvisor/command/npx_folder.hpp"

namespace mcpvisor::command {
namespace {

struct Launchers : watch::Machine {
    Launchers() {
        disk.add_program("/npm/bin/npx-cli.js");
        write("/npm/bin/npx-cli.js", "#!/usr/bin/env node\n");
        write("/npm/package.json", R"({"name": "npm", "version": "11.0.0"})");
        disk.files.erase("/usr/bin/npx");
        disk.links["/usr/bin/npx"] = "/npm/bin/npx-cli.js";
    }

    std::unique_ptr<PackageLaunch> read(std::string_view line) const {
        return PackageLaunch::of(config::command_of(define(line), disk));
    }
    /// "NAME PIN", or empty if it runs as written.
    std::string package(std::string_view line) const {
        const auto launch = read(line);
        return launch ? std::string(trim(launch->name() + " " + launch->pin())) : "";
    }
};

TEST_CASE_FIXTURE(Launchers, "only an exact version is a pin") {
    CHECK(package("npx -y @a/b@1.2.3-rc.1 --port 1") == "@a/b 1.2.3-rc.1");
    CHECK(package("npx b@=v1.2.3") == "b 1.2.3");
    CHECK(package("npx -p b@1.2.3 c") == "b 1.2.3");
    for (const auto* line : {"npx b", "npx b@latest", "npx b@1.2", "npx b@^1.2.3", "npx b@1.2.x",
                             "npx 'b@1.2.3 - 2.0.0", "npx 'b@1.2.3-a || 2", "uvx b", "uvx b@latest",
                             "uvx b>=1", "uvx b==1.*", "uvx b~=1.2", "uvx b[x]"}) {
        CAPTURE(line);
        CHECK(package(line) == "b");
    }
    CHECK(package("uvx b@1.2") == "b 1.2");
    CHECK(package("uvx --from b[x]==1.2rc1 c") == "b 1.2rc1");
}

TEST_CASE_FIXTURE(Launchers, "what isn't plainly a registry's package runs as written") {
    for (const auto* line : {"npx ./b",
                             "npx .",
                             "npx /b",
                             "npx me/b",
                             "npx github:me/b",
                             "npx b.tgz",
                             "npx b@npm:c",
                             "npx b@file:c",
                             "npx b@../c",
                             "npx ~/b",
                             "npx -p a -p b c",
                             "npx --prefer-online b",
                             "npx --unknown b",
                             "npx -c b",
                             "npx",
                             "npm exec b",
                             "bunx b",
                             "uvx",
                             "uvx .",
                             "uvx --from ./b c",
                             "uvx --from git+https://h/b c",
                             "uvx b.whl",
                             "uvx --with ./a b",
                             "uvx --refresh b",
                             "uvx --env-file e b",
                             "uvx python",
                             "uvx --from b python@3",
                             "uvx --unknown b",
                             "uv run b",
                             "uv pip list"}) {
        CAPTURE(line);
        CHECK(package(line).empty());
    }
}

TEST_CASE_FIXTURE(Launchers,
                  "a key is for the spec and the settings, not for a folder or argument") {
    const Digest key = read("npx -y b")->key();
    cwd = "/elsewhere";
    write("package.json", R"({"name": "app"})");
    CHECK(read("npx -y b --token 1")->key() == key);
    CHECK(read("npx -y b@latest")->key() != key);
    CHECK(read("npx -y --registry r b")->key() != key);
    write(".npmrc", "registry=r");
    CHECK(read("npx -y b")->key() != key);
}

TEST_CASE("a folder is half installed if npm or Node misses something in it") {
    const std::string folder = "/home/a b/.npm/_npx/0123456789abcdef";
    CHECK(half_installed_folder("npm error code ENOTEMPTY\nnpm error path " + folder +
                                "/node_modules/b") == folder);
    CHECK(half_installed_folder("Cannot find module 'file://" + folder +
                                "/x.js'\n  code: 'ERR_MODULE_NOT_FOUND'") == folder);
    const auto misses = [&](const std::string& first) {
        return half_installed_folder("Error: Cannot find module './a/b'\nRequire stack:\n- " +
                                     first + "\n- " + folder + "/runner.js");
    };
    CHECK(misses(folder + "/x.js") == folder);
    CHECK(misses("/home/me/own.js").empty());
    CHECK(half_installed_folder("  at read (" + folder + "/x.js:1)\n  code: 'ENOENT'").empty());
    CHECK(half_installed_folder("npm error code ENOTEMPTY\nnpm error path /_npx/mine/b").empty());
}

}  // namespace
}  // namespace mcpvisor::command
