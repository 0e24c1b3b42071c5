#include "mcpvisor/io/draft.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <uv.h>

#include <tuple>
#include <utility>

#include "file_call.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {
namespace {

/// mcpvisor-adopt(1) gives this name.
std::string fixed_draft_of(const std::string& target) {
    return path::join(path::parent(target),
                      fmt::format(".{}.mcpvisor-tmp", path::name(target).substr(0, 200)));
}

}  // namespace

template <typename Function, typename... Arguments>
std::error_code Draft::step(Function function, Arguments... arguments) {
    if (!error_) {
        error_ = FileCall(function, arguments...).error();
    }
    return error_;
}

Draft::Draft(std::string target, Name name) : target_(std::move(target)) {
    if (name == Name::fixed) {
        remove_left_over(target_);
        path_ = fixed_draft_of(target_);
    } else {
        std::uint32_t number = 0;
        error_ = error_of(uv_random(nullptr, nullptr, &number, sizeof number, 0, nullptr));
        path_ = fmt::format("{}.{:08x}", target_, number);
    }
    if (!error_) {
        const FileCall made(uv_fs_open, path_.c_str(),
                            UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, S_IRUSR | S_IWUSR);
        file_ = Fd(made.result());
        error_ = made.error();
        exists_ = !error_;
    }
}

Draft::~Draft() {
    if (exists_) {
        remove_file(path_);
    }
}

void Draft::remove_left_over(const std::string& target) {
    remove_file(fixed_draft_of(target));
}

void Draft::write(std::string_view content) {
    error_ = error_ ? error_ : write_all(file_.get(), content);
}

std::error_code Draft::copy_owner(const Fd& original) {
    const FileCall seen(uv_fs_fstat, original.get());
    error_ = error_ ? error_ : seen.error();
    return step(uv_fs_fchown, file_.get(), static_cast<uv_uid_t>(seen->statbuf.st_uid),
                static_cast<uv_gid_t>(seen->statbuf.st_gid));
}

std::error_code Draft::copy_permissions(const Fd& original) {
    const FileCall seen(uv_fs_fstat, original.get());
    error_ = error_ ? error_ : seen.error();
    return step(uv_fs_fchmod, file_.get(), static_cast<int>(seen->statbuf.st_mode & ALLPERMS));
}

void Draft::sync() {
    is_synced_ = true;
    std::ignore = step(uv_fs_fsync, file_.get());
}

std::error_code Draft::finish_as_program() {
    const auto error = step(uv_fs_fchmod, file_.get(), S_IRWXU);
    file_ = {};  // a file that is open for writing can't be run
    return error;
}

std::error_code Draft::commit() {
    if (!step(uv_fs_rename, path_.c_str(), target_.c_str())) {
        exists_ = false;
        sync_folder();
    }
    return error_;
}

std::error_code Draft::commit_unless_present() {
    if (error_) {
        return error_;
    }
    if (step(uv_fs_link, path_.c_str(), target_.c_str()) == std::errc::file_exists) {
        error_ = {};
    }
    sync_folder();
    return error_;
}

void Draft::sync_folder() const {
    if (is_synced_) {
        std::error_code ignored;  // not every file system can
        const Fd folder = open_to_read(std::string(path::parent(target_)), ignored);
        const FileCall synced(uv_fs_fsync, folder.get());
    }
}

}  // namespace mcpvisor::io
