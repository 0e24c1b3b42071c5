#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::io {

struct FileStatus {
    /// It tells a file from every other that exists at the same time.
    struct Identity {
        std::uint64_t device = 0;
        std::uint64_t number = 0;

        bool operator==(const Identity&) const = default;
    };

    Disk::Kind kind = Disk::Kind::missing;
    Identity identity{};
    std::size_t size = 0;
    WallTime modified{};
    WallTime born{};  ///< or when its status last changed, where that isn't kept
    std::uint64_t hard_links = 0;
    std::uint64_t permissions = 0;  ///< in the system's own terms, so good only for comparing
    bool is_read_only = false;      ///< for everyone, by those
    bool is_ours = false;
    bool is_administrators = false;
    bool may_others_write = false;
    bool is_private = false;  ///< as `make_folders` leaves it

    explicit operator bool() const { return kind != Disk::Kind::missing; }
};

FileStatus status_of(const std::string& path);
/// The same, but a link is not followed.
FileStatus link_status_of(const std::string& path);
FileStatus status_of(const Fd& file);
/// Why this user may not write to it, if so.
std::error_code check_writable(const std::string& path);

/// It never waits for a pipe's writer, nor takes a terminal.
Fd open_to_read(const std::string& path, std::error_code& error);
/// Up to `limit` bytes; nothing if it can't be read.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);
std::optional<std::string> read_file(const std::string& path, std::size_t limit,
                                     std::error_code& error);
/// Empty if the folder can't be read.
Strings list_folder(const std::string& path);
Strings list_folder(const std::string& path, std::error_code& error);
/// Empty if it is no link.
std::string link_target(const std::string& link);

/// Makes a folder and its missing parents, for this user alone. Fails if `is_uninstalled`.
std::error_code make_folders(const std::string& path);
/// If it can.
void remove_file(const std::string& path);
/// The same, with all that is in it. No link is followed.
void remove_all(const std::string& path);
/// Returns whether it has removed the folder, which must be empty.
bool remove_folder(const std::string& path);
std::error_code rename_file(const std::string& from, const std::string& to);

/// For this user alone, and whole or not at all, short of a power cut. See `Draft` for more.
std::error_code replace_private_file(const std::string& path, std::string_view content);

/// What to do if the file's own name is a symbolic link.
enum class Links : std::uint8_t { follow, refuse };
/// If it is missing, it is made for this user alone. It never waits for a pipe's reader.
Fd open_to_append(const std::string& path, Links links, std::error_code& error);
/// The same, and in one write, so that the lines of several writers don't mingle.
std::error_code append_to_private_file(const std::string& path, std::string_view content,
                                       Links links = Links::refuse);

/// Writes a file that the user has named, in place, as a shell's `>` does.
std::error_code write_users_file(const std::string& path, std::string_view content);

/// A new folder for this user alone, in the place for temporary files. It goes with this object,
/// and so does all that is in it.
class ScratchFolder : Pinned {
public:
    /// Throws if it can't be made.
    explicit ScratchFolder(const Environment& environment);
    ~ScratchFolder();

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

/// The folder that a path led to at one time. It is kept open, so that no later folder gets its
/// identity.
class HeldFolder {
public:
    enum class Fate : std::uint8_t { same, gone, replaced };

    explicit HeldFolder(std::string path);

    /// Where the path leads now.
    Fate fate() const;

private:
    std::string path_;
    Fd fd_;
    FileStatus::Identity identity_;
};

const Disk& real_disk();

}  // namespace mcpvisor::io
