#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"

// JSON and TOML are parsed into one small tree, so that nothing else knows either library.
namespace mcpvisor::document {

inline constexpr std::size_t longest_shown_name = 100;

/// Something wrong in a file. Its words hold no secret.
struct Problem {
    std::string file;
    std::size_t line = 0;  ///< 0 if it concerns the whole file
    std::string key;
    std::string cause;
    std::string fix{};

    bool operator==(const Problem&) const = default;

    /// "CAUSE; FIX".
    std::string text() const { return Failure{cause, fix}.text(); }
    /// Its cause is "FILE:LINE: KEY: CAUSE". Both parts are fit for a terminal.
    Failure failure() const;
    std::string describe() const { return failure().text(); }
};

Strings describe(const std::vector<Problem>& problems);

/// Abandons the entry, or else the file, that is being read.
class Fault : public Error {
public:
    explicit Fault(Problem problem)
        : Error(problem.failure(), ExitStatus::usage), problem_(std::move(problem)) {}

    const Problem& problem() const { return problem_; }

private:
    Problem problem_;
};

/// Offsets into the text that was parsed.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
};

struct Node {
    enum class Kind : std::uint8_t { null, boolean, number, string, list, table };

    Kind kind = Kind::null;
    std::string text{};  ///< of a scalar; a number keeps its spelling
    std::vector<Node> children{};
    std::string name{};  ///< in its table
    std::size_t line = 0;
    Span span{};  ///< of the value, with its quotes or brackets; empty for a TOML table
};

struct Document {
    std::string file;
    Node root;
    std::string text{};  ///< that was parsed
};

/// Whether a key is one of those that stand in for comments where a client allows none.
bool is_comment_key(std::string_view name);

/// A place in a document, which may be vacant. A value of the wrong kind throws a `Fault` that
/// names the place.
class Field {
public:
    explicit Field(const Document& document) : Field(document, &document.root, {}, 0) {}

    /// Whether it has a value other than null.
    explicit operator bool() const { return !is(Node::Kind::null); }
    bool operator==(const Field& other) const { return node_ == other.node_; }
    bool is(Node::Kind kind) const { return node_->kind == kind; }
    const std::string& name() const { return node_->name; }
    const std::string& file() const { return document_->file; }
    std::string_view file_text() const { return document_->text; }
    /// Empty if it is vacant.
    Span span() const { return node_->span; }
    std::string_view spelling() const { return file_text().substr(span().begin, span().size()); }

    /// Vacant unless this is a table that has the member.
    Field operator[](std::string_view name) const;
    /// The first of the space-separated `paths` that has a value, else the last. "a.b" is nested.
    Field first_of(std::string_view paths) const;

    /// Any scalar, as it was spelt.
    const std::string& text() const;
    /// The same unchecked: empty for anything else, and it may hold a NUL.
    const std::string& raw_text() const { return node_->text; }
    bool flag(bool if_vacant) const;

    // A vacant field has no children.
    /// Those of a table or a list, unchecked.
    std::vector<Field> children() const;
    std::vector<Field> members() const;
    std::vector<Field> items() const;
    /// A scalar counts as a list of one.
    std::vector<Field> one_or_more() const;

    Problem problem(std::string cause, std::string fix = {}) const;
    Problem problem(const Failure& failure) const { return problem(failure.cause, failure.fix); }

private:
    Field(const Document& document, const Node* node, std::string key, std::size_t line)
        : document_(&document), node_(node), key_(std::move(key)), line_(line) {}

    Field member(const Node& node, std::string_view name) const;
    Fault wrong_kind(std::string_view wanted) const;

    const Document* document_;
    const Node* node_;
    std::string key_;
    std::size_t line_;
};

}  // namespace mcpvisor::document
