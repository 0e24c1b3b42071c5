#include "tracked.hpp"

namespace mcpvisor::watch::tracked {
namespace {

TEST_CASE_FIXTURE(Project, "a scan finds what differs beneath its paths, and nothing beside them") {
    files["/p/dist-old/x.js"] = files["/p/dist/node_modules/y.js"] = "1";
    CHECK(differences().size() == 3);
    CHECK_FALSE(file_system.watched.contains("/p/dist/node_modules"));
    files[entry] = files[source] = files["/p/dist/a/new.js"] = "2";
    files.erase(library);
    CHECK(differences({"/p/dist", entry}) ==
          Strings{"+/p/dist/a/new.js", "~/p/dist/main.js", "-/p/dist/lib.js"});
    CHECK(differences() == Strings{"~/p/src/main.ts"});
}

TEST_CASE_FIXTURE(Project, "a folder that is gone is awaited from above") {
    differences();
    CHECK(file_system.watched["/"] == Interest::itself);
    files = {{"/other", ""}};
    CHECK(differences({"/p"}).size() == 3);
    CHECK(file_system.watched["/"] == Interest::names);
    files[entry] = "1";
    CHECK(differences({"/p"}) == Strings{"+/p/dist/main.js"});
}

TEST_CASE_FIXTURE(Project, "a scan reads only files whose stamp is new, and no circle of links") {
    file_system.has_stamps = true;
    file_system.disk.links["/p/src/loop"] = "/p/src";
    CHECK(differences().size() == 3);
    file_system.hashed.clear();
    files[library] = "2";
    differences({"/p/dist", "/p/src/loop"});
    CHECK(file_system.hashed == Strings{library});
}

TEST_CASE_FIXTURE(Project, "a folder that can't be read is not taken for empty") {
    differences();
    file_system.unreadable = {"/p/dist"};
    files.erase(library);
    CHECK(differences().empty());
    file_system.unreadable.clear();
    CHECK(differences() == Strings{"-/p/dist/lib.js"});
}

}  // namespace
}  // namespace mcpvisor::watch::tracked
