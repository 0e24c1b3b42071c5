#include "mirror.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mcpvisor::http {
namespace {

constexpr std::string_view annotation = "x-mcp-header";
constexpr std::size_t deepest_argument = 32;

/// Whether a header says the same as a JSON value. Either may be absent.
bool mirrors(std::optional<std::string_view> header, std::string_view value) {
    // No header can stand for the last two, which the server will refuse by its schema.
    if (value.empty() || value == "null" || value.starts_with('{') || value.starts_with('[')) {
        return !header;
    }
    const auto text = header ? decode_header(*header) : std::nullopt;
    if (!text) {
        return false;
    }
    return value.starts_with('"') ? *text == json::unquote(value) : json::same_scalar(*text, value);
}

Refusal mismatch(const mcp::Message& message, std::string_view header, std::string_view source) {
    return refusal(wire::Status::bad_request,
                   fmt::format("the {} header must equal {}", header, source), message.id,
                   mcp::ErrorCode::header_mismatch);
}

}  // namespace

std::optional<std::string> decode_header(std::string_view value) {
    constexpr std::string_view prefix = "=?base64?";
    constexpr std::string_view suffix = "?=";
    if (value.starts_with(prefix) && value.substr(prefix.size()).ends_with(suffix)) {
        value.remove_suffix(suffix.size());
        return decode_base64(value.substr(prefix.size()));
    }
    const auto is_plain = [](char byte) { return byte == '\t' || (byte >= ' ' && byte <= '~'); };
    return std::ranges::all_of(value, is_plain) ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<Refusal> check_standard_headers(const wire::Request& request,
                                              const mcp::Message& message) {
    using mcp::Method;
    const auto method = json::unquote(message.method_name);
    if (request.field("mcp-method") != method) {
        return mismatch(message, "Mcp-Method", "the method");
    }
    const auto check_name = [&](std::string_view value, std::string_view source) {
        return mirrors(request.field("mcp-name"), value)
                   ? std::nullopt
                   : std::optional(mismatch(message, "Mcp-Name", source));
    };
    if (message.method == Method::call_tool || method == "prompts/get") {
        return check_name(message.name, "params.name");
    }
    if (message.method == Method::read_resource) {
        return check_name(message.uri, "params.uri");
    }
    if (message.method == Method::get_task || message.method == Method::update_task ||
        message.method == Method::cancel_task) {
        return check_name(message.task_id, "params.taskId");
    }
    return std::nullopt;
}

void MirroredArguments::learn(std::string_view result) {
    for (const auto tool : json::elements(json::member(result, "tools"))) {
        Strings path;
        std::vector<Argument> found;
        collect(json::member(tool, "inputSchema"), path, found);
        if (!found.empty()) {
            by_tool_[json::unquote(json::member(tool, "name"))] = std::move(found);
        }
    }
}

void MirroredArguments::collect(std::string_view schema, Strings& path,
                                std::vector<Argument>& found) {
    const auto name = json::unquote(json::member(schema, annotation));
    if (!name.empty() && !path.empty()) {
        found.push_back({"Mcp-Param-" + name, path});
    }
    if (path.size() == deepest_argument) {
        return;
    }
    json::Cursor properties(json::member(schema, "properties"));
    properties.object([&](std::string_view key) {
        path.emplace_back(key);
        collect(properties.value(), path, found);
        path.pop_back();
    });
}

std::optional<Refusal> MirroredArguments::check(const wire::Request& request,
                                                const mcp::Message& call) const {
    const auto tool = by_tool_.find(json::unquote(call.name));
    if (tool == by_tool_.end()) {
        return std::nullopt;
    }
    const auto arguments = json::member(call.body, "arguments");
    for (const auto& [header, path] : tool->second) {
        auto value = arguments;
        for (const auto& key : path) {
            value = json::member(value, key);
        }
        if (!mirrors(request.field(lowercase(header)), value)) {
            return mismatch(call, header, "the argument " + join(path, "."));
        }
    }
    return std::nullopt;
}

}  // namespace mcpvisor::http
