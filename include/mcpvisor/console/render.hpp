#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/mcp/message.hpp"

// What a server sends, for a person: printable lines, each with its line feed.
namespace mcpvisor::console {

std::string render_text(std::string_view text, std::string_view indent = {});
std::string render_result(std::string_view result);
/// What a server says of itself, in its result of `initialize` or `server/discover`.
std::string render_greeting(std::string_view result);
/// The heading, then the lines that have gone, after a -, and those that have come, after a +. One
/// that has moved is both. It is empty if there are none.
std::string compare_lines(std::string_view heading, std::string_view before,
                          std::string_view after);
/// Those of a prompt, or of a request for sampling.
std::string render_messages(std::string_view messages);
/// "label: a=1 b=2"; empty if the object is.
std::string render_pairs(std::string_view label, std::string_view object);
/// Those of a result's items.
std::string render_annotations(std::string_view result);
/// The base64 of each image, sound and blob in a result.
Strings binary_items(std::string_view result);
/// Progress, log messages, and news of resources and tasks; empty for any other.
std::string render_notification(const mcp::Message& message);

}  // namespace mcpvisor::console
