#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::cli {

/// A shell's command line up to the cursor, without its quoting. Nothing in it is expanded.
struct TypedLine {
    explicit TypedLine(std::string_view line);

    /// What to type next to add `text` to the current word. Nothing if an open quote can't hold it.
    std::optional<std::string> spelling_of(std::string_view text) const;

    Strings finished;
    std::string current;
    char open_quote = '\0';
};

}  // namespace mcpvisor::cli
