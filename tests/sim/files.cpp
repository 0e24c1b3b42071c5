#include "files.hpp"

#include <algorithm>
#include <utility>

#include "heap.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::sim {
namespace {

constexpr const char* entry = "/p/dist/main";
constexpr const char* library = "/p/dist/lib";
constexpr const char* source = "/p/src/main";
constexpr const char* data = "/p/data";

}  // namespace

Files::Files(World& world, std::function<void(const watch::Changes&)> on_verdict)
    : world_(world),
      on_verdict_(std::move(on_verdict)),
      builds_(world.one_in(4)),
      is_polled_(world.one_in(8)),
      role_(builds_ || world.one_in(2) ? watch::Role::given : watch::Role::code),
      disk_{{entry, {1, 1}}, {library, {1, 1}}, {source, {1, 1}}} {}

void Files::edit() {
    if (may_save()) {
        const unsigned part = builds_ ? 0 : world_.below(2);
        renew(part);
        save(part);
    }
}

void Files::touch() {
    if (may_save()) {
        save(builds_ ? 0 : world_.below(2));
    }
}

/// Keeps within the limit that `watch::BuildOutputs` states.
bool Files::may_save() const {
    return builds_with_saves_ < 2 || !(is_building_ || is_scanning_);
}

void Files::rebuild_from_clean() {
    if (builds_) {
        return;
    }
    if (disk_.contains(library) && known_[library].stamp == 0) {
        gone_unseen_until_ = never;
    }
    remove(entry);
    remove(library);
    away_until_ = never;
    for (const unsigned part : {0U, 1U}) {
        world_.within(20s, [this, part] {
            if (world_.one_in(2)) {
                renew(part);
            }
            save(part);
        });
    }
}

void Files::write_data() {
    write(data, ++serial_);
}

void Files::overflow() {
    world_.trace("disk", "inotify overflows");
    hints_.clear();
    has_overflowed_ = true;
    world_.within(20ms, [this] { catch_up(); });
}

/// Files that come and go, and then an edit that must not be lost among them.
void Files::flood() {
    for (unsigned left = world_.flood_size(); left > 0; --left) {
        notify("/p/scratch/" + std::to_string(++serial_));
    }
    edit();
}

void Files::fix() {
    for (const unsigned part : {0U, 1U}) {
        if (broken_.contains(written_.at(part))) {
            renew(part);
            save(part);
        }
    }
}

void Files::renew(unsigned part) {
    written_.at(part) = ++serial_;
    if (world_.fault(6)) {
        broken_.insert(serial_);
    }
}

void Files::save(unsigned part) {
    if (builds_) {
        write(source, written_[0]);
        return;
    }
    write(part == 0 ? entry : library, written_.at(part));
    Instant& until = part == 0 ? away_until_ : gone_unseen_until_;
    until = std::min(until, world_.now);
}

void Files::write(const std::string& path, unsigned content) {
    world_.trace("disk", path,
                 std::to_string(content) + (broken_.contains(content) ? " (broken)" : ""));
    disk_[path] = {content, ++serial_};
    notify(path);
}

void Files::remove(const std::string& path) {
    world_.trace("disk", path, "removed");
    disk_.erase(path);
    notify(path);
}

void Files::notify(const std::string& path) {
    if (!is_polled_ && !has_overflowed_) {
        hints_.push_back(path);
        world_.within(5ms, [this] { catch_up(); });
    }
}

std::optional<Code> Files::runnable() const {
    if (!disk_.contains(entry) || !disk_.contains(library)) {
        return std::nullopt;
    }
    const Code code{disk_.at(entry).content, disk_.at(library).content};
    return broken_.contains(code[0]) || broken_.contains(code[1]) ? std::nullopt
                                                                  : std::optional(code);
}

void Files::watch_anew() {
    const watch::Epoch seen = verdict().seen;
    ++trackers_;
    tracker_.reset();
    unwatched_ = {.seen = seen, .judged = seen};
    known_.clear();
    is_scanning_ = is_building_ = false;
    if (builds_ || !world_.one_in(5)) {
        tracker_.emplace(
            watch::Tracker::Options{
                "/p", {entry}, world_.settings.debounce, builds_, seen, world_.most_dirty},
            static_cast<Host&>(*this));
        tracker_->tick(world_.now);
    }
    world_.trace("tracker", tracker_ ? "watching" : "not watching", is_polled_ ? "(polled)" : "");
}

