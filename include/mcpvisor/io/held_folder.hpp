#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "mcpvisor/io/fd.hpp"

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
    std::optional<std::pair<std::uint64_t, std::uint64_t>> inode_;  ///< with its device
};

}  // namespace mcpvisor::io
