#include "tracked.hpp"

namespace mcpvisor::watch::tracked {
namespace {

TEST_CASE_FIXTURE(Tracked, "a build's output starts no build, but an edit during it does") {
    start(true);
    CHECK(builds == 0);
    write(source, "2");
    wait(50ms);
    CHECK(verdict().building);
    write(entry, "2");
    write(library, "2");
    write(source, "3");
    end_build();
    CHECK(builds == 2);
    write(entry, "3");
    end_build();
    wait(1s);
    CHECK(builds == 2);
    CHECK(changed == Strings{"src/main.ts"});
    CHECK(verdict().is_settled());
}

TEST_CASE_FIXTURE(Tracked,
                  "an edit ends a build that runs long, and the next gets twice the time") {
    start(true);
    write(source, "2");
    wait(50ms);
    write(source, "3");
    wait(2999ms);
    CHECK(superseded == 0);
    wait(1ms);
    CHECK(superseded == 1);
    end_build("was cancelled");
    CHECK(builds == 2);
    write(source, "4");
    wait(5999ms);
    CHECK(superseded == 1);
    wait(1ms);
    CHECK(superseded == 2);
}

TEST_CASE_FIXTURE(Tracked, "a long build is not ended by what it writes itself, but by a command") {
    start(true);
    write(source, "2");
    wait(50ms);
    write(library, "2");
    write("/p/src/generated.ts", "1");
    write(source, "2");
    wait(1min);
    CHECK(superseded == 0);
    tracker->rebuild(now);
    CHECK(superseded == 1);
    end_build("was cancelled");
    CHECK(builds == 2);
}

TEST_CASE_FIXTURE(Tracked,
                  "a build that names its output anew settles, and other edits still count") {
    start(true);
    const auto chunk = [](int number) {
        return "/p/src/gen/" + std::to_string(number) + "/chunk.js";
    };
    const auto edit_and_build = [&](const std::string& content) {
        write(source, content);
        for (wait(50ms); verdict().building && builds < 20; end_build()) {
            remove(chunk(builds - 1));
            write(chunk(builds), "1");
        }
    };
    edit_and_build("2");
    CHECK(builds == 2);
    edit_and_build("3");
    CHECK(builds == 3);
    CHECK(warnings.size() == 1);
    write(source, "4");
    wait(50ms);
    write(chunk(4), "1");
    write("/p/src/new.ts", "1");
    end_build();
    CHECK(builds == 5);
}

TEST_CASE_FIXTURE(Tracked, "a failed build stands until there is cause to try again") {
    start(true);
    write(source, "broken");
    wait(50ms);
    end_build("syntax error");
    wait(1h);
    CHECK(verdict().obstacle.text == "syntax error");
    SUBCASE("the edit is undone") {
        write(source, "1");
    }
    SUBCASE("the file is saved again") {
        write(source, "broken");
    }
    SUBCASE("a command") {
        tracker->retry(now);
    }
    wait(50ms);
    CHECK(builds == 2);
    end_build();
    CHECK_FALSE(verdict().obstacle);
    CHECK(verdict().changed == verdict().seen);
}

TEST_CASE_FIXTURE(Tracked, "a request during the first scan has a polled folder read again") {
    tracker.emplace(Tracker::Options{"/p", {entry}, 50ms, true}, *this);
    tracker->tick(now);
    unwatched = {"/p"};
    read(*std::exchange(to_scan, {}));
    files[source] = "2";
    tracker->look(now);
    tracker->scanned({{}, "", unwatched}, now);
    CHECK_FALSE(verdict().judged);
    wait(0s);
    CHECK(builds == 1);
}

TEST_CASE_FIXTURE(Tracked, "the first scan builds if the output is missing or may be behind") {
    SUBCASE("missing") {
        files.erase(entry);
        start(true);
    }
    SUBCASE("an edit lands as it runs") {
        tracker.emplace(Tracker::Options{"/p", {entry}, 50ms, true}, *this);
        tracker->tick(now);
        write(source, "2");
        wait(0s);
    }
    SUBCASE("a new config may have cut a build short") {
        start(true, Epoch{7});
    }
    CHECK(builds == 1);
}

TEST_CASE_FIXTURE(Tracked, "a source that is saved during one build after another is never lost") {
    const char* saved = source;
    files["/p/src/other.ts"] = "1";
    start(true, Epoch{1});
    end_build();
    SUBCASE("as it has changed outside a build") {}
    SUBCASE("as a build has left it alone") {
        saved = "/p/src/other.ts";
    }
    write(source, "2");
    wait(50ms);
    for (int build = 2; build < 15; ++build) {
        REQUIRE(builds == build);
        write(saved, "edit " + std::to_string(build));
        end_build(build % 4 == 0 ? "syntax error" : "");
    }
    CHECK(builds == 15);
    CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(Tracked, "a file that each build stamps gets one more build, and is named") {
    constexpr const char* stamp = "/p/src/version.ts";
    files[stamp] = "0";
    start(true);
    int expected = 2;
    SUBCASE("at once") {}
    SUBCASE("in the end, if a build by hand has made it look like a source") {
        write(stamp, "by hand");
        expected = 20;
    }
    for (const auto* content : {"2", "3"}) {
        write(source, content);
        for (wait(50ms); verdict().building && builds < 30; end_build()) {
            write(stamp, std::to_string(builds));
        }
        CHECK(builds == expected++);
    }
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].starts_with("src/version.ts changes in each build"));
}

TEST_CASE_FIXTURE(Tracked, "another window's build restarts the server, and builds at most once") {
    files["/p/src/theirs.js"] = "0";
    start(true);
    is_other_building = true;
    const Epoch before = verdict().changed;
    write(entry, "2");
    wait(50ms);
    CHECK(builds == 0);
    CHECK(verdict().changed > before);
    for (const auto* content : {"1", "2", "3"}) {
        write("/p/src/theirs.js", content);
        wait(50ms);
        if (verdict().building) {
            end_build();
        }
    }
    CHECK(builds == 1);
}

TEST_CASE_FIXTURE(Tracked, "a manifest matters to a build only while that fails") {
    selection = selection.with({{"/p/package.json", "", Role::repair}});
    start(true);
    write("/p/package.json", "1");
    wait(50ms);
    CHECK(builds == 0);
    write(source, "2");
    wait(50ms);
    end_build("no such module");
    write("/p/package.json", "2");
    wait(50ms);
    CHECK(builds == 2);
}

}  // namespace
}  // namespace mcpvisor::watch::tracked
