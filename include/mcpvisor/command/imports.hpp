#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/command/language.hpp"

namespace mcpvisor::command {

/// What one file of code says of another.
struct Reference {
    enum class Kind : std::uint8_t {
        import,  ///< a path from the file's folder, perhaps without its extension
        module,  ///< a Python module's name, which leading dots make relative
        embed,   ///< a path or a glob from the file's folder, which is taken in whole
        // Any other string that looks like the name of a file of text:
        load,     ///< a top-level statement reads it, so only once
        store,    ///< the code writes it
        mention,  ///< neither shows
    };

    Kind kind;
    std::string name;

    bool operator==(const Reference&) const = default;
};

/// Of files that people write, and servers seldom do.
inline constexpr WordList prompt_extensions{
    ".md .mdx .prompt .j2 .jinja .jinja2 .hbs .mustache .tmpl"};
inline constexpr WordList settings_extensions{".yaml .yml .toml .sql .graphql .html"};

/// It parses nothing, so one in a comment counts too.
std::vector<Reference> references_in(std::string_view code, const Language& language);

}  // namespace mcpvisor::command
