#pragma once

#include <optional>
#include <string>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::adopt {

/// What becomes of Claude Code's settings when the hook goes in or out. Nothing here writes them.
struct SettingsEdit {
    /// Has `file` name `script`, or none if that is empty. `earlier` is the `made` of the edit that
    /// put it in. Throws if the file is broken.
    SettingsEdit(const std::string& file, const std::string& script, const Strings& earlier,
                 const Disk& disk);

    bool changes() const { return after != before; }

    std::optional<std::string> before;  ///< its bytes, if there is such a file
    std::optional<std::string> after;
    Strings diff;
    Strings made;  ///< see `HookRecord`
};

}  // namespace mcpvisor::adopt
