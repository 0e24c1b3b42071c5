#include "mcpvisor/io/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {
namespace {

/// One of libuv's calls on files, made at once.
class FileCall : Pinned {
public:
    template <typename Function, typename... Arguments>
    explicit FileCall(Function function, Arguments... arguments)
        : result_(function(nullptr, &request_, arguments..., nullptr)) {}
    ~FileCall() { uv_fs_req_cleanup(&request_); }

    std::error_code error() const { return {std::max(-result_, 0), std::generic_category()}; }
    FileStatus status() const;

private:
    uv_fs_t request_{};
    int result_;
};

FileStatus FileCall::status() const {
    if (error()) {
        return {};
    }
    const auto& raw = request_.statbuf;
    const auto other = S_ISDIR(raw.st_mode) ? Disk::Kind::folder : Disk::Kind::other;
    return {.kind = S_ISREG(raw.st_mode) ? Disk::Kind::file : other,
            .identity = {raw.st_dev, raw.st_ino},
            .size = raw.st_size,
            .modified = WallTime(raw.st_mtim.tv_sec * 1s + raw.st_mtim.tv_nsec * 1ns),
            .is_ours = raw.st_uid == geteuid(),
            .may_others_read = (raw.st_mode & (S_IRGRP | S_IROTH)) != 0,
            .may_others_write = (raw.st_mode & (S_IWGRP | S_IWOTH)) != 0};
}

class RealDisk final : public Disk {
public:
    Kind kind(const std::string& path) const override { return status_of(path).kind; }

    bool is_executable(const std::string& path) const override {
        return access(path.c_str(), X_OK) == 0;
    }

    std::string real_path(const std::string& path) const override {
        std::array<char, PATH_MAX> resolved{};
        return realpath(path.c_str(), resolved.data()) == nullptr ? path : resolved.data();
    }

    std::optional<std::int64_t> modified(const std::string& path) const override {
        const auto status = status_of(path);
        return status ? std::optional(status.modified.time_since_epoch() / 1ns) : std::nullopt;
    }

    Strings list(const std::string& folder) const override { return list_folder(folder); }

    std::optional<std::string> read(const std::string& path, std::size_t limit) const override {
        auto content = read_file(path, limit);
        if (!content && errno != ENOENT && errno != ENOTDIR) {
            throw_errno("read " + printable(path));
        }
        return content;
    }
};

}  // namespace

FileStatus status_of(const std::string& path) {
    return FileCall(uv_fs_stat, path.c_str()).status();
}

FileStatus link_status_of(const std::string& path) {
    return FileCall(uv_fs_lstat, path.c_str()).status();
}

std::error_code remove_file(const std::string& path) {
    return FileCall(uv_fs_unlink, path.c_str()).error();
}

std::error_code rename_file(const std::string& from, const std::string& to) {
    return FileCall(uv_fs_rename, from.c_str(), to.c_str()).error();
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file) {
        return std::nullopt;
    }
    std::string content;
    std::array<char, 16 * kib> chunk;
    while (content.size() < limit) {
        const auto count =
            read(file.get(), chunk.data(), std::min(chunk.size(), limit - content.size()));
        if (count < 0) {
            return std::nullopt;
        }
        if (count == 0) {
            break;
        }
        content.append(chunk.data(), count);
    }
    return content;
}

std::optional<Strings> try_list_folder(const std::string& path) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    for (Strings names; folder;) {
        errno = 0;
        const dirent* const entry = readdir(folder.get());
        if (entry == nullptr) {
            return errno == 0 ? std::optional(std::move(names)) : std::nullopt;
        }
        if (const std::string_view name = entry->d_name; name != "." && name != "..") {
            names.emplace_back(name);
        }
    }
    return std::nullopt;
}

Strings list_folder(const std::string& path) {
    return try_list_folder(path).value_or(Strings{});
}

std::error_code replace_private_file(const std::string& path, std::string_view content,
                                     unsigned mode) {
    std::string draft = path + ".XXXXXX";
    const Fd file(mkostemp(draft.data(), O_CLOEXEC));
    if (file && write_all(file.get(), content) &&
        fchmod(file.get(), static_cast<mode_t>(mode)) == 0 &&
        rename(draft.c_str(), path.c_str()) == 0) {
        return {};
    }
    const auto error = last_error();
    if (file) {
        unlink(draft.c_str());
    }
    return error;
}

std::string link_target(const std::string& link) {
    std::array<char, PATH_MAX> text{};
    const auto length = readlink(link.c_str(), text.data(), text.size());
    return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

std::error_code make_folders(const std::string& path) {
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

const Disk& real_disk() {
    static const RealDisk disk;
    return disk;
}

}  // namespace mcpvisor::io
