#pragma once

#include <string>
#include <string_view>

#include "editor.hpp"
#include "launches.hpp"

// The edits to one entry. Each returns the words that the entry should then have.
namespace mcpvisor::config {

/// Puts `PROGRAM VERB --name NAME --` in front, or mends the program and verb of a prefix.
Strings put_prefix(const Launch& launch, const std::string& program, std::string_view verb,
                   std::string_view text, Editor& editor);

/// Whether the prefix is as `put_prefix` writes it, with no option added.
bool has_plain_prefix(const Launch& launch);

/// What a prefix hides of an entry's spelling.
struct Spelling {
    std::string first{};    ///< its first field, if that is not just the first word
    std::size_t words = 1;  ///< how many words that field has
    std::string no_args{};  ///< `args` when it has no items; empty to leave it out
};

/// That of an entry without a prefix, in `text`.
Spelling spelling_of(const Launch& launch, std::string_view text);

/// Throws an `Error` if the prefix is laid out so that it can't be taken off.
Strings remove_prefix(const Launch& launch, const Spelling& former, std::string_view text,
                      Editor& editor);

}  // namespace mcpvisor::config
