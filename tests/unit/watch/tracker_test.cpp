#include "tracked.hpp"

namespace mcpvisor::watch::tracked {
namespace {

TEST_CASE_FIXTURE(Tracked, "a burst is judged once it is quiet, and then nothing wakes") {
    start();
    write(entry, "2");
    wait(49ms);
    write(library, "2");
    wait(49ms);
    CHECK_FALSE(verdict().is_settled());
    wait(1ms);
    CHECK(changed == Strings{"dist/lib.js", "dist/main.js"});
    CHECK(verdict().changed == verdict().seen);
    CHECK(tracker->deadline() == never);
}

TEST_CASE_FIXTURE(Tracked, "the same content is no change") {
    start();
    const Epoch before = verdict().changed;
    write(entry, "1");
    wait(50ms);
    CHECK(verdict().is_settled());
    CHECK(verdict().changed == before);
}

TEST_CASE_FIXTURE(Tracked, "a process launched before the first scan can't be vouched for") {
    start(false, Epoch{7});
    CHECK(verdict().changed > Epoch{7});
    CHECK(changed.empty());
}

TEST_CASE_FIXTURE(Tracked, "a writer that never pauses puts the verdict off only so long") {
    start();
    write(library, "2");
    Duration limit = 5100ms;
    SUBCASE("with nobody waiting") {}
    SUBCASE("with a request waiting") {
        tracker->hurry();
        limit = 60ms;
    }
    for (const Instant end = now + limit; now < end; wait(20ms)) {
        write(library, "2");
    }
    CHECK(changed == Strings{"dist/lib.js"});
}

TEST_CASE_FIXTURE(Tracked, "a clean rebuild is under way until all its files are back") {
    start();
    remove(entry);
    remove(library);
    wait(3s);
    CHECK(verdict().obstacle.kind == Obstacle::Kind::build_under_way);
    CHECK(verdict().obstacle.since == now - 2950ms);
    write(entry, "1");
    wait(500ms);
    CHECK(verdict().obstacle);
    SUBCASE("as they were") {
        write(library, "1");
        wait(50ms);
        CHECK(changed.empty());
    }
    SUBCASE("or it has gone quiet") {
        wait(500ms);
        CHECK(changed == Strings{"dist/lib.js"});
    }
    SUBCASE("or it is clear that something else keeps writing") {
        for (int turn = 0; turn < 12; ++turn, wait(500ms)) {
            write("/p/dist/cache.json", "1");
        }
        CHECK(changed.size() == 2);
    }
    CHECK_FALSE(verdict().obstacle);
}

TEST_CASE_FIXTURE(Tracked, "an unwatched folder is polled, and looked at for each request") {
    unwatched = {"/p/dist"};
    start();
    files[entry] = "2";
    wait(1s);
    CHECK(changed.size() == 1);
    files[entry] = "3";
    tracker->look(now);
    wait(0s);
    CHECK(changed.size() == 2);
}

TEST_CASE_FIXTURE(Tracked, "what the server writes is no edit, unless it is code") {
    selection = Selection({{"/p/dist", "*.js", Role::code},
                           {"/p/dist", "*.md", Role::prompt},
                           {"/p/uv.lock", "", Role::manifest}},
                          {}, "/p");
    start();
    const auto is_edit = [&](Activity server, const std::string& file) {
        activity = server;
        changed.clear();
        write("/p/" + file, std::to_string(now.time_since_epoch().count()));
        wait(50ms);
        return !changed.empty();
    };
    CHECK(!is_edit(Activity::starting, "dist/cache.md"));
    CHECK(is_edit(Activity::starting, "dist/lib.js"));
    tracker->note_started(now - 1ms);
    CHECK(!is_edit(Activity::starting, "dist/cache.md"));
    CHECK(is_edit(Activity::starting, "dist/prompt.md"));
    CHECK(!is_edit(Activity::working, "dist/notes.md"));
    CHECK(is_edit(Activity::working, "uv.lock"));
    CHECK(is_edit(Activity::idle, "dist/notes.md"));
    CHECK(verdict().ordered < verdict().changed);
}

TEST_CASE_FIXTURE(Tracked, "a prompt that was taken for a store counts once it is saved again") {
    selection = Selection({{"/p/src", "*", Role::prompt}}, {}, "/p");
    start();
    for (const auto server : {Activity::working, Activity::idle}) {
        CHECK(changed.empty());
        activity = server;
        write(source, "2");
        wait(50ms);
    }
    CHECK(changed == Strings{"src/main.ts"});
}

TEST_CASE_FIXTURE(Tracked, "a source that the first two launches generate is their own") {
    selection = Selection({{"/p/src", "*", Role::staged}}, {}, "/p");
    start();
    activity = Activity::starting;
    for (const auto* stamp : {"2", "3", "4"}) {
        write(source, stamp);
        wait(50ms);
        tracker->note_started(now - 1ms);
    }
    CHECK(changed.size() == 1);
}

TEST_CASE_FIXTURE(Tracked, "a wrapper's entry that is gone doesn't keep it from starting") {
    options.is_entry_wrapped = true;
    options.entries.emplace_back(source);
    start();
    remove(entry);
    wait(5s);
    CHECK(verdict().obstacle);
    SUBCASE("after a while") {
        wait(12s);
    }
    SUBCASE("at once if the wrapper has changed") {
        write(source, "runs another");
        wait(2s);
    }
    CHECK(!verdict().obstacle);
}

TEST_CASE_FIXTURE(Tracked, "a source that is newer than its build is waited for, and then named") {
    const Rule sources{"/p/src", "*.ts", Role::source};
    const Rule outputs{"/p/dist", "*.js", Role::code};
    selection = Selection({sources, outputs}, {}, "/p");
    options.compilations = {{"/p", entry, {sources}, {outputs}}};
    start();
    write(source, "2");
    tracker->hurry();
    wait(1s);
    CHECK(!verdict().is_settled());
    SUBCASE("the compiler is late") {
        wait(1s);
        CHECK(verdict().is_settled());
        CHECK(changed.empty());
        CHECK(verdict().unbuilt == "src/main.ts is newer than its build, dist/main.js");
    }
    write(library, "2");
    wait(50ms);
    CHECK(verdict().is_settled());
    CHECK(verdict().unbuilt.empty());
    CHECK(changed == Strings{"dist/lib.js"});
}

}  // namespace
}  // namespace mcpvisor::watch::tracked
