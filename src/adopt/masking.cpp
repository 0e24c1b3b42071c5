#include "masking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/document/parse.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/secrets/shapes.hpp"

namespace mcpvisor::adopt {
namespace {

/// Anything longer is left out unexamined.
constexpr std::size_t longest_shown_piece = 4000;

bool is_scalar(const Field& field) {
    return field.is(Node::Kind::string) || field.is(Node::Kind::number);
}

/// An entry that is commented out still has its secrets, with nothing to tell which they are.
std::string with_quotes_masked(std::string_view line) {
    const auto first = line.find_first_of("\"'");
    const auto last = line.find_last_of("\"'");
    return first == last ? std::string(line)
                         : fmt::format("{}{}{}", line.substr(0, first + 1), secrets::Redactor::mask,
                                       line.substr(last));
}

/// As in `password: X` or `TOKEN = X`, where nothing tells the value's end but the line's.
void learn_from_comment(std::string_view line, secrets::Redactor& secrets) {
    secrets.learn_arguments({std::string(line)});
    for (auto sign = line.find_first_of(":="); sign != std::string::npos;
         sign = line.find_first_of(":=", sign + 1)) {
        if (const auto words = split(line.substr(0, sign), " \t/#*\"'"); !words.empty()) {
            secrets.learn_inherited(
                {{std::string(words.back()), std::string(trim(line.substr(sign + 1)))}});
        }
    }
}

/// What the keys above a value say of it.
struct KeyPath {
    std::string name{};       ///< the nearest that is more than "value"
    bool is_private = false;  ///< one of them is `env`, or is named like a secret

    KeyPath below(const Field& parent, const Field& child) const {
        if (parent.is(Node::Kind::list)) {
            return *this;
        }
        const auto key = lowercase(child.name());
        if (key == "value") {
            const auto label = parent.first_of("name key");
            return {label && is_scalar(label) ? std::string(label.raw_text()) : name, is_private};
        }
        // The name of a server or of a project's folder says nothing of what is in it.
        const auto section = lowercase(name);
        const bool is_title =
            section.ends_with("servers") || section == "mcp" || path::has_folder(key);
        const bool holds_variables =
            key == "env" || key == "environment" || key.ends_with("headers");
        const bool opens = holds_variables || secrets::shapes::is_secret_name(key);
        return {child.name(), is_private || (opens && !is_title && !is_scalar(child))};
    }
};

/// Whether it only says what the value beside it is, as in `{"name": "TOKEN", "value": "X"}`.
bool is_label(const Field& parent, const Field& child) {
    return parent.is(Node::Kind::table) && parent["value"] &&
           includes({"name", "key", "type"}, child.name());
}

void learn_under(const KeyPath& keys, const Field& parent, secrets::Redactor& secrets) {
    const auto name = lowercase(parent.name());
    Strings words;
    for (const auto& child : parent.children()) {
        const auto own = keys.below(parent, child);
        if (!is_scalar(child)) {
            learn_under(own, child, secrets);
            continue;
        }
        const std::string text(child.raw_text());
        if (name == "args" || name == "command" || child.name() == "command") {
            words.push_back(text);
        }
        if (!own.is_private || is_label(parent, child)) {
            secrets.learn_inherited({{own.name, text}});
        } else {
            secrets.learn_configured(own.name, text);
            if (parent.is(Node::Kind::list)) {
                secrets.learn_arguments({"env", text});  // NAME=VALUE
            }
        }
    }
    secrets.learn_arguments(words);
}

}  // namespace

Masker::Masker(const Field& root, secrets::Redactor& secrets)
    : text_(root.file_text()), secrets_(secrets) {
    learn_under({}, root, secrets);
    add_values(root);
    auto values = std::exchange(pieces_, {});
    std::ranges::sort(values, {}, [](const Piece& piece) { return piece.span.begin; });
    const bool is_json = !document::is_toml(root.file());
    std::size_t done = 0;
    for (const Piece& value : values) {
        add_gap({done, value.span.begin}, is_json);
        pieces_.push_back(value);
        done = value.span.end;
    }
    add_gap({done, text_.size()}, is_json);
}

void Masker::add_values(const Field& field) {
    if (is_scalar(field)) {
        pieces_.push_back({Piece::Kind::value, field.span(), field.raw_text()});
    }
    for (const auto& child : field.children()) {
        add_values(child);
    }
}

void Masker::add_gap(Span gap, bool is_json) {
    const auto add = [&](Piece::Kind kind, std::string_view part) {
        const std::size_t begin = part.data() - text_.data();
        pieces_.push_back({kind, {begin, begin + part.size()}, part});
    };
    for (auto rest = text_.substr(gap.begin, gap.size()); !rest.empty();) {
        auto length = rest.starts_with('#') ? rest.find('\n') : document::comment_length(rest);
        if (length > 0) {
            auto comment = rest.substr(0, length);
            comment.remove_suffix(comment.starts_with("/*") ? 2 : 0);
            for (const auto line : split(comment, "\n")) {
                add(Piece::Kind::comment_line, line);
            }
        } else {
            const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
            length = is_quoted ? document::closing_quote(rest, 0) + 1
                               : rest.find_first_not_of("0123456789");
            const auto next = rest.find_first_not_of(" \t\n", length);
            if (is_json && length > 0 && (next == std::string::npos || rest[next] != ':')) {
                add(Piece::Kind::overridden, rest.substr(0, length));
            }
        }
        rest.remove_prefix(std::clamp<std::size_t>(length, 1, rest.size()));
    }
}

std::string Masker::masked(const Piece& piece) {
    if (piece.kind == Piece::Kind::overridden) {
        return json::write_bytes(secrets::Redactor::mask);
    }
    if (piece.content.size() > longest_shown_piece) {
        return "…";
    }
    secrets_.learn_keys_in(piece.content);
    if (piece.kind == Piece::Kind::value) {
        const auto value = secrets_.redact(piece.content);
        return value == piece.content
                   ? std::string(text_.substr(piece.span.begin, piece.span.size()))
                   : json::write_bytes(value);
    }
    auto line = with_quotes_masked(piece.content);
    learn_from_comment(piece.content, secrets_);
    learn_from_comment(line, secrets_);
    return secrets_.redact(line);
}

std::string Masker::show(std::string_view part) {
    const std::size_t begin = part.data() - text_.data();
    const auto end = begin + part.size();
    std::string result;
    auto done = begin;
    for (auto piece = std::ranges::upper_bound(pieces_, begin, {},
                                               [](const Piece& one) { return one.span.end; });
         piece != pieces_.end() && piece->span.begin < end; ++piece) {
        const Span span = piece->span;
        if (const auto shown = masked(*piece); shown != text_.substr(span.begin, span.size())) {
            result += span.begin < begin
                          ? std::string(secrets::Redactor::mask)
                          : std::string(text_.substr(done, span.begin - done)) + shown;
            done = std::min(span.end, end);
        }
    }
    result += text_.substr(done, end - done);
    secrets_.learn_keys_in(result);  // in the names of members
    return secrets_.show(result);
}

}  // namespace mcpvisor::adopt
