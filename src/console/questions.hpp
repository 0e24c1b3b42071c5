#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::console {

// A server's elicitation or sampling, answered by a person. Each function returns the result, and
// throws an `Error` where the server should get one instead.

struct Question {
    std::string method;
    std::string params;
};

struct Person {
    /// Printable lines.
    std::function<void(std::string_view)> tell;
    /// One line, which may be among those choices. Nothing if they break off.
    std::function<std::optional<std::string>(const std::string& prompt, const Strings& choices)>
        ask;
};

/// A form is asked field by field, until each value is fit.
std::string interview(const Question& question, const Person& person);
/// From `--answer`: a model's text; or "accept", "decline", "cancel" or a form's values, as for a
/// call.
std::string answer_with(const Question& question, const std::string& answer);
/// What it asks, as printable lines.
std::string describe(const Question& question);

}  // namespace mcpvisor::console
