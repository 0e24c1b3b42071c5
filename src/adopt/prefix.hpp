#pragma once

#include <string>
#include <string_view>

#include "client_file.hpp"
#include "editor.hpp"
#include "mcpvisor/adopt/adopt.hpp"

namespace mcpvisor::adopt {

/// Puts `PROGRAM VERB --name NAME OPTIONS --` in front, or changes the program, verb and options of
/// a prefix. Returns the words that the entry should then have.
Strings put_prefix(const Launch& launch, const std::string& program, std::string_view verb,
                   const OptionChanges& options, Editor& editor);
/// Puts several values where the first field is. Unless `command` is a list, all but one of them
/// spill into `args`.
void replace_first(const Launch& launch, Strings values, Editor& editor);

// Of a launch that has a prefix.
/// Whether its `--name` is the one that `put_prefix` gives an entry of this name.
bool is_named(const Launch& launch, const std::string& name);
/// Its options, but for its name and those that have flags of adopt's own.
Strings added_options(const Launch& launch);
/// Whether the prefix is just as `put_prefix` writes it.
bool has_plain_prefix(const Launch& launch);

}  // namespace mcpvisor::adopt
