#include "mcpvisor/watch/tracker.hpp"

#include <doctest/doctest.h>

#include <utility>

#include "fake_file_system.hpp"

namespace mcpvisor::watch {
namespace {

constexpr const char* entry = "/p/dist/main.js";
constexpr const char* library = "/p/dist/lib.js";
constexpr const char* source = "/p/src/main.ts";

struct Project {
    FakeFileSystem file_system;
    std::map<std::string, std::string>& files = file_system.disk.files;
    Selection selection{{{"/p/dist"}, {"/p/src"}}, {}, "/p"};
    Snapshot snapshot;

    Project() { files = {{entry, "1"}, {library, "1"}, {source, "1"}}; }

    /// "+made", "-removed" and "~changed".
    Strings differences(const Strings& paths = {"/"}) {
        Strings found;
        for (const auto& [path, before, after, written, role, touched, is_in_build] :
             snapshot.scan(paths, selection, file_system)) {
            if (before != after) {
                found.push_back((before && after ? '~' : "-+"[after ? 1 : 0]) + path);
            }
        }
        return found;
    }
};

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

struct Tracked : Project, Tracker::Host {
    Instant now{1h};
    std::optional<Tracker> tracker;
    std::optional<Strings> to_scan;
    std::set<std::string> written;
    Strings unwatched;
    Strings changed;
    Strings warnings;
    Activity activity = Activity::idle;
    bool is_other_building = false;
    bool has_read = false;
    Tracker::Options options{.cwd = "/p",
                             .entries = {entry},
                             .debounce = 50ms,
                             .build_patience = 3s,
                             .outputs = {"/p/dist"}};
    int builds = 0;
    int superseded = 0;

    Tracked() = default;
    virtual ~Tracked() = default;

    void scan(Strings paths) override { to_scan = std::move(paths); }
    void build(const Changes& /*cause*/, Instant /*since*/) override { ++builds; }
    Activity activity_at(Instant /*when*/) const override { return activity; }
    void supersede_build() override { ++superseded; }
    void warn(const std::string& text) override { warnings.push_back(text); }
    void publish(const Changes& changes) override {
        for (const auto& change : changes) {
            changed.push_back(change.path);
        }
    }

    const Verdict& verdict() const { return tracker->verdict(); }
    void start(bool with_build = false, Epoch after = {}) {
        options.builds = with_build;
        options.after = after;
        tracker.emplace(options, *this, now);
        wait(0s);
    }
    void write(const std::string& path, const std::string& content) {
        files[path] = content;
        file_system.disk.times[path] = now.time_since_epoch().count();
        written.insert(path);
        tracker->hint(path, now);
    }
    void remove(const std::string& path) {
        files.erase(path);
        tracker->hint(path, now);
    }
    void end_build(const std::string& failure = {}) {
        tracker->built(failure);
        wait(0s);
    }
    /// With no stamps, every file is read; only what was written is a finding.
    std::vector<Finding> read(const Strings& paths) {
        auto findings = snapshot.scan(paths, selection, file_system);
        std::erase_if(findings, [&](Finding& file) {
            file.is_in_build = is_other_building;
            return written.erase(file.path) == 0 && file.before == file.after;
        });
        return std::exchange(has_read, true) ? findings : std::vector<Finding>{};
    }
    void wait(Duration duration) {
        const Instant end = now + duration;
        while (to_scan || tracker->deadline() <= end) {
            if (const auto paths = std::exchange(to_scan, {})) {
                tracker->scanned(
                    {read(*paths), files.contains(entry) ? "" : "main.js is missing", unwatched},
                    now);
            } else {
                now = std::max(now, tracker->deadline());
                tracker->tick(now);
            }
        }
        now = end;
    }
};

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
}  // namespace mcpvisor::watch
