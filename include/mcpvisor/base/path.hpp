#pragma once

#include <string>
#include <string_view>

// Paths are plain strings, and these functions look at nothing but their text. A "clean" path is
// absolute and has no ".", "..", doubled or trailing slash.
namespace mcpvisor::path {

/// The clean form of `path`, which is taken from the clean `folder` unless it is absolute.
std::string resolve(std::string_view folder, std::string_view path);
std::string join(std::string_view folder, std::string_view name);

/// The parent of "/" is "/".
std::string_view parent(std::string_view path);
std::string_view name(std::string_view path);
/// With its dot; empty for "Makefile" and ".env".
std::string_view extension(std::string_view path);
std::string_view stem(std::string_view path);

/// Whether `path` is `folder` or lies beneath it.
bool is_within(std::string_view path, std::string_view folder);
/// `path` as seen from `folder` if it lies within, else `path` itself.
std::string_view relative(std::string_view path, std::string_view folder);

}  // namespace mcpvisor::path
