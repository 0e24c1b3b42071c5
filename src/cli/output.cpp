#include "output.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <string>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::cli {
namespace {

/// Writes each character that isn't `printable` as JSON's own escape, so that it still is JSON.
std::string printable_json(std::string_view json) {
    std::string shown;
    for (const auto* rest = json.begin(); rest != json.end();) {
        const auto* const start = rest;
        const auto code = static_cast<unsigned>(utf8::next(rest, json.end()));
        const std::string_view character(start, rest);
        const bool is_layout = code == '\n' || code == '\r';
        if (is_layout || printable(character) == character) {
            shown += code == '\r' ? " " : character;
        } else {
            shown += fmt::format("\\u{:04x}", code);
        }
    }
    return shown;
}

}  // namespace

void print(std::string_view text) {
    const auto error = io::write_all(io::standard_output, text);
    if (error == std::errc::broken_pipe) {
        throw Error("");  // a reader that has had enough, as head does, is nothing to complain of
    }
    if (error) {
        io::throw_failure("write to stdout", error);
    }
}

void print_json(std::string_view json) {
    static const bool is_on_terminal = io::is_terminal(io::standard_output);
    auto text = utf8::is_valid(json) ? std::string(json) : utf8::replace_invalid(json);
    text += text.ends_with('\n') ? "" : "\n";
    print(is_on_terminal ? printable_json(text) : text);
}

void complain(std::string_view text) {
    bool is_first = true;
    for (const auto line : split(text, "\n")) {
        io::try_write(io::standard_error,
                      fmt::format("{}{}\n", std::exchange(is_first, false) ? "mcpvisor: " : "",
                                  printable(line)));
    }
}

}  // namespace mcpvisor::cli
