#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "formats.hpp"

namespace mcpvisor::document {
namespace {

using Json = nlohmann::json;
using Kind = Node::Kind;

/// Overwrites comments and trailing commas with spaces, so that every line keeps its number.
void make_strict(std::string& text) {
    std::size_t last_token = std::string::npos;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto filler = comment_length(std::string_view(text).substr(at));
        if (filler == std::string::npos) {
            return;  // the parser reports the open comment
        }
        for (auto blank = at; blank < at + filler; ++blank) {
            text[blank] = text[blank] == '\n' ? '\n' : ' ';
        }
        const char letter = text[at];
        if ((letter == ']' || letter == '}') && last_token != std::string::npos &&
            text[last_token] == ',') {
            text[last_token] = ' ';
        }
        if (!contains(" \t\n", {&letter, 1})) {
            last_token = at;
        }
        if (letter == '"') {
            at = closing_quote(text, at);
        }
    }
}

/// Our words for the parser's, which quote the file and so may quote a secret.
Failure explain(std::string_view complaint) {
    struct Cause {
        std::string_view sign;
        const char* words;
        const char* fix;
    };
    constexpr std::array causes{
        Cause{"backslash", "a backslash starts no known escape", R"(write \\ for each one)"},
        Cause{"4 hex digits", R"(\u lacks its four hex digits)",
              R"(write \\ for a plain backslash)"},
        Cause{"surrogate", R"(a \u escape is half of a character)", "write the character itself"},
        Cause{"UTF-8", "the text is not UTF-8", "save the file as UTF-8"},
        Cause{"(LF)", "a string runs past the end of the line", R"(close it with ", or write \n)"},
        Cause{"closing quote", "a string is never closed", R"(end it with ")"},
        Cause{"control character", "a string holds a control character", R"(write a tab as \t)"},
        Cause{"invalid comment", "a comment is malformed", "write // to the line's end, or /* */"},
        Cause{"invalid number", "a number is malformed", "put it in double quotes"},
        Cause{"overflow", "a number is too large", "put it in double quotes"},
        Cause{"invalid literal", "a word is bare, and only true, false and null may be",
              "put it in straight double quotes, or start a comment with //"},
        Cause{"unexpected end of input", "the file ends too soon", "close every { and ["},
        Cause{"expected end of input", "text follows the end", "put everything inside one { }"},
        Cause{"object separator", "a name has no colon after it", "add one"},
        Cause{"object key", "a name is missing", "remove the extra comma, or add one in quotes"},
        Cause{"parsing value", "a value is missing", "add it, or remove the extra comma"},
    };
    complaint = complaint.substr(0, complaint.find("last read"));
    for (const auto& [sign, words, fix] : causes) {
        if (contains(complaint, sign)) {
            return {words, fix};
        }
    }
    return {
        "a comma or closing bracket is missing just before this, or a quote lacks its backslash"};
}

/// Builds the tree from the parser's events, which alone tell lines and the spelling of numbers.
class Builder : public nlohmann::json_sax<Json> {
public:
    Builder(const std::string& text, const std::string& file, std::vector<Problem>& warnings)
        : text_(text), input_(text), file_(file), warnings_(warnings) {}

    Node build() {
        Json::sax_parse(input_, this, Json::input_format_t::json, true, true);
        return std::move(root_);
    }

    bool null() override { return scalar(Kind::null, ""); }
    bool boolean(bool value) override { return scalar(Kind::boolean, value ? "true" : "false"); }
    bool number_integer(number_integer_t negative) override {
        return scalar(Kind::number, negative == 0 ? "-0" : std::to_string(negative));
    }
    bool number_unsigned(number_unsigned_t value) override {
        return scalar(Kind::number, std::to_string(value));
    }
    bool number_float(number_float_t, const string_t& spelling) override {
        return scalar(Kind::number, spelling);
    }
    bool string(string_t& value) override { return scalar(Kind::string, std::move(value)); }
    bool binary(binary_t&) override { return false; }
    bool start_object(std::size_t) override { return open(Kind::table); }
    bool start_array(std::size_t) override { return open(Kind::list); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        open_.back().next_name = std::move(name);
        open_.back().next_line = line();
        take_token();
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
        throw Fault(problem(line(), explain(error.what())));
    }

private:
    struct Container {
        Node node;
        std::map<std::string, std::size_t> positions{};  ///< of a table's members
        std::string next_name{};
        std::size_t next_line = 0;
    };

