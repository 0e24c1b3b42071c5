#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "mcpvisor/command/options.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "probe.hpp"

namespace mcpvisor::doctor {
namespace {

struct ToolRule {
    Weight weight;
    std::string_view consequence;
    std::string_view fix;
};

// mcpvisor-doctor(1) lists these. What every client takes has no place among them.
constexpr ToolRule bad_name{Weight::problem, "clients refuse or rewrite it",
                            "use 1 to 64 letters, digits, underscores and hyphens"};
constexpr ToolRule risky_name{Weight::warning, "MCP allows that, but some clients refuse it",
                              bad_name.fix};
constexpr ToolRule repeated_name{Weight::problem, "a client can call only one of them",
                                 "give each tool a name of its own"};
constexpr ToolRule wrong_shape{
    Weight::problem, "the TypeScript SDK refuses the whole list for that",
    "give it the type that MCP's schema asks for, or leave it out if it is optional"};
constexpr ToolRule foreign_reference{Weight::problem, wrong_shape.consequence,
                                     "put that schema in $defs, and refer to it as #/$defs/NAME"};
constexpr ToolRule foreign_pattern{Weight::problem, wrong_shape.consequence,
                                   "write it as JavaScript takes it with the u flag"};
constexpr ToolRule invalid_schema{Weight::problem, "that is not valid JSON Schema",
                                  "correct it, as clients that check schemas refuse the tool"};
constexpr ToolRule bare_array{Weight::problem, "VS Code refuses such a tool",
                              R"(add items; "items": {} allows any)"};
constexpr ToolRule bare_tuple{
    Weight::problem, bare_array.consequence,
    R"(use a list in place of a tuple, or add "items": {} beside prefixItems)"};
constexpr ToolRule top_level_choice{
    Weight::problem, "Claude's API refuses that",
    "list every argument in properties, and explain the choice in the description"};
constexpr ToolRule bad_argument{Weight::problem, "Claude's API refuses such a name",
                                "use 1 to 64 letters, digits, underscores, hyphens and dots"};

constexpr std::size_t longest_name = 128;
constexpr std::size_t longest_safe_name = 64;
constexpr int deepest_schema = 32;

bool is_plain_name(std::string_view name, std::size_t longest) {
    constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !name.empty() && name.size() <= longest &&
           name.find_first_not_of(allowed) == std::string_view::npos;
}

/// Of a JSON value, in JSON Schema's words.
std::string_view type_of(std::string_view value) {
    switch (value.empty() ? 'n' : value.front()) {
    case '{': return "object";
    case '[': return "array";
    case '"': return "string";
    case 't':
    case 'f': return "boolean";
    case 'n': return "null";
    default: return "number";
    }
}

/// Keys, and the types that their values may have.
using Shapes = std::initializer_list<std::pair<command::WordList, command::WordList>>;

bool is_misshapen(Shapes shapes, std::string_view key, std::string_view value) {
    return std::ranges::any_of(shapes, [&](const auto& shape) {
        return shape.first.has(key) && !shape.second.has(type_of(value));
    });
}

/// A member of one of MCP's objects, as the TypeScript SDK checks it.
struct Member {
    command::WordList owners;   ///< the key that holds the object, with [] for an array's element
    command::WordList keys;     ///< * is any, and [] an element
    command::WordList allowed;  ///< types, or values
};

constexpr auto members = std::to_array<Member>({
    {{"greeting page tool"}, {"_meta"}, {"object"}},
    {{"greeting"}, {"instructions"}, {"string"}},
    {{"greeting"}, {"capabilities serverInfo"}, {"object"}},
    {{"capabilities"},
     {"tools prompts resources logging completions tasks experimental extensions"},
     {"object"}},
    {{"tools prompts resources"}, {"listChanged"}, {"boolean"}},
    {{"resources"}, {"subscribe"}, {"boolean"}},
    {{"tasks"}, {"list cancel requests"}, {"object"}},
    {{"experimental extensions"}, {"*"}, {"object array"}},
    {{"page"}, {"nextCursor"}, {"string"}},
    {{"serverInfo"}, {"websiteUrl"}, {"string"}},
    {{"serverInfo tool"}, {"title description"}, {"string"}},
    {{"serverInfo tool"}, {"icons"}, {"array"}},
    {{"icons"}, {"[]"}, {"object"}},
    {{"icons[]"}, {"src mimeType"}, {"string"}},
    {{"icons[]"}, {"sizes"}, {"array"}},
    {{"icons[]"}, {"theme"}, {R"("light" "dark")"}},
    {{"sizes"}, {"[]"}, {"string"}},
    {{"tool"}, {"outputSchema annotations execution"}, {"object"}},
    {{"annotations"}, {"title"}, {"string"}},
    {{"annotations"}, {"readOnlyHint destructiveHint idempotentHint openWorldHint"}, {"boolean"}},
    {{"execution"}, {"taskSupport"}, {R"("required" "optional" "forbidden")"}},
});

std::string has_as(std::string_view path, std::string_view value) {
    // A long value is left out whole, since half a secret can't be masked.
    return fmt::format(
        "has {} as its {}",
        value.size() > 60 ? fmt::format("a long {}", type_of(value)) : std::string(value), path);
}

void find_misfits(const std::string& owner, const std::string& path, std::string_view whole,
                  Strings& found) {
    const auto check = [&](std::string_view key, const std::string& place, std::string_view value) {
        const auto* member = std::ranges::find_if(members, [&](const Member& one) {
            return one.owners.has(owner) && (one.keys.has(key) || one.keys.has("*"));
        });
        if (member == members.end()) {
            return;
        }
        if (!member->allowed.has(type_of(value)) && !member->allowed.has(value)) {
            found.push_back(has_as(place, value));
        } else if (!member->keys.has("*")) {
            find_misfits(key == "[]" ? owner + "[]" : std::string(key), place, value, found);
        }
    };
    std::size_t index = 0;
    for (const auto element : json::elements(whole)) {
        check("[]", fmt::format("{}[{}]", path, index++), element);
    }
    json::each_member(whole, [&](auto key, auto value) {
        check(key, (path.empty() ? "" : path + ".") + shorten(key, longest_name), value);
    });
    if (owner == "icons[]" && json::member(whole, "src").empty()) {
        found.push_back(fmt::format("lacks src in its {}", path));
    }
}

/// Whether it has an escape or a group that other dialects have, but JavaScript refuses.
bool is_foreign_pattern(std::string_view pattern) {
    bool is_in_class = false;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '\\') {
            const auto next = pattern.substr(++at, 1);
            if (!contains(R"(^$\.*+?()[]{}|/bBdDsSwWfnrtvcxupPk0123456789)", next) &&
                (next != "-" || !is_in_class)) {
                return true;
            }
        } else if (pattern[at] == '[' || pattern[at] == ']') {
            is_in_class = pattern[at] == '[';
        } else if (!is_in_class && pattern.substr(at, 2) == "(?") {
            const auto kind = std::min(pattern.find_first_not_of("ims-", at + 2), pattern.size());
            if (!contains(":=!<", pattern.substr(kind, 1))) {
                return true;
            }
        }
    }
    return false;
}

