#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mcpvisor/document/parse.hpp"

namespace mcpvisor::adopt {

using document::Field;
using document::Node;
using document::Span;
using document::Splice;
using document::Splices;

/// As strings of both JSON and TOML.
Strings spell(Strings words);

/// Collects edits to a JSON or TOML text that leave its comments and layout alone. Each way of
/// adding has a way of removing that gives back the same bytes. Values are given as they are spelt.
class Editor {
public:
    /// For the text that `field` is in.
    explicit Editor(const Field& field) : text_(field.file_text()) {}

    void replace(const Field& field, std::string_view value);
    void replace(Span span, std::string_view text) { add({span, std::string(text)}); }
    void insert_before(const Field& item, const Strings& values);
    void drop(const Field& item);
    void prepend(const Field& list, const Strings& values);
    void drop_first(const Field& list, std::size_t count);
    bool has_comments(const Field& list) const;

    /// Adds the member `args` just after `command`.
    void add_args(const Field& command, std::string_view list);
    /// Does nothing, and returns false, unless `args` stands where `add_args` puts it.
    bool remove_args(const Field& command, const Field& args);

    /// Makes it the first of a JSON object's.
    void add_member(const Field& object, std::string_view name, std::string_view value);
    void remove_member(const Field& object, std::string_view name);

    const Splices& splices() const { return splices_; }

private:
    void add(Splice splice);
    void insert(std::size_t at, const Strings& values);
    /// The place for `args`, and all that comes before its value.
    Splice opening_of_args(const Field& command) const;

    // Between two values.
    std::size_t skip_blanks(std::size_t at) const;
    std::size_t skip_comment(std::size_t at) const;
    std::size_t comma_or_bracket(std::size_t at) const;

    std::size_t start_of_key(std::size_t value) const;
    std::size_t end_of_line(std::size_t at) const;
    /// The newline and indent before `at`; empty unless it starts a line.
    std::string_view break_before(std::size_t at) const;

    std::string_view text_;
    Splices splices_;
};

}  // namespace mcpvisor::adopt
