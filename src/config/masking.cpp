#include "masking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/json.hpp"
#include "reader.hpp"

namespace mcpvisor::config {
namespace {

/// Anything longer is left out unexamined.
constexpr std::size_t longest_shown_piece = 4000;

bool is_scalar(const Field& field) {
    return field.is(Node::Kind::string) || field.is(Node::Kind::number);
}

std::vector<Field> children_of(const Field& field) {
    if (field.is(Node::Kind::list)) {
        return field.items();
    }
    return field.is(Node::Kind::table) ? field.members() : std::vector<Field>{};
}

/// An entry that is commented out still has its secrets, with nothing to tell which they are.
std::string with_quotes_masked(std::string_view line) {
    const auto first = line.find_first_of("\"'");
    const auto last = line.find_last_of("\"'");
    return first == last ? std::string(line)
                         : fmt::format("{}{}{}", line.substr(0, first + 1), Redactor::mask,
                                       line.substr(last));
}

/// As in `password: X` or `TOKEN = X`, where nothing tells the value's end but the line's.
void learn_from_comment(std::string_view line, Redactor& secrets) {
    secrets.learn_arguments({std::string(line)});
    for (auto sign = line.find_first_of(":="); sign != std::string::npos;
         sign = line.find_first_of(":=", sign + 1)) {
        if (const auto words = split(line.substr(0, sign), " \t/#*\"'"); !words.empty()) {
            secrets.learn_inherited(
                {{std::string(words.back()), std::string(trim(line.substr(sign + 1)))}});
        }
    }
}

}  // namespace

void learn_secrets_in(const Field& parent, Redactor& secrets) {
    const auto name = lowercase(parent.name());
    const bool holds_variables =
        name == "env" || name == "environment" || name.ends_with("headers");
    Strings words;
    for (const auto& child : children_of(parent)) {
        if (!is_scalar(child)) {
            learn_secrets_in(child, secrets);
            continue;
        }
        if (holds_variables) {
            secrets.learn_configured(child.name(), child.raw_text());
        } else if (name == "args" || name == "command" || child.name() == "command") {
            words.push_back(child.raw_text());
        } else {
            const auto& key = parent.is(Node::Kind::list) ? parent.name() : child.name();
            secrets.learn_inherited({{key, child.raw_text()}});
        }
    }
    secrets.learn_arguments(words);
}

Masker::Masker(std::string_view text, const Field& root, Redactor& secrets)
    : text_(text), secrets_(secrets) {
    add_values(root);
    auto values = std::exchange(pieces_, {});
    std::ranges::sort(values, {}, [](const Piece& piece) { return piece.span.begin; });
    const bool is_json = !is_toml(root.file());
    std::size_t done = 0;
    for (const Piece& value : values) {
        add_gap({done, value.span.begin}, is_json);
        pieces_.push_back(value);
        done = value.span.end;
    }
    add_gap({done, text.size()}, is_json);
}

void Masker::add_values(const Field& field) {
    if (is_scalar(field)) {
        pieces_.push_back({Piece::Kind::value, field.span(), field.raw_text()});
    }
    for (const auto& child : children_of(field)) {
        add_values(child);
    }
}

void Masker::add_gap(Span gap, bool is_json) {
    const auto add = [&](Piece::Kind kind, std::string_view part) {
        const std::size_t begin = part.data() - text_.data();
        pieces_.push_back({kind, {begin, begin + part.size()}, part});
    };
    for (auto rest = text_.substr(gap.begin, gap.size()); !rest.empty();) {
        auto length = rest.starts_with('#') ? rest.find('\n') : filler_length(rest);
        if (length > 0) {
            auto comment = rest.substr(0, length);
            comment.remove_suffix(comment.starts_with("/*") ? 2 : 0);
            for (const auto line : split(comment, "\n")) {
                add(Piece::Kind::comment_line, line);
            }
        } else {
            const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
            length = is_quoted ? closing_quote(rest, 0) + 1 : rest.find_first_not_of("0123456789");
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
        return json::quote(Redactor::mask);
    }
    if (piece.content.size() > longest_shown_piece) {
        return "…";
    }
    secrets_.learn_keys_in(piece.content);
    if (piece.kind == Piece::Kind::value) {
        const auto value = secrets_.redact(piece.content);
        return value == piece.content
                   ? std::string(text_.substr(piece.span.begin, piece.span.size()))
                   : json::quote(value);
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
                          ? std::string(Redactor::mask)
                          : std::string(text_.substr(done, span.begin - done)) + shown;
            done = std::min(span.end, end);
        }
    }
    result += text_.substr(done, end - done);
    secrets_.learn_keys_in(result);  // in the names of members
    return secrets_.show(result);
}

}  // namespace mcpvisor::config
