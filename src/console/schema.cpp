#include "mcpvisor/console/schema.hpp"

#include <algorithm>
#include <array>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::console {
namespace {

/// References may go in circles.
constexpr std::size_t most_parts = 64;

bool says_nothing(std::string_view schema) {
    return std::ranges::all_of(
        std::array{"type", "$ref", "allOf", "anyOf", "oneOf", "enum", "const", "properties"},
        [&](std::string_view keyword) { return json::member(schema, keyword).empty(); });
}

}  // namespace

Schema::Schema(std::string_view root, std::string_view text) : root_(root) {
    add(text);
}

void Schema::add(std::string_view text) {
    if (!text.starts_with('{') || parts_.size() == most_parts) {
        return;
    }
    parts_.push_back(text);
    const bool has_type =
        !json::member(text, "type").empty() || !json::member(text, "properties").empty();
    add(json::follow(root_, json::unquote(json::member(text, "$ref"))));
    for (const std::string_view keyword : {"allOf", "anyOf", "oneOf"}) {
        for (const auto part : json::elements(json::member(text, keyword))) {
            takes_anything_ |= keyword != "allOf" && !has_type && says_nothing(part);
            add(part);
        }
    }
}

Strings Schema::types() const {
    Strings types;
    for (const auto part : parts_) {
        auto type = json::member(part, "type");
        type = type.empty() && !json::member(part, "properties").empty() ? R"("object")" : type;
        for (const auto one : type.starts_with('"') ? std::vector{type} : json::elements(type)) {
            if (auto name = json::unquote(one); !includes(types, name)) {
                types.push_back(std::move(name));
            }
        }
    }
    return takes_anything_ ? Strings{} : types;
}

bool Schema::allows(std::string_view type) const {
    return includes(types(), type);
}

std::vector<std::string_view> Schema::choices() const {
    std::vector<std::string_view> choices;
    for (const auto part : parts_) {
        std::ranges::copy(json::elements(json::member(part, "enum")), std::back_inserter(choices));
        if (const auto only = json::member(part, "const"); !only.empty()) {
            choices.push_back(only);
        }
    }
    return choices;
}

std::vector<Schema::Property> Schema::properties() const {
    Strings required;
    std::ranges::transform(json::elements(keyword("required")), std::back_inserter(required),
                           json::unquote);
    std::vector<Property> properties;
    for (const auto part : parts_) {
        json::Cursor cursor(json::member(part, "properties"));
        cursor.object([&](std::string_view name) {
            const auto text = cursor.value();
            const auto known = std::ranges::find(properties, name, &Property::name);
            if (known != properties.end()) {
                known->schema.add(text);
            } else {
                properties.push_back(
                    {std::string(name), Schema(root_, text), includes(required, name)});
            }
        });
    }
    return properties;
}

std::optional<Schema> Schema::property(std::string_view name) const {
    const auto all = properties();
    if (const auto found = std::ranges::find(all, name, &Property::name); found != all.end()) {
        return found->schema;
    }
    auto others = keyword("additionalProperties");
    json::Cursor patterns(keyword("patternProperties"));
    int count = 0;
    patterns.object([&](std::string_view /*pattern*/) {
        const auto schema = patterns.value();
        others = ++count == 1 && !others.starts_with('{') ? schema : "{}";  // we don't match them
    });
    return others.starts_with('{') ? std::optional(Schema(root_, others)) : std::nullopt;
}

Schema Schema::items(std::size_t index) const {
    const auto tuple =
        json::elements(keyword("prefixItems").empty() ? keyword("items") : keyword("prefixItems"));
    return {root_, index < tuple.size() ? tuple[index] : keyword("items")};
}

std::string_view Schema::keyword(std::string_view name) const {
    for (const auto part : parts_) {
        if (const auto value = json::member(part, name); !value.empty()) {
            return value;
        }
    }
    return {};
}

}  // namespace mcpvisor::console
