#include "mcpvisor/console/tool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::console {
namespace {

constexpr std::size_t longest_summary = 94;
constexpr std::size_t most_choices_shown = 6;
constexpr std::size_t deepest_part = 16;

/// "red|green", "<integer>" or "<string>...".
std::string placeholder(const Schema& schema, bool is_item = false) {
    Strings choices;
    for (const auto choice : schema.choices()) {
        choices.push_back(json::text_of(choice));
    }
    if (!choices.empty() && (choices.size() <= most_choices_shown)) {
        return join(choices, "|");
    }
    Strings types = schema.types();
    std::erase(types, "null");
    if (types == Strings{"array"} && !is_item) {
        return placeholder(schema.items(), true) + "...";
    }
    return fmt::format("<{}>", types.empty() ? "any" : join(types, "|"));
}

std::string signature(const Tool& tool) {
    std::string text = tool.name;
    for (const auto& [name, schema, is_required] : tool.input().properties()) {
        const auto word = fmt::format("{}={}", name, placeholder(schema));
        text += is_required ? " " + word : " [" + word + "]";
    }
    return printable(text);
}

std::string description_of(const Tool& tool) {
    return std::string(trim(json::unquote(json::member(tool.json, "description"))));
}

/// All but its signature.
std::string details_of(const Tool& tool) {
    std::string text = render_text(description_of(tool), "    ");
    for (const auto& argument : tool.input().properties()) {
        text += describe(argument);
    }
    const auto output = json::member(tool.json, "outputSchema");
    text += output.empty() ? "" : "It returns:\n";
    for (const auto& field : Schema(output).properties()) {
        text += describe(field);
    }
    for (const std::string_view key : {"annotations", "execution"}) {
        text += render_pairs(key, json::member(tool.json, key));
    }
    return text;
}

/// Whether `details_of` shows that part of a tool.
bool is_in_details(const Strings& path) {
    using command::WordList;
    return (path.size() == 1 && WordList{"description annotations execution"}.has(path[0])) ||
           (path.size() == 2 && path[1] == "required") ||
           (path.size() == 4 && path[1] == "properties" &&
            WordList{"type default description"}.has(path[3]));
}

/// A line of "PATH: VALUE" for each part.
std::string parts_of(std::string_view value, bool with_details, const Strings& path = {}) {
    if (!with_details && is_in_details(path)) {
        return {};
    }
    if (!value.starts_with('{') || path.size() == deepest_part ||
        json::canonical(value, 1) == "{}") {
        return render_text(fmt::format("{}: {}", join(path, "."), json::canonical(value)));
    }
    std::string text;
    json::each_member(value, [&](auto key, auto member) {
        auto inner = path;
        inner.emplace_back(key);
        text += parts_of(member, with_details, inner);
    });
    return text;
}

std::string changes_of(const Tool& before, const Tool& after) {
    const auto in_parts = [&](bool with_details) {
        return compare_lines({}, parts_of(before.json, with_details),
                             parts_of(after.json, with_details));
    };
    const auto text = compare_lines({}, details_of(before), details_of(after)) + in_parts(false);
    return text.empty() ? in_parts(true) : text;
}

std::map<std::string_view, const Tool*> by_name(const Tools& tools) {
    std::map<std::string_view, const Tool*> index;
    for (const Tool& tool : tools) {
        index.emplace(tool.name, &tool);
    }
    return index;
}

}  // namespace

Schema Tool::input() const {
    return Schema(json::member(json, "inputSchema"));
}

bool Tool::needs_task() const {
    return json::find(json, {"execution", "taskSupport"}) == R"("required")";
}

Tools tools_of(const Strings& entries) {
    Tools tools;
    for (const auto& entry : entries) {
        tools.push_back({json::unquote(json::member(entry, "name")), entry});
    }
    return tools;
}

const Tool* find_tool(const Tools& tools, std::string_view name) {
    const auto found = std::ranges::find(tools, name, &Tool::name);
    return found == tools.end() ? nullptr : &*found;
}

const Tool& tool_named(const Tools& tools, std::string_view name, std::string_view noun) {
    const Tool* const tool = find_tool(tools, name);
    if (tool == nullptr) {
        throw Error(explain_unknown(tools, name, noun), ExitStatus::usage);
    }
    return *tool;
}

Failure explain_unknown(const Tools& tools, std::string_view name, std::string_view noun) {
    Strings names;
    std::ranges::transform(tools, std::back_inserter(names), &Tool::name);
    std::string fix = names.empty() ? "the server has none" : "it has " + list_some(names, 8);
    if (const auto near = closest(name, names)) {
        fix = fmt::format("did you mean '{}'?", *near);
    }
    return {printable(fmt::format("there is no {} '{}'", noun, name)), printable(fix)};
}

std::string summarise(const Tools& tools) {
    std::string text;
    for (const Tool& tool : tools) {
        const auto description = description_of(tool);
        text += signature(tool) + "\n";
        text += render_text(shorten(description.substr(0, description.find('\n')), longest_summary),
                            "    ");
    }
    return text;
}

std::string describe(const Schema::Property& argument) {
    const auto& [name, schema, is_required] = argument;
    const auto usual = schema.keyword("default");
    return render_text(fmt::format("{}={}{}{}{}", name, placeholder(schema),
                                   is_required ? ", required" : "",
                                   usual.empty() ? "" : ", by default ", usual),
                       "  ") +
           render_text(trim(json::unquote(schema.keyword("description"))), "      ");
}

std::string describe(const Tool& tool) {
    return signature(tool) + "\n" + details_of(tool);
}

std::string compare(const Tools& before, const Tools& after) {
    const auto old = by_name(before);
    const auto now = by_name(after);
    std::string text;
    for (const Tool& tool : after) {
        const auto found = old.find(tool.name);
        if (found == old.end()) {
            text += fmt::format("added   {}\n", signature(tool));
        } else if (found->second->json != tool.json) {
            text += fmt::format("changed {}\n", signature(tool)) + changes_of(*found->second, tool);
        }
    }
    for (const Tool& tool : before) {
        text += now.contains(tool.name) ? "" : fmt::format("removed {}\n", printable(tool.name));
    }
    return text;
}

}  // namespace mcpvisor::console