/// The SDK fetches no schema. What an $id or an $anchor may name isn't followed here.
bool is_foreign_reference(std::string_view reference, std::string_view root) {
    return !reference.empty() && reference != "#" && !reference.starts_with("#/") &&
           !contains(reference, "json-schema.org") && !contains(root, R"("$id")") &&
           !contains(root, R"("$anchor")");
}

bool is_bad_keyword(std::string_view key, std::string_view value, std::string_view root) {
    const auto items = json::elements(value);
    if (key == "type") {
        return !std::ranges::all_of(items.empty() ? std::vector{value} : items, [](auto name) {
            return command::WordList{"object array string number integer boolean null"}.has(
                json::unquote(name));
        });
    }
    if (key == "required" &&
        !std::ranges::all_of(items, [](auto name) { return name.starts_with('"'); })) {
        return true;
    }
    if (key == "$ref" && value.starts_with("\"#/")) {
        return json::follow(root, json::unquote(value)).empty();
    }
    return is_misshapen({{{"properties patternProperties $defs definitions"}, {"object"}},
                         {{"required enum allOf anyOf oneOf prefixItems"}, {"array"}},
                         {{"title description pattern format $ref"}, {"string"}},
                         {{"minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength "
                           "maxLength minItems maxItems"},
                          {"number"}}},
                        key, value);
}

