#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::adopt {

/// Earlier contents of one file, for this user alone. Later releases must read them, so the layout
/// in mcpvisor-adopt(1) is fixed: plain copies at STATE/backups/REAL-PATH/NUMBER.bak.
class Backups {
public:
    Backups(const std::string& state_folder, const std::string& file);

    /// Returns the path of the copy, once it is safely on disk. Throws if it can't be made.
    std::string add(std::string_view content) const;

    /// The paths of the two versions that an undo goes by.
    std::string unadopted() const { return path::join(folder_, "unadopted"); }
    std::string left() const { return path::join(folder_, "left"); }
    /// Replaces them. If that fails it throws, and at least one is missing.
    void remember(std::string_view without_us, std::string_view as_left) const;

private:
    /// The paths of the numbered copies, newest first.
    Strings list() const;
    void write(const std::string& file, std::string_view content) const;

    std::string root_;
    std::string folder_;
};

}  // namespace mcpvisor::adopt
