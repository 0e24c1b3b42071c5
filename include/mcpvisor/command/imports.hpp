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
        import,   ///< a path from the file's folder, perhaps without its extension
        module,   ///< a Python module's name, which leading dots make relative
        embed,    ///< a path or a glob from the file's folder, which is compiled in
        load,     ///< a file of text that a top-level statement reads, so only once
        mention,  ///< any other string that looks like the name of such a file
    };

    Kind kind;
    std::string name;

    bool operator==(const Reference&) const = default;
};

/// Those of templates and the like, which people write and servers seldom do.
inline constexpr WordList prompt_extensions{
    ".md .mdx .prompt .j2 .jinja .jinja2 .hbs .mustache .tmpl .html"};

/// It parses nothing, so one in a comment counts too.
std::vector<Reference> references_in(std::string_view code, const Language& language);

}  // namespace mcpvisor::command
