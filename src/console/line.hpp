#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/console/tool.hpp"
#include "mcpvisor/secrets/redactor.hpp"

// A line typed at the console.
namespace mcpvisor::console {

/// Splits at spaces, with quotes and backslashes as in a shell. A JSON object or array that is a
/// whole word or a whole value needs none. Throws a usage `Error` for a quote left open.
Strings split_line(std::string_view line);

/// Whether the text ends inside a word or value that is a JSON object or array.
bool is_within_json(std::string_view text);

/// Whether it holds one of those secrets, or a value that is named like one.
bool holds_secret(std::string_view line, secrets::Redactor known);

struct Completion {
    std::string addition;  ///< what all the candidates go on with
    Strings candidates;
};

/// Completes a command, a tool, an argument's name or one of its choices.
Completion complete(std::string_view before_cursor, const Tools& tools, const Strings& commands);

/// The same for the last of those words, which may be empty, among these.
Completion complete_among(const std::string& partial, Strings candidates);
/// The words before the cursor, of which the last may be empty. None within a quote.
Strings words_before(std::string_view cursor);
/// Names of arguments, or the choices of one. `words` has what came before, and ends with its
/// start.
Strings argument_candidates(const Tool& tool, const Strings& words);

}  // namespace mcpvisor::console