void Files::catch_up() {
    if (std::exchange(has_overflowed_, false)) {
        hints_.emplace_back("/");
    }
    for (const auto& path : std::exchange(hints_, {})) {
        if (tracker_) {
            tracker_->hint(path, world_.now);
        }
    }
}

void Files::look() {
    catch_up();
    if (tracker_) {
        tracker_->look(world_.now);
    }
}

void Files::hurry() {
    if (tracker_) {
        tracker_->hurry();
    }
}

void Files::retry() {
    if (tracker_) {
        tracker_->retry(world_.now);
    }
    look();
}

void Files::tick() {
    catch_up();
    tracker_->tick(world_.now);
}

std::size_t Files::dismantle() {
    return blocks_held_by(tracker_);
}

void Files::for_tracker(Duration longest, std::function<void()> action) {
    world_.within(longest, [this, tracker = trackers_, action = std::move(action)] {
        if (tracker == trackers_) {
            action();
        }
    });
}

void Files::scan(Strings paths) {
    require(!std::exchange(is_scanning_, true), "one of each", "two scans at once");
    const auto is_hinted = [](const std::string& path) { return path != "/" && path != "/p"; };
    require(std::cmp_less_equal(std::ranges::count_if(paths, is_hinted), world_.most_dirty),
            "bounds", "too many paths awaited a scan");
    for_tracker(100ms, [this, paths = std::move(paths)] {
        for_tracker(100ms, [this, result = read(paths)] {
            is_scanning_ = false;
            catch_up();
            tracker_->scanned(result, world_.now);
        });
    });
}

watch::Tracker::Scan Files::read(const Strings& paths) {
    watch::Tracker::Scan scan;
    const unsigned source_before = known_[source].stamp;
    for (const std::string file : {entry, library, source, data}) {
        const auto includes_it = [&](const auto& path) { return path::is_within(file, path); };
        const File before = known_[file];
        const File after = disk_.contains(file) ? disk_.at(file) : File{};
        if (before.stamp != after.stamp && std::ranges::any_of(paths, includes_it)) {
            const auto digest = [](File of) {
                return of.stamp == 0 ? std::nullopt : std::optional(Digest{of.content});
            };
            scan.findings.push_back({file, digest(before), digest(after), {}, role_});
            known_[file] = after;
        }
    }
    if (verdict().building) {
        builds_with_saves_ = known_[source].stamp == source_before ? 0 : builds_with_saves_ + 1;
    }
    scan.entry_problem = disk_.contains(entry) ? "" : "dist/main is missing";
    scan.unwatched = is_polled_ ? Strings{"/p"} : Strings{};
    for (const auto& [file, known] : known_) {
        scan.content =
            digest_of(std::to_string(known.stamp == 0 ? 0 : known.content), scan.content);
    }
    scan.raced = world_.fault(20);
    return scan;
}

void Files::build(const watch::Changes& /*cause*/, Instant /*since*/) {
    require(!std::exchange(is_building_, true), "one of each", "two builds at once");
    world_.trace("build", "starts");
    for_tracker(world_.is_stormy ? 8s : 100ms, [this, version = disk_.at(source).content] {
        const bool fails = broken_.contains(version);
        world_.trace("build", fails ? "fails" : "succeeds");
        if (!fails) {
            write(entry, version);
        }
        // A failure stands until the scan after the next build has been judged.
        unbuildable_until_ = fails ? never : std::min(unbuildable_until_, world_.now + 200ms);
        is_building_ = false;
        catch_up();
        tracker_->built(fails ? "the build failed" : "");
    });
}

void Files::publish(const watch::Changes& changes) {
    world_.trace("tracker", changes.empty() ? "no change" : "changed", verdict().obstacle.text);
    on_verdict_(changes);
}

}  // namespace mcpvisor::sim
