#include "masking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "editor.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::config {
namespace {

bool is_scalar(const Field& field) {
    return field.is(Node::Kind::string) || field.is(Node::Kind::number);
}

std::vector<Field> children_of(const Field& field) {
    if (field.is(Node::Kind::list)) {
        return field.items();
    }
    return field.is(Node::Kind::table) ? field.members() : std::vector<Field>{};
}

void learn_beneath(const Field& parent, Redactor& secrets) {
    const auto name = lowercase(parent.name());
    const bool holds_variables =
        name == "env" || name == "environment" || name.ends_with("headers");
    Strings words;
    for (const auto& child : children_of(parent)) {
        if (!is_scalar(child)) {
            learn_beneath(child, secrets);
            continue;
        }
        secrets.learn_keys_in(child.raw_text());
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

void collect_scalars(const Field& field, std::vector<Field>& scalars) {
    if (is_scalar(field)) {
        scalars.push_back(field);
    }
    for (const auto& child : children_of(field)) {
        collect_scalars(child, scalars);
    }
}

/// An entry that is commented out still has its secrets, with nothing to tell which they are.
std::string with_quotes_masked(std::string_view comment) {
    std::string result;
    while (!comment.empty()) {
        const auto line = comment.substr(0, std::min(comment.find('\n'), comment.size() - 1) + 1);
        const auto first = line.find_first_of("\"'");
        const auto last = line.find_last_of("\"'");
        result += first == last ? std::string(line)
                                : fmt::format("{}{}{}", line.substr(0, first + 1), Redactor::mask,
                                              line.substr(last));
        comment.remove_prefix(line.size());
    }
    return result;
}

/// `gap` lies between two values, so it has only keys, punctuation and comments.
std::string with_comments_masked(std::string_view gap) {
    std::string result;
    while (!gap.empty()) {
        auto length = gap.starts_with('#') ? gap.find('\n') : filler_length(gap);
        if (length > 0) {
            result += with_quotes_masked(gap.substr(0, length));
        } else {
            length = gap.starts_with('"') || gap.starts_with('\'') ? closing_quote(gap, 0) + 1 : 1;
            result += gap.substr(0, length);
        }
        gap.remove_prefix(std::min(length, gap.size()));
    }
    return result;
}

}  // namespace

Redactor secrets_in(const Field& root) {
    Redactor secrets;
    learn_beneath(root, secrets);
    return secrets;
}

std::string masked_text(std::string_view text, const Field& root, const Redactor& secrets) {
    std::vector<Field> scalars;
    collect_scalars(root, scalars);
    std::ranges::sort(scalars, {}, [](const Field& field) { return field.span().begin; });
    std::string result;
    std::size_t done = 0;
    for (const auto& field : scalars) {
        result += with_comments_masked(text.substr(done, field.span().begin - done));
        const auto spelling = spelling_of(field, text);
        if (const auto masked = secrets.redact(field.raw_text()); masked == field.raw_text()) {
            result += spelling;
        } else {
            result.append(json::quote(masked)).append(std::ranges::count(spelling, '\n'), '\n');
        }
        done = field.span().end;
    }
    return result + with_comments_masked(text.substr(done));
}

}  // namespace mcpvisor::config
