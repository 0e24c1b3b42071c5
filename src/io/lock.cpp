#include "mcpvisor/io/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <tuple>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {
namespace {

struct flock whole_file() {
    struct flock range{};
    range.l_type = F_WRLCK;
    return range;
}

bool has_lapsed(const std::string& path, Duration life) {
    const auto status = link_status_of(path);
    return status && std::chrono::abs(std::chrono::system_clock::now() - status.modified) > life;
}

}  // namespace

Fd try_lock(const std::string& path) {
    Fd file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
    auto range = whole_file();
    if (file && fcntl(file.get(), F_OFD_SETLK, &range) == 0) {
        std::ignore = ftruncate(file.get(), 0);
        return file;
    }
    if (!file || (errno != EAGAIN && errno != EACCES)) {
        throw_errno("lock " + path);
    }
    return {};
}

bool is_locked(const std::string& path) {
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    auto range = whole_file();
    return file && fcntl(file.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void sign(const Fd& lock) {
    try_write(lock.get(), std::to_string(own_pid()));
}

std::optional<Pid> holder_of(const std::string& path) {
    return parse_integer<Pid>(read_file(path, 32).value_or(""));
}

std::optional<Lease> Lease::try_take(const std::string& path, Duration life) {
    if (has_lapsed(path, life)) {
        // Its holder keeps a lock on a file that nobody else can find. Two that both do this at
        // the same instant may both get the lease, so nothing may depend on it but thrift.
        remove_file(path);
    }
    Lease lease(path, try_lock(path));
    return lease.is_held() ? std::optional(std::move(lease)) : std::nullopt;
}

bool Lease::is_taken(const std::string& path, Duration life) {
    return is_locked(path) && !has_lapsed(path, life);
}

void Lease::ask_for(const std::string& path) {
    std::ignore = append_to_private_file(path, "?");
}

bool Lease::is_asked_for() const {
    return status_of(file_).size > 0;
}

Lease::~Lease() {
    if (is_held()) {
        remove_file(path_);
    }
}

bool Lease::is_held() const {
    return file_ && status_of(file_).identity == link_status_of(path_).identity;
}

void Lease::renew() const {
    futimens(file_.get(), nullptr);
}

std::error_code try_lock_users_file(const Fd& file) {
    // The lock above needs the file open for writing, which its watchers would take for an edit.
    // On Linux the two don't exclude each other, so each file keeps the one that releases take.
    return flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? std::error_code{} : last_error();
}

Fd try_share(const std::string& path) {
    std::error_code error;
    Fd file = open_to_read(path, error);
    // Where the file system has no locks, nobody else has one either.
    const bool is_taken = file && flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return is_taken ? Fd() : std::move(file);
}

}  // namespace mcpvisor::io
