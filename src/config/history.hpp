#pragma once

#include <list>
#include <optional>
#include <string>

#include "prefix.hpp"

namespace mcpvisor::config {

/// What a file's backups tell of its entries. An undo works without them, but for the spelling.
class History {
public:
    /// `backups` are newest first. One that can't be read is passed over.
    History(const std::string& file, const Strings& backups, const Context& context,
            const Disk& disk);

    /// How the entry was spelt when it last had no prefix.
    std::optional<Spelling> spelling(const Launch& launch) const;
    /// Its oldest version, if it has always had a prefix that we would not write; else null.
    const Launch* handwritten(const Launch& launch) const;

private:
    std::list<ClientFile> versions_;
};

}  // namespace mcpvisor::config
