#include "mcpvisor/platform/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::platform {
namespace {

// The headers of older kernels lack these.
constexpr unsigned fuse_magic = 0x65735546;
constexpr unsigned smb2_magic = 0xFE534D42;
constexpr unsigned cifs_magic = 0xFF534D42;
constexpr unsigned ceph_magic = 0x00C36400;
constexpr unsigned virtualbox_magic = 0x786F4256;

constexpr std::uint32_t itself_mask = IN_DELETE_SELF | IN_MOVE_SELF;
constexpr std::uint32_t names_mask = itself_mask | IN_CREATE | IN_DELETE | IN_MOVE;
constexpr std::uint32_t contents_mask = names_mask | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

FileEvent::Kind kind_of(std::uint32_t mask) {
    if ((mask & IN_MODIFY) != 0) {
        return FileEvent::Kind::written;
    }
    if ((mask & IN_CLOSE_WRITE) != 0) {
        return FileEvent::Kind::closed;
    }
    return (mask & (IN_CREATE | IN_MOVED_TO)) != 0 ? FileEvent::Kind::appeared
                                                   : FileEvent::Kind::other;
}

/// The machine's, unless this user namespace has a lower one.
std::size_t inotify_limit(const std::string& what) {
    const auto read = [](const std::string& file) {
        return parse_integer<std::size_t>(trim(io::read_file(file, 32).value_or("")));
    };
    const auto machines = read("/proc/sys/fs/inotify/max_user_" + what).value_or(0);
    return std::min(machines, read("/proc/sys/user/max_inotify_" + what).value_or(machines));
}

}  // namespace

const bool EventQueue::exists = true;

EventQueue::EventQueue() : fd_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), error_(errno) {}

EventQueue::Added EventQueue::add(const std::string& folder, watch::Interest interest) const {
    if (!fd_) {
        return {.error = error_};
    }
    constexpr std::array masks{itself_mask, names_mask, contents_mask};
    const auto mask = masks.at(static_cast<std::size_t>(interest));
    const int id = inotify_add_watch(fd_.get(), folder.c_str(),
                                     mask | IN_MASK_ADD | IN_ONLYDIR | IN_EXCL_UNLINK);
    return {WatchId{id}, id < 0 ? errno : 0};
}

void EventQueue::remove(WatchId watch) const {
    inotify_rm_watch(fd_.get(), static_cast<int>(watch));
}

bool EventQueue::read(const std::function<void(const FileEvent&)>& on_event) const {
    bool is_whole = true;
    int pending = 0;
    ioctl(fd_.get(), FIONREAD, &pending);
    while (pending > 0) {
        std::array<char, 16 * kib> chunk;
        const auto count = ::read(fd_.get(), chunk.data(), chunk.size());
        if (count <= 0) {
            break;
        }
        pending -= static_cast<int>(count);
        for (const char* next = chunk.data(); next < chunk.data() + count;) {
            inotify_event event{};
            std::memcpy(&event, next, sizeof event);
            const char* const name = next + sizeof event;
            next = name + event.len;
            if ((event.mask & IN_Q_OVERFLOW) != 0) {
                is_whole = false;
            } else {
                on_event({WatchId{event.wd}, event.len == 0 ? "" : name, kind_of(event.mask),
                          (event.mask & IN_ISDIR) != 0});
            }
        }
    }
    return is_whole;
}

std::string EventQueue::explain(int error) {
    switch (error) {
    case ENOSPC:
        return "out of inotify watches; raise fs.inotify.max_user_watches, or --ignore large "
               "folders";
    case EMFILE: return "out of inotify instances; raise fs.inotify.max_user_instances";
    default: return std::generic_category().message(error);
    }
}

WatchLimits watch_limits() {
    const io::Fd trial(inotify_init1(IN_CLOEXEC));
    const bool lacks_instances = !trial && errno == EMFILE;
    const bool lacks_watches =
        trial && inotify_add_watch(trial.get(), "/", IN_DELETE_SELF) < 0 && errno == ENOSPC;
    return {{inotify_limit("instances"), lacks_instances},
            {inotify_limit("watches"), lacks_watches}};
}

std::optional<bool> is_open_for_writing(const std::string& file) {
    // The kernel refuses a read lease on a file that has a writer.
    const io::Fd fd(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (fd && fcntl(fd.get(), F_SETLEASE, F_RDLCK) == 0) {
        fcntl(fd.get(), F_SETLEASE, F_UNLCK);
        return false;
    }
    // Network file systems refuse every lease in the same words.
    constexpr std::array<unsigned, 3> remote{NFS_SUPER_MAGIC, smb2_magic, cifs_magic};
    struct statfs system{};
    const bool has_writer = fd && errno == EAGAIN && fstatfs(fd.get(), &system) == 0 &&
                            std::ranges::count(remote, static_cast<unsigned>(system.f_type)) == 0;
    return has_writer ? std::optional(true) : std::nullopt;
}

bool is_written_remotely(const std::string& folder) {
    // WSL 2's drvfs is 9p; virtiofs and sshfs are FUSE.
    constexpr std::array<unsigned, 9> remote{V9FS_MAGIC,      fuse_magic,   NFS_SUPER_MAGIC,
                                             smb2_magic,      cifs_magic,   ceph_magic,
                                             AFS_SUPER_MAGIC, AFS_FS_MAGIC, virtualbox_magic};
    struct statfs system{};
    return statfs(folder.c_str(), &system) == 0 &&
           std::ranges::count(remote, static_cast<unsigned>(system.f_type)) > 0;
}

}  // namespace mcpvisor::platform
