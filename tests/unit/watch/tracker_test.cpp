#include "mcpvisor/watch/tracker.hpp"

#include <doctest/doctest.h>

#include <utility>

#include "fake_disk.hpp"
#include "mcpvisor/policy/reload.hpp"

namespace mcpvisor::watch {
namespace {

constexpr const char* entry = "/p/dist/main.js";
constexpr const char* library = "/p/dist/lib.js";
constexpr const char* source = "/p/src/main.ts";

class FakeTerrain : public FileSystem {
public:
    testing::FakeDisk disk;
    std::map<std::string, Interest> watched;
    Strings hashed;
    bool has_stamps = false;

    std::optional<Node> inspect(const std::string& path) override {
        const auto kind = disk.kind(path);
        if (kind == Disk::Kind::missing) {
            return std::nullopt;
        }
        return Node{kind == Disk::Kind::folder, disk.links.contains(path),
                    digest_of(disk.real_path(path)), has_stamps ? content(path) : std::nullopt};
    }
    Strings list(const std::string& folder) override {
        return includes(unreadable, folder) ? Strings{} : disk.list(folder);
    }
    std::optional<Digest> hash(const std::string& file) override {
        hashed.push_back(file);
        return content(file);
    }
    void watch_folder(const std::string& folder, Interest interest) override {
        watched[folder] = interest;
    }
    void watch_target(const std::string& link) override { watched[link] = Interest::contents; }

private:
    std::optional<Digest> content(const std::string& file) const {
        const auto text = disk.read(file, std::string::npos);
        return text ? std::optional(digest_of(*text)) : std::nullopt;
    }
};

struct Project {
    FakeTerrain file_system;
    std::map<std::string, std::string>& files = file_system.disk.files;
    Selection selection{{{"/p/dist"}, {"/p/src"}}, {}, "/p"};
    Snapshot snapshot;

    Project() { files = {{entry, "1"}, {library, "1"}, {source, "1"}}; }

    /// "+made", "-removed" and "~changed".
    Strings differences(const Strings& paths = {"/"}) {
        Strings found;
        for (const auto& [path, before, after, written] :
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
    Strings unwatched;
    Strings changed;
    Strings warnings;
    int builds = 0;
    int superseded = 0;

    Tracked() = default;
    virtual ~Tracked() = default;

    void scan(Strings paths) override { to_scan = std::move(paths); }
    void build(const Changes& /*cause*/) override { ++builds; }
    void supersede_build() override { ++superseded; }
    void warn(const std::string& text) override { warnings.push_back(text); }
    void publish(const Changes& changes) override {
        for (const auto& change : changes) {
            changed.push_back(change.path);
        }
    }

    const Verdict& verdict() const { return tracker->verdict(); }
    void start(bool with_build = false, Epoch after = {}) {
        tracker.emplace(Tracker::Options{.cwd = "/p",
                                         .entries = {entry},
                                         .debounce = 50ms,
                                         .builds = with_build,
                                         .after = after,
                                         .build_patience = 3s},
                        *this);
        wait(0s);
    }
    void write(const std::string& path, const std::string& content) {
        files[path] = content;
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
    void wait(Duration duration) {
        const Instant end = now + duration;
        while (to_scan || tracker->deadline() <= end) {
            if (const auto paths = std::exchange(to_scan, {})) {
                tracker->scanned({snapshot.scan(*paths, selection, file_system),
                                  files.contains(entry) ? "" : "main.js is missing", unwatched},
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
    CHECK(builds == 3);
    edit_and_build("3");
    CHECK(builds == 4);
    CHECK(warnings.size() == 1);
    write(source, "4");
    wait(50ms);
    write(chunk(5), "1");
    write("/p/src/new.ts", "1");
    end_build();
    CHECK(builds == 6);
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
    const auto found = snapshot.scan(*std::exchange(to_scan, {}), selection, file_system);
    files[source] = "2";
    tracker->look(now);
    tracker->scanned({found, "", unwatched}, now);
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

TEST_CASE("a file away from the entry script is output once build after build writes it") {
    BuildOutputs outputs({entry});
    outputs.note_source(source);
    CHECK(outputs.is_output(library));
    for (int build = 1; build <= 10; ++build) {
        outputs.note_build({"/p/gen/types.ts", source});
        CHECK(outputs.is_output("/p/gen/types.ts") == (build >= 3));
        CHECK(outputs.is_output(source) == (build == 10));
    }
    outputs.note_source("/p/dist/by-hand.js");
    CHECK_FALSE(outputs.is_output(library));
}

struct Looping {
    config::Settings settings;
    policy::Streak streak{settings};
    Instant now{1h};
    Strings warnings;

    /// Returns how long the restart was put off.
    Duration restart_for(const std::string& path, bool is_entry = false) {
        streak.note_change({path, now, is_entry}, true, now);
        const Duration delay = streak.restart_due() - now;
        now += delay;
        for (const auto& culprit : streak.note_launch(true, now)) {
            warnings.push_back(culprit);
        }
        return delay;
    }
};

TEST_CASE_FIXTURE(Looping, "a server that restarts itself is slowed, and its file named once") {
    int restarts = 0;
    for (const Duration delay : {0s, 1s, 2s, 4s, 8s, 16s, 30s, 30s}) {
        CHECK(restart_for("data.json") == delay);
        CHECK(warnings == (++restarts < 5 ? Strings{} : Strings{"data.json"}));
        streak.note_call();
    }
    now += 61s;
    CHECK(restart_for("data.json") == 0s);
}

TEST_CASE_FIXTURE(Looping, "a person who edits and calls in turn is never slowed") {
    for (int turn = 0; turn < 6; ++turn) {
        CHECK(restart_for("main.js", true) == 0s);
        streak.note_call();
    }
    CHECK(warnings.empty());
    for (const auto* path : {"a.js", "b.js", "main.js"}) {
        streak.note_change({path, now, path[0] == 'm'}, false, now);
    }
    CHECK(streak.describe_pending() == "main.js, a.js and 1 more");
}

}  // namespace
}  // namespace mcpvisor::watch
