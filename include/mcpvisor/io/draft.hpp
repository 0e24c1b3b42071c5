#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {

/// The next content of a file, written beside it for this user alone, so that the file changes
/// all at once or not at all. A draft that is not committed goes with this object. Once a step has
/// failed, every later one does nothing, and the commit returns that error.
class Draft : Pinned {
public:
    enum class Name : std::uint8_t {
        unique,  ///< so that writers may race; what a killed one leaves is the folder's to clear
        fixed,   ///< for writers that take turns; each removes what a killed one has left
    };

    explicit Draft(std::string target, Name name = Name::unique);
    ~Draft();

    /// Removes a draft of fixed name. The caller must know that its writer is gone.
    static void remove_left_over(const std::string& target);

    const std::string& path() const { return path_; }
    const Fd& file() const { return file_; }
    std::error_code error() const { return error_; }

    void write(std::string_view content);
    std::error_code copy_owner(const Fd& original);
    std::error_code copy_permissions(const Fd& original);
    /// Makes it, and the commit after it, outlast a power cut.
    void sync();
    /// Lets it be run from `path()`. Only a commit may follow.
    std::error_code finish_as_program();

    /// Puts it in the target's place.
    std::error_code commit();
    /// The same, unless there is a target by now. That one stays, which is no error.
    std::error_code commit_unless_present();

private:
    template <typename Function, typename... Arguments>
    std::error_code step(Function function, Arguments... arguments);
    void sync_folder() const;

    std::string target_;
    std::string path_;
    Fd file_;
    std::error_code error_;
    bool exists_ = false;  ///< at `path_`
    bool is_synced_ = false;
};

}  // namespace mcpvisor::io
