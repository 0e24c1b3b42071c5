#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/platform/files.hpp"

namespace mcpvisor::adopt {

/// Replaces the content of a file that other programs read and write, all at once. Links to it,
/// its mode, its owner and its extended attributes stay. After an `Error`, it is as it was.
class Rewrite {
public:
    /// Removes the draft that a killed rewrite of `path` has left, unless another is at work.
    static void remove_draft_of(const std::string& path) {
        const auto file = io::real_disk().real_path(path);
        std::error_code error;
        const io::Fd target = io::open_to_read(file, error);
        if (!error && !io::try_lock_users_file(target)) {
            io::Draft::remove_left_over(file);
        }
    }

    /// Throws if the file is not one that can be replaced, or its content is not `expected`.
    Rewrite(const std::string& path, std::string_view expected)
        : path_(path), target_(io::real_disk().real_path(path)), expected_(expected) {
        std::error_code error;
        file_ = io::open_to_read(target_, error);
        require(error, "read", path_);
        status_ = io::status_of(file_);
        // A rename needs no permission to write to the file, and root has it anyway.
        if (status_.is_read_only || io::check_writable(target_)) {
            throw Error(target_ + " is read-only",
                        "make it writable, or edit whatever it is made from");
        }
        if (status_.hard_links > 1) {
            throw Error(target_ + " has other hard links, which would keep the old content",
                        "make them symbolic links, or edit it by hand");
        }
        // This keeps out only another mcpvisor. Clients take no lock.
        if (io::try_lock_users_file(file_) == std::errc::operation_would_block) {
            throw Error("another program is changing " + path_, "try again");
        }
        check_unchanged();
    }

    /// Throws if the file has changed since.
    void commit(std::string_view content) const {
        io::Draft draft(target_, io::Draft::Name::fixed);
        require(draft.error(), "make a file in", path::parent(target_));
        draft.write(content);
        require(draft.error(), "write", target_);
        require(draft.copy_owner(file_), "keep the owner of", target_);
        require(platform::copy_extended_attributes(file_, draft.file()), "keep the access list of",
                target_);
        require(draft.copy_permissions(file_), "keep the mode of", target_);
        draft.sync();
        require(draft.error(), "write", target_);
        check_unchanged();  // last, since a sync takes long
        const auto error = draft.commit();
        if (error == std::errc::device_or_resource_busy) {
            // Writing in place could leave half a file, and the host may not have our binary.
            throw Error(
                target_ + " is mounted by itself, as in a container, so it can't be replaced",
                "mount its folder instead, or change it on the host");
        }
        require(error, "replace", target_);
    }

    /// The same, for a file that we made and that has nothing left.
    void remove() const {
        check_unchanged();
        io::remove_file(path_);
    }

private:
    static void require(std::error_code error, std::string_view action, std::string_view object) {
        if (error) {
            io::throw_failure(fmt::format("{} {}", action, object), error);
        }
    }

    void check_unchanged() const {
        const bool has_same_content = io::read_file(target_, expected_.size() + 1) == expected_;
        const auto now = io::status_of(path_);
        if (!has_same_content || now.identity != status_.identity ||
            now.permissions != status_.permissions) {
            throw Error(path_ + " has changed meanwhile, so it is left as it is", "try again");
        }
    }

    std::string path_;
    std::string target_;  ///< where the path leads
    std::string_view expected_;
    io::Fd file_;
    io::FileStatus status_;
};

}  // namespace mcpvisor::adopt