/// Each rule makes one finding, however many tools break it.
class ToolJudge {
public:
    explicit ToolJudge(mcp::Era era) : is_legacy_(era != mcp::Era::modern) {}

    void judge(std::string_view tool) {
        name_ = json::unquote(json::member(tool, "name"));
        judge_name();
        Strings misfits;
        find_misfits("tool", "", tool, misfits);
        if (!misfits.empty()) {
            note(wrong_shape, misfits.front());
        }
        judge_input(json::member(tool, "inputSchema"));
        if (const auto output = json::member(tool, "outputSchema"); output.starts_with('{')) {
            judge_root("outputSchema", output, is_legacy_);
            walk("outputSchema", output, {.root = output, .is_compiled = true});
        }
    }

    Findings findings() const {
        Findings found;
        for (const auto& [rule, first, tools] : breaches_) {
            const Strings others(tools.begin() + 1, tools.end());
            found.push_back(
                {Kind::tool, rule->weight,
                 fmt::format("its tool '{}' {}; {}{}", tools.front(), first, rule->consequence,
                             others.empty() ? "" : fmt::format(" (also {})", list_some(others, 5))),
                 std::string(rule->fix)});
        }
        return found;
    }

private:
    struct Breach {
        const ToolRule* rule;
        std::string first;
        Strings tools{};
    };
    struct Place {
        std::string_view root;
        bool needs_items = false;
        bool is_compiled = false;  ///< by the SDK, as it takes in the list
        int depth = 0;
    };

    void note(const ToolRule& rule, std::string_view what) {
        auto breach = std::ranges::find(breaches_, &rule, &Breach::rule);
        if (breach == breaches_.end()) {
            breach = breaches_.insert(breach, {&rule, std::string(what)});
        }
        if (auto name = shorten(name_, 2 * longest_name);
            breach->tools.empty() || breach->tools.back() != name) {
            breach->tools.push_back(std::move(name));
        }
    }

    void judge_name() {
        if (!is_plain_name(name_, longest_name)) {
            note(bad_name, "has a name that MCP rules out");
        } else if (contains(name_, ".") || name_.size() > longest_safe_name) {
            note(risky_name, contains(name_, ".") ? "has a dot in its name"
                                                  : "has a name of over 64 characters");
        }
        if (!names_.insert(name_).second) {
            note(repeated_name, "is listed more than once");
        }
    }

    void judge_root(std::string_view path, std::string_view schema, bool must_be_object) {
        if (must_be_object && json::unquote(json::member(schema, "type")) != "object") {
            note(wrong_shape, fmt::format(R"(lacks "type": "object" in its {})", path));
        }
        json::each_member(json::member(schema, "properties"), [&](auto key, auto value) {
            if (is_legacy_ && type_of(value) == "boolean") {
                note(wrong_shape, has_as(fmt::format("{}.properties.{}", path, key), value));
            }
        });
    }

    void judge_input(std::string_view schema) {
        judge_root("inputSchema", schema, true);
        for (const std::string_view key : {"allOf", "anyOf", "oneOf"}) {
            if (!json::member(schema, key).empty()) {
                note(top_level_choice, fmt::format("has {} at the top of its inputSchema", key));
            }
        }
        json::each_member(json::member(schema, "properties"), [&](auto key, auto /*value*/) {
            if (!is_plain_name(key, longest_safe_name)) {
                note(bad_argument,
                     fmt::format("has the argument '{}'", shorten(key, longest_name)));
            }
        });
        walk("inputSchema", schema, {.root = schema, .needs_items = true});
    }

