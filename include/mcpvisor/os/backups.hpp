#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::os {

/// Earlier contents of one file, for this user alone. Later releases must read them, so the layout
/// in mcpvisor-adopt(1) is fixed: plain copies at STATE/backups/REAL-PATH/NUMBER.bak.
class Backups {
public:
    Backups(const std::string& state_folder, const std::string& file);

    /// Their paths, newest first.
    Strings list() const;

    /// Returns the path of the copy, once it is safely on disk. Throws if it can't be made.
    std::string add(std::string_view content) const;

private:
    std::string root_;
    std::string folder_;
};

}  // namespace mcpvisor::os
