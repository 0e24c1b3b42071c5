#include "mcpvisor/console/library.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::console {
namespace {

using mcp::Method;

/// One `{…}` of a template.
struct Expression {
    std::string_view text;
    std::string_view mark;  ///< its operator, if any
    std::vector<std::string_view> names;
};

std::vector<Expression> expressions_in(std::string_view uri) {
    std::vector<Expression> found;
    for (auto open = uri.find('{');
         open != std::string_view::npos && contains(uri.substr(open), "}");
         open = uri.find('{', uri.find('}', open))) {
        const auto text = uri.substr(open, uri.find('}', open) - open + 1);
        const auto mark = text.substr(1, contains("+#./;?&", text.substr(1, 1)) ? 1 : 0);
        found.push_back({text, mark, split(text.substr(1 + mark.size()), ",*}")});
    }
    return found;
}

std::string expand(const Expression& expression, std::string_view values) {
    const auto mark = expression.mark;
    const bool is_named = !mark.empty() && contains(";?&", mark);
    const bool is_raw = mark == "+" || mark == "#";
    Strings parts;
    for (const auto name : expression.names) {
        if (const auto value = json::member(values, name); !value.empty()) {
            const auto text = is_raw ? json::text_of(value) : percent_encode(json::text_of(value));
            parts.push_back(is_named ? fmt::format("{}={}", name, text) : text);
        } else if (mark.empty() || mark == "+") {
            throw Error(printable(fmt::format("the template needs {}=", name)), ExitStatus::usage);
        }
    }
    const std::string_view repeated = mark == "?" ? "&" : mark;
    const std::string_view between = mark.empty() || is_raw ? "," : repeated;
    return parts.empty() ? "" : std::string(mark == "+" ? "" : mark) + join(parts, between);
}

/// `arguments` are as a prompt has them.
Tool as_tool(std::string name, std::string_view entry, const Strings& arguments) {
    std::vector<std::pair<std::string, std::string>> properties;
    Strings required;
    for (const auto& argument : arguments) {
        const auto key = json::member(argument, "name");
        properties.emplace_back(json::unquote(key), json::with(argument, {"type"}, R"("string")"));
        if (json::member(argument, "required") == "true") {
            required.emplace_back(key);
        }
    }
    const auto schema = json::object(
        {{"properties", json::object_of(properties)}, {"required", json::array(required)}});
    return {std::move(name), json::with(entry, {"inputSchema"}, schema)};
}

Tool prompt_as_tool(std::string_view entry) {
    const auto arguments = json::elements(json::member(entry, "arguments"));
    return as_tool(json::unquote(json::member(entry, "name")), entry,
                   {arguments.begin(), arguments.end()});
}

Tool resource_as_tool(std::string_view entry) {
    const auto pattern = json::unquote(json::member(entry, "uriTemplate"));
    Strings arguments;
    for (const auto& [text, mark, names] : expressions_in(pattern)) {
        for (const auto name : names) {
            arguments.push_back(
                json::write_bytes({{"name", name}, {"required", mark.empty() || mark == "+"}}));
        }
    }
    const auto description = json::member(entry, "description");
    const auto label = description.empty() ? json::member(entry, "name") : description;
    return as_tool(pattern.empty() ? json::unquote(json::member(entry, "uri")) : pattern,
                   label.empty() ? "{}" : json::with({}, {"description"}, label), arguments);
}

Tools tools_in(std::string_view listing) {
    Tools tools;
    for (const std::string_view key : {"prompts", "resources", "resourceTemplates"}) {
        std::ranges::transform(json::elements(json::member(listing, key)),
                               std::back_inserter(tools),
                               key == "prompts" ? prompt_as_tool : resource_as_tool);
    }
    return tools;
}

}  // namespace

std::string expand_template(std::string_view uri, std::string_view values) {
    std::string whole;
    const auto* rest = uri.begin();
    for (const auto& expression : expressions_in(uri)) {
        whole.append(rest, expression.text.begin()).append(expand(expression, values));
        rest = expression.text.end();
    }
    return whole.append(rest, uri.end());
}