    void walk(const std::string& path, std::string_view schema, Place place) {
        if (!schema.starts_with('{') && type_of(schema) != "boolean") {
            note(invalid_schema, has_as(path, schema));
        }
        if (++place.depth > deepest_schema) {
            return;
        }
        if (place.needs_items && json::member(schema, "type") == R"("array")" &&
            json::member(schema, "items").empty()) {
            note(json::member(schema, "prefixItems").empty() ? bare_array : bare_tuple,
                 fmt::format("has an array without items at {}", path));
        }
        json::each_member(schema, [&](auto key, auto value) {
            walk_keyword(fmt::format("{}.{}", path, shorten(key, longest_name)), key, value, place);
        });
    }

    void walk_keyword(const std::string& path, std::string_view key, std::string_view value,
                      Place place) {
        using command::WordList;
        // VS Code doesn't look there.
        place.needs_items &= !WordList{"$defs definitions prefixItems"}.has(key);
        if (is_bad_keyword(key, value, place.root)) {
            note(invalid_schema, has_as(path, value));
        } else if (place.is_compiled && key == "$ref" &&
                   is_foreign_reference(json::unquote(value), place.root)) {
            note(foreign_reference, has_as(path, value));
        } else if (place.is_compiled && key == "pattern" &&
                   is_foreign_pattern(json::unquote(value))) {
            note(foreign_pattern, has_as(path, value));
        } else if (WordList{"properties patternProperties $defs definitions"}.has(key)) {
            json::each_member(value, [&](auto name, auto schema) {
                walk(fmt::format("{}.{}", path, shorten(name, longest_name)), schema, place);
            });
        } else if (WordList{"allOf anyOf oneOf prefixItems items"}.has(key) &&
                   value.starts_with('[')) {
            std::size_t index = 0;
            for (const auto schema : json::elements(value)) {
                walk(fmt::format("{}[{}]", path, index++), schema, place);
            }
        } else if (WordList{"items additionalProperties contains not if then else"}.has(key)) {
            walk(path, value, place);
        }
    }

    bool is_legacy_;
    std::string name_;  ///< of the tool at hand
    std::set<std::string> names_;
    std::vector<Breach> breaches_;
};

}  // namespace

Findings judge_answer(std::string_view answer, mcp::Method method) {
    Findings findings;
    const auto report = [&](const Strings& faults, std::string_view fix) {
        if (!faults.empty()) {
            findings.push_back({Kind::handshake, Weight::problem,
                                fmt::format("its answer to {} {}; the TypeScript SDK refuses that",
                                            mcp::name_of(method), list_some(faults, 5)),
                                std::string(fix)});
        }
    };
    Strings strangers;
    json::each_member(answer, [&](auto key, auto /*value*/) {
        if (!command::WordList{"jsonrpc id result"}.has(key)) {
            strangers.push_back(fmt::format("has '{}' beside result", shorten(key, longest_name)));
        }
    });
    report(strangers, "send only jsonrpc, id and result, and no other member even as null");
    Strings misfits;
    find_misfits(method == mcp::Method::list_tools ? "page" : "greeting", "",
                 json::member(answer, "result"), misfits);
    report(misfits, wrong_shape.fix);
    if (const auto version = json::find(answer, {"result", "protocolVersion"});
        method == mcp::Method::initialize && !mcp::is_legacy_version(json::unquote(version))) {
        report({has_as("protocolVersion", version)},
               "answer with the client's version, or another that MCP has for initialize");
    }
    return findings;
}

Findings judge_tools(const Strings& tools, mcp::Era era) {
    ToolJudge judge(era);
    for (const auto& tool : tools) {
        judge.judge(tool);
    }
    return judge.findings();
}

}  // namespace mcpvisor::doctor
