#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {

/// The folder that a path led to at one time. It is kept open, so that no later folder gets its
/// inode number.
class HeldFolder {
public:
    enum class Fate : std::uint8_t { same, gone, replaced };

    explicit HeldFolder(std::string path);

    /// Where the path leads now.
    Fate fate() const;

private:
    std::string path_;
    Fd fd_;
    std::optional<FileStatus::Identity> identity_;
};

}  // namespace mcpvisor::io
