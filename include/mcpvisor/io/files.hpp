#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <system_error>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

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
    bool is_ours = false;
    bool may_others_read = false;
    bool may_others_write = false;

    explicit operator bool() const { return kind != Disk::Kind::missing; }
};

FileStatus status_of(const std::string& path);
/// The same, but a link is not followed.
FileStatus link_status_of(const std::string& path);

/// Up to `limit` bytes. Leaves `errno` set if it returns nothing.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);
/// Leaves `errno` set if it returns nothing.
std::optional<Strings> try_list_folder(const std::string& path);
/// Empty if the folder can't be read.
Strings list_folder(const std::string& path);
/// Empty if it is no link.
std::string link_target(const std::string& link);

/// Makes a folder and its missing parents, for this user alone.
std::error_code make_folders(const std::string& path);
std::error_code remove_file(const std::string& path);
std::error_code rename_file(const std::string& from, const std::string& to);
/// For this user alone, and whole or not at all, short of a power cut.
std::error_code replace_private_file(const std::string& path, std::string_view content,
                                     unsigned mode = 0600);

const Disk& real_disk();

}  // namespace mcpvisor::io
