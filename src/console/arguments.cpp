#include "mcpvisor/console/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::console {
namespace {

Error misuse(std::string_view cause, std::string_view fix = {}) {
    return {printable(cause), printable(fix), ExitStatus::usage};
}

bool is_json_word(std::string_view word) {
    return trim(word).starts_with('{') || trim(word).starts_with('[');
}

/// The schema's word for the type of some strict JSON.
std::string_view type_of(std::string_view value) {
    switch (value.front()) {
    case '{': return "object";
    case '[': return "array";
    case '"': return "string";
    case 'n': return "null";
    case 't':
    case 'f': return "boolean";
    default: return value.find_first_of(".eE") == std::string_view::npos ? "integer" : "number";
    }
}

/// +1 and .5 are numbers to a person.
std::string spelt_for_json(std::string_view text) {
    const bool has_plus = text.starts_with('+') && text.find_first_of("0123456789.") == 1;
    std::string number(text.substr(has_plus ? 1 : 0));
    const std::size_t first = number.starts_with('-') ? 1 : 0;
    return number[first] == '.' ? number.insert(first, "0") : number;
}

/// Nothing if the text can be no value of the schema's types.
std::optional<std::string> typed(std::string_view text, const Schema& schema) {
    for (const auto choice : schema.choices()) {
        if (json::text_of(choice) == text) {
            return std::string(choice);
        }
    }
    const bool takes_text = schema.types().empty() || schema.allows("string");
    auto literal = json::strict(takes_text ? text : spelt_for_json(text));
    const auto type = literal ? type_of(*literal) : "string";
    if (type != "string" && (schema.types().empty() || schema.allows(type) ||
                             (type == "integer" && schema.allows("number")))) {
        return literal;
    }
    return takes_text ? std::optional(json::write_bytes(text)) : std::nullopt;
}

std::string with_article(const Strings& types) {
    const auto text = join(types, " or ");
    return (text.starts_with('a') || text.starts_with('i') || text.starts_with('o') ? "an "
                                                                                    : "a ") +
           text;
}

/// One `key=value`.
class Assignment {
public:
    explicit Assignment(std::string_view word)
        : key_(word.substr(0, word.find('='))),
          text_(word.substr(key_.size() + 1)),
          is_raw_(key_.ends_with(':')) {
        key_.remove_suffix(is_raw_ ? 1 : 0);
    }

    std::string apply(std::string_view object, const Schema& schema) const {
        return apply(object, schema, key_, 0);
    }

private:
    static constexpr int deepest = 32;

    std::string apply(std::string_view object, const Schema& schema, std::string_view key,
                      int depth) const {
        const auto head = key.substr(0, key.find('.'));
        const auto inner = schema.property(head);
        const auto all = schema.properties();
        const bool is_named = std::ranges::find(all, key, &Schema::Property::name) != all.end();
        if (!is_named && head != key && inner && inner->allows("object") && depth < deepest) {
            return json::with(
                object, {head},
                apply(json::member(object, head), *inner, key.substr(head.size() + 1), depth + 1));
        }
        const auto property = schema.property(key);
        if (!property) {
            check_unlisted(schema, key);
        }
        return json::with(object, {key},
                          value(json::member(object, key), property.value_or(Schema{})));
    }

    /// Most servers would take a misspelt name in silence.
    void check_unlisted(const Schema& schema, std::string_view key) const {
        Strings names;
        std::ranges::transform(schema.properties(), std::back_inserter(names),
                               &Schema::Property::name);
        const auto others = schema.keyword("additionalProperties");
        if (const auto near = closest(key, names); near && others != "true" && key.size() > 2) {
            throw misuse(fmt::format("there is no argument '{}'", key_),
                         fmt::format("did you mean '{}'?", *near));
        }
        if (others == "false" && schema.keyword("patternProperties").empty()) {
            throw misuse(fmt::format("there is no argument '{}'", key_),
                         "the tool takes " + (names.empty() ? "none" : list_some(names, 12)));
        }
    }

    std::string value(std::string_view earlier, const Schema& schema) const {
        const auto whole = is_raw_ ? json::strict(text_) : typed(text_, schema);
        if (is_raw_ && !whole) {
            throw misuse(fmt::format("{}:= takes JSON, and '{}' isn't", key_, text_),
                         fmt::format("for text, write {}=", key_));
        }
        const bool is_list = !is_raw_ && schema.allows("array");
        const bool is_array = is_list && whole && whole->starts_with('[');
        // In a list of lists, [1,2] is an item and [[1,2]] the whole.
        const bool is_inner = is_array && schema.items().allows("array") &&
                              !whole->starts_with("[[") && whole != "[]";
        if (whole && earlier.empty() && !is_inner) {
            return *whole;
        }
        if (!earlier.empty() && (!is_list || (is_array && !is_inner))) {
            throw misuse(fmt::format("{} is given twice", key_), "give it once");
        }
        const auto before = earlier.empty() || earlier.starts_with('[') ? json::elements(earlier)
                                                                        : std::vector{earlier};
        const Schema wanted = is_list ? schema.items(before.size()) : schema;
        const auto item = is_list ? typed(text_, wanted) : std::nullopt;
        if (!item) {
            throw misuse(fmt::format("{} takes {}{}, and '{}' isn't one", key_,
                                     with_article(wanted.types()),
                                     is_list ? " each time, or a JSON array" : "", text_));
        }
        Strings items(before.begin(), before.end());
        items.push_back(*item);
        return json::array(items);
    }

    std::string_view key_;
    std::string_view text_;
    bool is_raw_;
};

}  // namespace

bool needs_schema(Words words) {
    if (!words.empty() && is_json_word(words.front())) {
        const auto object = json::strict(words.front());
        if (words.size() > 1) {
            throw misuse("the JSON must be one word, and stand alone",
                         "put single quotes around it");
        }
        if (!object || !object->starts_with('{')) {
            throw misuse("the arguments are not a JSON object",
                         R"(write {"key": "value"} or key=value)");
        }
        return false;
    }
    for (const auto& word : words) {
        if (!contains(word, "=") || word.starts_with('=')) {
            throw misuse(fmt::format("'{}' is neither key=value nor a JSON object", word),
                         "quote a value that has spaces");
        }
    }
    return !words.empty();
}

std::string read_arguments(Words words, const Schema& schema) {
    if (!needs_schema(words)) {
        return json::strict(words.empty() ? "{}" : words.front()).value_or("{}");
    }
    std::string object = "{}";
    for (const auto& word : words) {
        object = Assignment(word).apply(object, schema);
    }
    return object;
}

std::string with_arguments(std::string_view name, std::string_view arguments) {
    return json::with(json::write_bytes({{"name", name}, {"arguments", nullptr}}), {"arguments"},
                      arguments);
}

std::string explain_failure(const Tools& tools, std::string_view name, std::string_view arguments) {
    const Tool* const tool = find_tool(tools, name);
    if (tool == nullptr) {
        return explain_unknown(tools, name).text();
    }
    Strings missing;
    for (const auto& property : tool->input().properties()) {
        if (property.is_required && json::member(arguments, property.name).empty()) {
            missing.push_back(property.name + "=");
        }
    }
    return missing.empty() ? ""
                           : printable(fmt::format("{} needs {}", name, join(missing, " and ")));
}

}  // namespace mcpvisor::console