    /// Of the last character read but one, since the parser reads one past a number.
    std::size_t line() {
        const std::streamoff read = input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        for (; counted_ + 1 < static_cast<std::size_t>(read); ++counted_) {
            line_ += text_[counted_] == '\n' ? 1 : 0;
        }
        return line_;
    }

    /// Where the token of the present event stands, which the parser doesn't tell.
    Span take_token() {
        const auto begin = text_.find_first_not_of(" \t\n,:", taken_);
        if (text_[begin] == '"') {
            taken_ = closing_quote(text_, begin) + 1;
        } else if (contains("[]{}", text_.substr(begin, 1))) {
            taken_ = begin + 1;
        } else {
            taken_ = std::min(text_.find_first_of(" \t\n,]}", begin), text_.size());
        }
        return {begin, taken_};
    }

    Problem problem(std::size_t at_line, Failure failure) const {
        Strings names;
        for (const auto& container : open_) {
            if (!container.next_name.empty()) {
                names.push_back(shorten(container.next_name, longest_shown_name));
            }
        }
        return {file_, at_line, join(names, "."), std::move(failure.cause), std::move(failure.fix)};
    }

    bool scalar(Kind kind, std::string text) {
        return add({.kind = kind, .text = std::move(text), .span = take_token()});
    }

    bool open(Kind kind) {
        if (open_.size() == most_depth) {
            throw too_deep(file_, line());
        }
        open_.push_back({{.kind = kind, .line = line(), .span = take_token()}});
        return true;
    }

    bool close() {
        auto node = std::move(open_.back().node);
        open_.pop_back();
        node.span.end = take_token().end;
        return add(std::move(node));
    }

    bool add(Node node) {
        if (++values_ > most_values) {
            throw Fault(
                {file_, line(), {}, "it has too many values", "move the servers out of it"});
        }
        node.line = node.line == 0 ? line() : node.line;
        if (open_.empty()) {
            root_ = std::move(node);
        } else if (open_.back().node.kind == Kind::list) {
            open_.back().node.children.push_back(std::move(node));
        } else {
            add_member(open_.back(), std::move(node));
        }
        return true;
    }

    void add_member(Container& table, Node node) {
        auto& members = table.node.children;
        node.name = table.next_name;
        node.line = table.next_line;
        const auto [found, is_new] = table.positions.emplace(node.name, members.size());
        if (is_new) {
            members.push_back(std::move(node));
        } else {
            Node& earlier = members[found->second];
            if (warnings_.size() < most_warnings && !is_comment_key(node.name)) {
                const auto cause = fmt::format("it replaces the one on line {}", earlier.line);
                warnings_.push_back(problem(node.line, {cause, "remove or rename one"}));
            }
            earlier = std::move(node);
        }
        table.next_name.clear();
    }

    std::string_view text_;
    std::istringstream input_;
    const std::string& file_;
    std::vector<Problem>& warnings_;
    std::vector<Container> open_;
    Node root_;
    std::size_t values_ = 0;
    std::size_t taken_ = 0;
    std::size_t counted_ = 0;
    std::size_t line_ = 1;
};

}  // namespace

std::size_t comment_length(std::string_view text) {
    if (text.starts_with("//")) {
        return std::min(text.find('\n'), text.size());
    }
    if (text.starts_with("/*")) {
        const auto end = text.find("*/", 2);
        return end == std::string::npos ? std::string::npos : end + 2;
    }
    return text.starts_with("\u00A0") ? 2 : 0;
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
    auto at = opening + 1;
    while (at < text.size() && text[at] != text[opening]) {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at;
}

Node parse_json(std::string text, const std::string& file, std::vector<Problem>& warnings) {
    // An editor leaves a file empty for a moment as it saves, which must not stop every server.
    if (trim(text).empty()) {
        throw Fault({file, 0, {}, "it is empty", "write {} for a config without servers"});
    }
    make_strict(text);
    return trim(text).empty() ? Node{Kind::table} : Builder(text, file, warnings).build();
}

}  // namespace mcpvisor::document
