#pragma once

#include <doctest/doctest.h>

#include <utility>

#include "fake_file_system.hpp"
#include "mcpvisor/watch/tracker.hpp"

namespace mcpvisor::watch::tracked {

inline constexpr const char* entry = "/p/dist/main.js";
inline constexpr const char* library = "/p/dist/lib.js";
inline constexpr const char* source = "/p/src/main.ts";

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

}  // namespace mcpvisor::watch::tracked