Library::Listing Library::list() {
    const auto all = [&](Method list) { return json::array(client_.entries(list)); };
    auto listing = shelf_ == Shelf::prompts
                       ? json::object({{"prompts", all(Method::list_prompts)}})
                       : json::object({{"resources", all(Method::list_resources)},
                                       {"resourceTemplates", all(Method::list_templates)}});
    auto text = summarise(tools_in(listing));
    return {std::move(listing), std::move(text)};
}

Tools Library::entries() {
    return tools_in(list().json);
}

std::string Library::fetch(const std::string& name, Words words) {
    if (shelf_ == Shelf::resources) {
        if (expressions_in(name).empty() && !words.empty()) {
            throw Error("only a URI with {variables} takes values", ExitStatus::usage);
        }
        const Tool tool = resource_as_tool(json::write_bytes({{"uriTemplate", name}}));
        const auto uri = expand_template(name, read_arguments(words, tool.input()));
        return client_.request(mcp::name_of(Method::read_resource),
                               json::write_bytes({{"uri", uri}}));
    }
    const auto prompts = entries();
    const auto arguments = read_arguments(words, tool_named(prompts, name, "prompt").input());
    if (const auto lack = explain_failure(prompts, name, arguments); !lack.empty()) {
        throw Error(lack, ExitStatus::usage);
    }
    return client_.request("prompts/get", with_arguments(name, arguments));
}

Strings Library::suggest(const std::string& name, Words words) {
    const auto key_of = [](const std::string& word) { return word.substr(0, word.find('=')); };
    const auto value_of = [&](const std::string& word) {
        return word.substr(std::min(key_of(word).size() + 1, word.size()));
    };
    auto given = json::Value::object();
    for (const auto& word : words.first(words.size() - 1)) {
        given[key_of(word)] = value_of(word);
    }
    const auto key = key_of(words.back());
    const bool is_prompt = shelf_ == Shelf::prompts;
    const auto result = client_.request(
        "completion/complete",
        json::write_bytes({{"ref",
                            {{"type", is_prompt ? "ref/prompt" : "ref/resource"},
                             {is_prompt ? "name" : "uri", name}}},
                           {"argument", {{"name", key}, {"value", value_of(words.back())}}},
                           {"context", {{"arguments", given}}}}));
    Strings words_offered;
    for (const auto value : json::elements(json::find(result, {"completion", "values"}))) {
        words_offered.push_back(key + "=" + json::text_of(value));
    }
    return words_offered;
}

std::string save_binary(std::string_view result, const std::string& file) {
    const auto items = binary_items(result);
    if (items.empty()) {
        throw Error("the result has no image, sound or blob to save");
    }
    const auto dot = file.rfind('.');
    const auto split_at =
        dot == std::string::npos || path::has_folder(file.substr(dot)) ? file.size() : dot;
    std::vector<std::pair<std::string, std::string>> files;
    for (const auto& item : items) {
        const auto number = files.size() + 1;
        auto name =
            std::string(file).insert(split_at, number == 1 ? "" : fmt::format("-{}", number));
        auto bytes = decode_base64(item);
        if (!bytes) {
            throw Error(fmt::format("item {} is not base64, so the server is at fault", number));
        }
        if (number > 1 && io::status_of(name)) {
            throw Error(printable(name) + " exists, so nothing was saved",
                        "remove it, or give another name");
        }
        files.emplace_back(std::move(name), std::move(*bytes));
    }
    std::string text;
    for (const auto& [name, bytes] : files) {
        if (const auto error = io::write_users_file(name, bytes)) {
            throw Error(fmt::format("can't write {}: {}", printable(name), error.message()));
        }
        text += render_text(fmt::format("saved {} in {}", format_size(bytes.size()), name));
    }
    return text;
}

}  // namespace mcpvisor::console
