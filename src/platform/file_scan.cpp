#include "mcpvisor/platform/file_scan.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <deque>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/files.hpp"

namespace mcpvisor::platform {
namespace {

/// A larger file is data, and is judged by its size and time.
constexpr std::size_t largest_hashed = 512 * mib;
constexpr std::size_t largest_text = 1 * mib;
/// The coarsest file systems keep times to this many seconds.
constexpr std::time_t time_resolution = 2;

template <typename... Numbers>
Digest digest_of_numbers(Numbers... numbers) {
    const std::array words{static_cast<std::uint64_t>(numbers)...};
    return digest_of({reinterpret_cast<const char*>(words.data()), sizeof words});
}

/// Within bounds, since a file can be given any time at all.
WallTime wall_time(const timespec& time) {
    const std::chrono::seconds seconds(
        std::clamp<std::int64_t>(time.tv_sec, 0, std::int64_t{1} << 32U));
    return WallTime(seconds + Duration(time.tv_nsec));
}

}  // namespace

FileScan::FileScan(std::shared_ptr<const EventQueue> queue, Instant now, bool trusts_events)
    : queue_(std::move(queue)), trusts_events_(trusts_events), began_(now) {}

void FileScan::note_failure(const std::string& path, std::error_code failure) {
    const int error = failure.value();
    if (error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG) {
        return;  // these are facts
    }
    unreadable.push_back(path);
    if (error != EACCES && error != EPERM) {  // of a change of mode we would hear
        unwatched.push_back(path);
        trouble = "it can't be read: " + failure.message();
    }
}

Instant FileScan::instant_of(WallTime time) const {
    return began_ + (time - wall_began_);
}

std::optional<Instant> FileScan::written(const std::string& file) const {
    struct stat status{};
    return stat(file.c_str(), &status) == 0 ? std::optional(instant_of(wall_time(status.st_mtim)))
                                            : std::nullopt;
}

std::optional<watch::FileSystem::Node> FileScan::inspect(const std::string& path) {
    struct stat status{};
    if (is_abandoned_) {
        return std::nullopt;
    }
    if (lstat(path.c_str(), &status) != 0) {
        note_failure(path, io::last_error());
        return std::nullopt;
    }
    const bool is_link = S_ISLNK(status.st_mode);
    if (is_link && stat(path.c_str(), &status) != 0) {
        note_failure(path, io::last_error());
        watch_target(path);  // it may be about to be built
        return std::nullopt;
    }
    if (is_link && S_ISDIR(status.st_mode)) {
        watch_target(path);
    }
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    return Node{.is_folder = S_ISDIR(status.st_mode),
                .is_link = is_link,
                .identity = digest_of_numbers(status.st_dev, status.st_ino),
                .stamp = digest_of_numbers(status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                           status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                                           status.st_ctim.tv_nsec),
                .is_fresh = status.st_ctim.tv_sec + time_resolution >= std::time(nullptr),
                .written = instant_of(wall_time(status.st_mtim)),
                .touched = instant_of(wall_time(status.st_ctim))};
}

Strings FileScan::list(const std::string& folder) {
    std::error_code error;
    auto names = io::list_folder(folder, error);
    if (error) {
        note_failure(folder, error);
    }
    return names;
}

bool FileScan::is_checkout(const std::string& folder) {
    const auto git = path::join(folder, ".git");
    const auto kind = io::real_disk().kind(git);
    if (kind != Disk::Kind::file) {
        return kind == Disk::Kind::folder;
    }
    // "gitdir: …/worktrees/NAME", where a submodule has "…/modules/NAME".
    return path::name(path::parent(trim(io::read_file(git, 4 * kib).value_or("")))) == "worktrees";
}

std::optional<Digest> FileScan::hash(const std::string& file) {
    text.clear();
    std::error_code error;
    const io::Fd fd = io::open_to_read(file, error);
    if (error && error != std::errc::permission_denied) {
        note_failure(file, error);
    }
    struct stat status{};
    if ((fd ? fstat(fd.get(), &status) : stat(file.c_str(), &status)) != 0) {
        return std::nullopt;
    }
    if (!fd || static_cast<std::size_t>(status.st_size) > largest_hashed) {
        return digest_of_numbers(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    Digest digest{};
    std::array<char, 64 * kib> chunk;
    // No further than its size, or a file that grows would never end.
    for (auto left = status.st_size; left > 0 && !is_abandoned_;) {
        const auto count = read(fd.get(), chunk.data(), chunk.size());
        if (count < 0) {
            note_failure(file, io::last_error());
        }
        if (count <= 0) {
            break;
        }
        digest = digest_of({chunk.data(), static_cast<std::size_t>(count)}, digest);
        if (static_cast<std::size_t>(status.st_size) <= largest_text) {
            text.append(chunk.data(), static_cast<std::size_t>(count));
        }
        left -= count;
    }
    return digest;
}

void FileScan::watch_folder(const std::string& folder, watch::Interest interest) {
    add_watch(folder, interest, folder, {});
}

void FileScan::watch_target(const std::string& link) {
    // Step by step, as the kernel goes: any link on the way may be retargeted, or may dangle.
    using enum watch::Interest;
    constexpr int most_links = 40;
    std::string folder = io::real_disk().real_path(std::string(path::parent(link)));
    std::deque<std::string> steps{std::string(path::name(link))};
    for (int links = 0; !steps.empty() && links < most_links;) {
        const std::string step = std::move(steps.front());
        steps.pop_front();
        const auto next = path::resolve(folder, step);
        struct stat status{};
        if (lstat(next.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
            folder = next;
            add_watch(folder, itself, link, ".");
            continue;
        }
        add_watch(folder, S_ISLNK(status.st_mode) ? names : contents, link, step);
        // Read only now, so that no change falls between the look and the watch.
        if (const auto target = io::link_target(next); !target.empty()) {
            const auto parts = split(target, "/");
            const Strings further(parts.begin(), parts.end());
            steps.insert(steps.begin(), further.begin(), further.end());
            folder = target[0] == '/' ? "/" : folder;
            ++links;
        } else if (io::real_disk().kind(next) == Disk::Kind::folder) {
            folder = next;
        } else {
            return;
        }
    }
}

void FileScan::add_watch(const std::string& folder, watch::Interest interest,
                         const std::string& on_behalf_of, std::string step) {
    if (!queue_) {
        unwatched.push_back(on_behalf_of);
        return;
    }
    const auto [id, error] = queue_->add(folder, interest);
    if (error == 0) {
        watches.insert({on_behalf_of, std::move(step), id});
        if (!trusts_events_ && interest != watch::Interest::itself && is_written_remotely(folder)) {
            unwatched.push_back(on_behalf_of);
        }
    } else if (error != ENOENT && error != ENOTDIR && error != EACCES) {
        unwatched.push_back(on_behalf_of);
        trouble = EventQueue::explain(error);
    }
}

void remove_cached_bytecode(const std::string& source, std::string_view cache_prefix) {
    const auto folder = path::parent(source);
    const auto cache = cache_prefix.empty() ? path::join(folder, "__pycache__")
                                            : std::string(cache_prefix).append(folder);
    const auto prefix = std::string(path::stem(source)) + ".";
    for (const auto& name : io::list_folder(cache)) {
        if (name.starts_with(prefix) && name.ends_with(".pyc")) {
            io::remove_file(path::join(cache, name));
        }
    }
}

}  // namespace mcpvisor::platform
