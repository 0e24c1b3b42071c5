#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/document/tree.hpp"

namespace mcpvisor::command {

/// The disk as inference sees it: which places hold the user's own code. Nothing here throws.
class ProjectFiles {
    using Kind = Disk::Kind;

public:
    ProjectFiles(const Disk& disk, const std::vector<std::string_view>& homes);

    const Disk& disk() const { return *disk_; }
    bool is_file(const std::string& path) const { return disk_->kind(path) == Kind::file; }
    bool is_folder(const std::string& path) const { return disk_->kind(path) == Kind::folder; }
    /// The start of a regular file; empty if it can't be read.
    std::string read(const std::string& file, std::size_t limit) const;

    /// Where `path` leads from `folder`, through every link that exists so far.
    std::string locate(const std::string& folder, std::string_view path) const;
    /// The closest unshared folder at or above `folder` that holds `file`; empty if none does.
    std::string nearest_with(std::string_view file, std::string_view folder) const;
    /// The same, but a shared one will do, as it does for the program that looks for `file`.
    std::string any_with(std::string_view file, std::string_view folder) const;

    /// Whether a package manager put it there.
    bool is_installed(const std::string& path) const;
    /// Whether the folder holds many unrelated things, as `$HOME`, `/` and `/tmp` do.
    bool is_shared(std::string_view folder) const;

private:
    const Disk* disk_;
    Strings homes_;
};

// What the project in a folder says of itself. Whatever is missing or malformed reads as empty.

inline constexpr std::size_t largest_manifest = 256 * kib;

document::Document read_manifest(const std::string& folder, std::string_view file,
                                 const ProjectFiles& files);

/// The string, or those in the list.
Strings texts_of(const document::Field& field);

/// The text at the first of `keys`, as `Field::first_of` takes them.
std::string manifest_text(const std::string& folder, std::string_view file, std::string_view keys,
                          const ProjectFiles& files);

/// The module path in go.mod.
std::string go_module(const std::string& folder, const ProjectFiles& files);

/// The name in package.json, pyproject.toml, Cargo.toml or go.mod, with its scope or host.
std::string declared_name(const std::string& folder, const ProjectFiles& files);

}  // namespace mcpvisor::command
