#pragma once

#include <uv.h>

#include <algorithm>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {

/// From what a call of libuv returns.
inline std::error_code error_of(int result) {
    return {std::max(-result, 0), std::generic_category()};
}

/// Throws if such a call has failed.
inline void check(int result, std::string_view action) {
    if (result < 0) {
        throw_failure(action, error_of(result));
    }
}

/// One of libuv's calls on files, made at once.
class FileCall : Pinned {
public:
    template <typename Function, typename... Arguments>
    explicit FileCall(Function function, Arguments... arguments)
        : result_(function(nullptr, &request_, arguments..., nullptr)) {}
    ~FileCall() { uv_fs_req_cleanup(&request_); }

    /// A descriptor or a count; negative if it failed.
    int result() const { return result_; }
    std::error_code error() const { return error_of(result_); }
    const uv_fs_t* operator->() const { return &request_; }
    /// Steps through a folder that has been scanned.
    bool next(uv_dirent_t& entry) { return uv_fs_scandir_next(&request_, &entry) == 0; }

private:
    uv_fs_t request_{};
    int result_;
};

}  // namespace mcpvisor::io
