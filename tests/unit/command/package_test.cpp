#include "mcpvisor/command/package.hpp"

#include <doctest/doctest.h>

#include "fake_disk.hpp"

namespace mcpvisor::command {
namespace {

struct Installed {
    /// The files that tell the release of what this line runs.
    std::string release(std::string_view line) const {
        const auto words = split(line, " ");
        const ProjectFiles files(disk, {"/home/u"});
        Strings all;
        for (const auto& code : code_of({files,
                                         {words.begin(), words.end()},
                                         "/work",
                                         {{"PATH", "/bin"}, {"HOME", "/home/u"}}})) {
            all.push_back(join(release_files(code, files), " "));
        }
        return join(all, " | ");
    }

    testing::FakeDisk disk;
};

TEST_CASE_FIXTURE(Installed, "an npm package is known by its entry and manifest, not its data") {
    disk.add_program("/bin/node");
    disk.add_program("/work/node_modules/@a/b/dist/cli", "#!/usr/bin/env node\n");
    disk.links["/work/node_modules/.bin/b"] = "/work/node_modules/@a/b/dist/cli";
    disk.files["/work/notes.db"] = "";
    CHECK(release("node node_modules/.bin/b notes.db") ==
          "/bin/node | /work/node_modules/@a/b/dist/cli /work/node_modules/@a/b/package.json");
}

TEST_CASE_FIXTURE(Installed, "a Python module is known by its sources and its environment") {
    const std::string site = "/env/lib/python3.13/site-packages";
    disk.add_program("/env/bin/python");
    disk.add_program("/env/bin/notes",
                     "#!/env/bin/python\nimport sys\nfrom notes.cli import main\n");
    disk.links["/bin/notes"] = "/env/bin/notes";
    disk.files[site + "/notes/cli.py"] = "";
    disk.files[site + "/notes-1.2.dist-info/RECORD"] = "";
    disk.files["/home/u/.local/lib/python3.13/site-packages/own.py"] = "";
    const auto module = site + "/notes " + site + "/notes/cli.py " + site + "/notes-1.2.dist-info";
    CHECK(release("/env/bin/python -m notes.cli") == "/env/bin/python | " + module);
    CHECK(release("notes") == "/env/bin/notes | " + module);
    CHECK(release("/env/bin/python -m own").ends_with("site-packages/own.py"));
    CHECK(release("/env/bin/python -m ../..") == "/env/bin/python");
}

}  // namespace
}  // namespace mcpvisor::command
