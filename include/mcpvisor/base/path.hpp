#pragma once

#include <string>
#include <string_view>
#include <vector>

// Paths are plain strings, and these functions look at nothing but their text. Above `io` and
// `platform`, only they know how one is spelt. A "clean" path is absolute and has no ".", "..",
// doubled or trailing slash. A relative one may be written with slashes on any system.
namespace mcpvisor::path {

/// For a program that asks; the functions below serve all else.
inline constexpr char separator = '/';
/// Every clean path lies within it, so it stands for "everything", or for no folder in particular.
inline constexpr const char* top = "/";

bool is_absolute(std::string_view path);
/// Whether a folder is named, as in "./server" but not in "server".
bool has_folder(std::string_view path);
/// Whether it is written as a folder's, as in "src/".
bool names_folder(std::string_view path);
/// The folder above all others on the way to an absolute `path`.
std::string_view root(std::string_view path);
bool is_root(std::string_view path);
/// Its names, in order.
std::vector<std::string_view> steps(std::string_view path);
/// The text before its first slash.
std::string_view first_step(std::string_view path);
/// Whether its last names are those of the relative `end`.
bool ends_with(std::string_view path, std::string_view end);
/// What follows the last folder of that name; empty if it goes through none.
std::string_view after_folder(std::string_view path, std::string_view name);
/// The paths in a variable such as PATH, without the empty ones; and back.
std::vector<std::string_view> split_list(std::string_view list);
std::string join_list(const std::vector<std::string>& paths);

/// The clean form of `path`, which is taken from the clean `folder` unless it is absolute.
std::string resolve(std::string_view folder, std::string_view path);
/// The same from the root.
std::string clean(std::string_view path);
std::string join(std::string_view folder, std::string_view name);

/// The parent of "/" is "/".
std::string_view parent(std::string_view path);
std::string_view name(std::string_view path);
/// With its dot; empty for "Makefile" and ".env".
std::string_view extension(std::string_view path);
std::string_view stem(std::string_view path);
/// The `file:` URI of a clean path.
std::string to_uri(std::string_view path);

/// Whether `path` is `folder` or lies beneath it.
bool is_within(std::string_view path, std::string_view folder);
/// `path` as seen from `folder` if it lies within, else `path` itself.
std::string_view relative(std::string_view path, std::string_view folder);

}  // namespace mcpvisor::path
