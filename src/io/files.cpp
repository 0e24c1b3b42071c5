#include "mcpvisor/io/files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>

#include "file_call.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/environment.hpp"

namespace mcpvisor::io {
namespace {

WallTime time_from(const uv_timespec_t& raw) {
    // A file can be given any time at all, and nanoseconds overflow not far beyond this.
    constexpr std::int64_t farthest = std::int64_t{1} << 33U;
    return WallTime(std::clamp<std::int64_t>(raw.tv_sec, -farthest, farthest) * 1s +
                    raw.tv_nsec * 1ns);
}

FileStatus status_from(const FileCall& call) {
    if (call.error()) {
        return {};
    }
    static const uid_t own_user = geteuid();
    const auto& raw = call->statbuf;
    const auto other = S_ISDIR(raw.st_mode) ? Disk::Kind::folder : Disk::Kind::other;
    return {.kind = S_ISREG(raw.st_mode) ? Disk::Kind::file : other,
            .identity = {raw.st_dev, raw.st_ino},
            .size = raw.st_size,
            .modified = time_from(raw.st_mtim),
            .born = time_from(raw.st_birthtim.tv_sec != 0 ? raw.st_birthtim : raw.st_ctim),
            .hard_links = raw.st_nlink,
            .permissions = raw.st_mode & ALLPERMS,
            .is_read_only = (raw.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0,
            .is_ours = raw.st_uid == own_user,
            .is_administrators = raw.st_uid == 0,
            .may_others_write = (raw.st_mode & (S_IWGRP | S_IWOTH)) != 0,
            .is_private = (raw.st_mode & (S_IRWXG | S_IRWXO)) == 0};
}

Fd open_file(const std::string& path, int flags, int mode, std::error_code& error) {
    const FileCall opened(uv_fs_open, path.c_str(), flags, mode);
    error = opened.error();
    return Fd(opened.result());
}

class RealDisk final : public Disk {
public:
    Kind kind(const std::string& path) const override { return status_of(path).kind; }

    bool is_executable(const std::string& path) const override {
        return !FileCall(uv_fs_access, path.c_str(), X_OK).error();
    }

    std::string real_path(const std::string& path) const override {
        const FileCall resolved(uv_fs_realpath, path.c_str());
        return resolved.error() ? path : static_cast<const char*>(resolved->ptr);
    }

    std::optional<std::int64_t> modified(const std::string& path) const override {
        const auto status = status_of(path);
        return status ? std::optional(status.modified.time_since_epoch() / 1ns) : std::nullopt;
    }

    Strings list(const std::string& folder) const override { return list_folder(folder); }

    std::optional<std::string> read(const std::string& path, std::size_t limit) const override {
        std::error_code error;
        auto content = read_file(path, limit, error);
        if (error && error != std::errc::no_such_file_or_directory &&
            error != std::errc::not_a_directory) {
            throw_failure("read " + printable(path), error);
        }
        return content;
    }
};

}  // namespace

FileStatus status_of(const std::string& path) {
    return status_from(FileCall(uv_fs_stat, path.c_str()));
}

FileStatus link_status_of(const std::string& path) {
    return status_from(FileCall(uv_fs_lstat, path.c_str()));
}

FileStatus status_of(const Fd& file) {
    return status_from(FileCall(uv_fs_fstat, file.get()));
}

std::error_code check_writable(const std::string& path) {
    return FileCall(uv_fs_access, path.c_str(), W_OK).error();
}

Fd open_to_read(const std::string& path, std::error_code& error) {
    return open_file(path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK | UV_FS_O_NOCTTY, 0, error);
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    std::error_code ignored;
    return read_file(path, limit, ignored);
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit,
                                     std::error_code& error) {
    const Fd file = open_to_read(path, error);
    std::string content;
    std::array<char, 16 * kib> chunk;
    while (!error && content.size() < limit) {
        const auto room = static_cast<unsigned>(std::min(chunk.size(), limit - content.size()));
        const uv_buf_t buffer = uv_buf_init(chunk.data(), room);
        const FileCall read(uv_fs_read, file.get(), &buffer, 1U, -1);
        error = read.error();
        if (read.result() <= 0) {
            break;
        }
        content.append(chunk.data(), read.result());
    }
    return error ? std::nullopt : std::optional(std::move(content));
}

Strings list_folder(const std::string& path) {
    std::error_code ignored;
    return list_folder(path, ignored);
}

Strings list_folder(const std::string& path, std::error_code& error) {
    FileCall scanned(uv_fs_scandir, path.c_str(), 0);
    error = scanned.error();
    Strings names;
    for (uv_dirent_t entry{}; scanned.next(entry);) {
        names.emplace_back(entry.name);
    }
    return names;
}

std::string link_target(const std::string& link) {
    const FileCall read(uv_fs_readlink, link.c_str());
    return read.error() ? "" : static_cast<const char*>(read->ptr);
}

std::error_code make_folders(const std::string& path) {
    if (!link_status_of(path) && is_uninstalled()) {
        return std::make_error_code(std::errc::operation_canceled);
    }
    const auto make = [&] {
        const auto error = FileCall(uv_fs_mkdir, path.c_str(), S_IRWXU).error();
        return error == std::errc::file_exists ? std::error_code{} : error;
    };
    const std::string parent(path::parent(path));
    if (const auto error = make();
        error != std::errc::no_such_file_or_directory || parent == path) {
        return error;
    }
    const auto error = make_folders(parent);
    return error ? error : make();
}

void remove_file(const std::string& path) {
    const FileCall removal(uv_fs_unlink, path.c_str());
}

std::error_code rename_file(const std::string& from, const std::string& to) {
    return FileCall(uv_fs_rename, from.c_str(), to.c_str()).error();
}

std::error_code replace_private_file(const std::string& path, std::string_view content) {
    Draft draft(path);
    draft.write(content);
    return draft.commit();
}

Fd open_to_append(const std::string& path, Links links, std::error_code& error) {
    const int flags = UV_FS_O_WRONLY | UV_FS_O_APPEND | UV_FS_O_CREAT | UV_FS_O_NONBLOCK;
    return open_file(path, flags | (links == Links::refuse ? UV_FS_O_NOFOLLOW : 0),
                     S_IRUSR | S_IWUSR, error);
}

std::error_code append_to_private_file(const std::string& path, std::string_view content,
                                       Links links) {
    std::error_code error;
    const Fd file = open_to_append(path, links, error);
    return error ? error : write_all(file.get(), content);
}

std::error_code write_users_file(const std::string& path, std::string_view content) {
    std::error_code error;
    const Fd file = open_file(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC, 0666, error);
    return error ? error : write_all(file.get(), content);
}

void remove_all(const std::string& path) {
    if (link_status_of(path).kind != Disk::Kind::folder) {
        remove_file(path);
        return;
    }
    for (const auto& name : list_folder(path)) {
        remove_all(path::join(path, name));
    }
    remove_folder(path);
}

bool remove_folder(const std::string& path) {
    return !FileCall(uv_fs_rmdir, path.c_str()).error();
}

ScratchFolder::ScratchFolder(const Environment& environment) {
    const auto place = variable(environment, "TMPDIR");
    const auto pattern =
        path::resolve(path::is_absolute(place) ? place : "/tmp", "mcpvisor-XXXXXX");
    const FileCall made(uv_fs_mkdtemp, pattern.c_str());
    if (made.error()) {
        throw Error(fmt::format("can't make a folder in {}: {}", path::parent(pattern),
                                made.error().message()),
                    "set TMPDIR to another");
    }
    path_ = made->path;
}

ScratchFolder::~ScratchFolder() {
    remove_all(path_);
}

HeldFolder::HeldFolder(std::string path)
    : path_(std::move(path)),
      fd_(FileCall(uv_fs_open, path_.c_str(), UV_FS_O_RDONLY | UV_FS_O_DIRECTORY, 0).result()),
      identity_(status_of(path_).identity) {}

HeldFolder::Fate HeldFolder::fate() const {
    const auto present = status_of(path_);
    if (present.identity == identity_) {
        return Fate::same;
    }
    return present ? Fate::replaced : Fate::gone;
}

const Disk& real_disk() {
    static const RealDisk disk;
    return disk;
}

}  // namespace mcpvisor::io
