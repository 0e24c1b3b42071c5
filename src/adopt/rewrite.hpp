#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/io/files.hpp"

namespace mcpvisor::adopt {

/// Gives a file of our own its content all at once, safely on disk. Throws if it can't.
void write_durably(const std::string& file, std::string_view content);

/// Removes the draft that a killed `Rewrite` of `path` has left, unless another is at work.
void remove_draft_of(const std::string& path);

/// Replaces the content of a file that other programs read and write, all at once. Links to it,
/// its mode, its owner and its extended attributes stay. After an `Error`, it is as it was.
class Rewrite {
public:
    /// Throws if the file is not one that can be replaced, or its content is not `expected`.
    Rewrite(const std::string& path, std::string_view expected);

    /// Throws if the file has changed since.
    void commit(std::string_view content) const;

private:
    void check_unchanged() const;

    std::string path_;
    std::string target_;  ///< where the path leads
    std::string_view expected_;
    io::Fd file_;
    io::FileStatus status_;
};

}  // namespace mcpvisor::adopt
