#include "rewrite.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/files.hpp"

namespace mcpvisor::adopt {

namespace {

/// Always the same, so that the next writer finds one that was left.
std::string temporary_of(const std::string& file) {
    return path::join(path::parent(file),
                      fmt::format(".{}.mcpvisor-tmp", path::name(file).substr(0, 200)));
}

}  // namespace

void remove_temporary_of(const std::string& file) {
    const io::Fd target(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (target && flock(target.get(), LOCK_EX | LOCK_NB) == 0) {
        io::remove_file(temporary_of(file));
    }
}

void write_atomically(const std::string& file, std::string_view content,
                      const std::function<void(const io::Fd&)>& before_rename) {
    const std::string folder(path::parent(file));
    const auto temporary = temporary_of(file);
    io::remove_file(temporary);
    const io::Fd copy(
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!copy) {
        io::throw_errno("make a file in " + folder);
    }
    try {
        if (!io::write_all(copy.get(), content) || fsync(copy.get()) != 0) {
            io::throw_errno("write " + file);
        }
        if (before_rename) {
            before_rename(copy);
        }
        if (rename(temporary.c_str(), file.c_str()) != 0) {
            io::throw_errno("replace " + file);
        }
    } catch (...) {
        io::remove_file(temporary);
        throw;
    }
    fsync(io::Fd(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

Rewrite::Rewrite(const std::string& path, std::string_view expected)
    : path_(path),
      target_(io::real_disk().real_path(path)),
      expected_(expected),
      file_(open(target_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    if (!file_ || fstat(file_.get(), &status_) != 0) {
        io::throw_errno("read " + path_);
    }
    // A rename needs no permission to write to the file, and root has it anyway.
    if ((status_.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
        access(target_.c_str(), W_OK) != 0) {
        throw Error(fmt::format(
            "{} is read-only; make it writable, or edit whatever it is made from", target_));
    }
    if (status_.st_nlink > 1) {
        throw Error(
            fmt::format("{} has other hard links, which would keep the old content; make "
                        "them symbolic links, or edit it by hand",
                        target_));
    }
    // This keeps out only another mcpvisor. Clients take no lock.
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw Error(fmt::format("another program is changing {}; try again", path_));
    }
    check_unchanged();
}

void Rewrite::commit(std::string_view content) const {
    write_atomically(target_, content, [this](const io::Fd& copy) {
        copy_attributes(copy);
        fsync(copy.get());
        check_unchanged();
    });
}

void Rewrite::check_unchanged() const {
    struct stat now{};
    if (io::read_file(target_, expected_.size() + 1) != expected_ ||
        stat(path_.c_str(), &now) != 0 || now.st_ino != status_.st_ino ||
        now.st_mode != status_.st_mode) {
        throw Error(path_ + " has changed meanwhile, so it is left as it is; try again");
    }
}

void Rewrite::copy_attributes(const io::Fd& copy) const {
    if (fchown(copy.get(), status_.st_uid, status_.st_gid) != 0) {
        io::throw_errno("keep the owner of " + target_);
    }
    if (!platform::copy_extended_attributes(file_, copy)) {
        io::throw_errno("keep the access list of " + target_);
    }
    if (fchmod(copy.get(), status_.st_mode & ALLPERMS) != 0) {
        io::throw_errno("keep the mode of " + target_);
    }
}

}  // namespace mcpvisor::adopt
