#include "mcpvisor/control/protocol.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::control {
namespace {

Refusal wrong(std::string_view key, std::string_view expectation) {
    return {mcp::ErrorCode::invalid_params, fmt::format("{} must be {}", key, expectation)};
}

std::string read_text(std::string_view key, std::string_view value) {
    auto text = json::unquote(value);
    if (!value.starts_with('"') || text.find('\0') != std::string::npos) {
        throw wrong(key, "a string without NUL");
    }
    return text;
}

}  // namespace

HungUp::HungUp(Pid supervisor)
    : Error(fmt::format("the supervisor (pid {}) has gone", supervisor), "try again",
            ExitStatus::no_supervisor) {}

std::string notification(std::string_view method, std::string_view params, std::string_view nonce) {
    return json::object({{"jsonrpc", R"("2.0")"},
                         {"method", mcp::quote_text(method)},
                         {"nonce", nonce},
                         {"params", params}});
}

std::string error_reply(std::string_view id, const Error& error) {
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    Strings lines;
    std::ranges::transform(split(error.what(), "\n"), std::back_inserter(lines), printable);
    return mcp::error(id.empty() ? "null" : id,
                      refusal ? refusal->code() : static_cast<mcp::ErrorCode>(error.status()),
                      join(lines, "\n"));
}

void throw_error(std::string_view error) {
    const auto text = json::unquote(json::member(error, "message"));
    const auto code = parse_integer<std::int16_t>(json::member(error, "code")).value_or(1);
    if (mcp::ErrorCode{code} == leaving) {
        throw HungUp(text, ExitStatus::no_supervisor);
    }
    if (code > 0 && mcp::ErrorCode{code} != not_permitted) {
        throw Denied(text, static_cast<ExitStatus>(code));
    }
    throw Refusal(mcp::ErrorCode{code}, text);
}

std::optional<std::string> as_utf8(std::string_view text) {
    return utf8::is_valid(text) ? std::nullopt : std::optional(utf8::replace_invalid(text));
}

std::string text_of(Duration duration) {
    return fmt::format("{}ms", std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

std::string_view Fields::raw(std::string_view key) const {
    const auto value = json::member(object_, key);
    return value == "null" ? std::string_view{} : value;
}

std::optional<std::string> Fields::text(std::string_view key) const {
    const auto value = raw(key);
    return value.empty() ? std::nullopt : std::optional(read_text(key, value));
}

std::optional<std::string> Fields::path(std::string_view key, std::string_view folder) const {
    const auto given = text(key);
    if (given && folder.empty() && !path::is_absolute(*given)) {
        throw wrong(key, "an absolute path");
    }
    return given ? std::optional(path::resolve(folder, *given)) : std::nullopt;
}

std::optional<bool> Fields::flag(std::string_view key) const {
    const auto value = raw(key);
    if (!value.empty() && value != "true" && value != "false") {
        throw wrong(key, "true or false");
    }
    return value.empty() ? std::nullopt : std::optional(value == "true");
}

std::optional<std::uint64_t> Fields::number(std::string_view key) const {
    const auto value = raw(key);
    const auto number = parse_integer<std::uint64_t>(value);
    if (!value.empty() && !number) {
        throw wrong(key, "a whole number");
    }
    return number;
}

std::optional<Duration> Fields::duration(std::string_view key) const {
    try {
        const auto given = text(key);
        return given ? std::optional(parse_duration(*given)) : std::nullopt;
    } catch (const Error&) {
        throw wrong(key, R"(a duration with a unit, such as "30s")");
    }
}

Strings Fields::texts(std::string_view key) const {
    const auto value = raw(key);
    if (!value.starts_with('[')) {
        return value.empty() ? Strings{} : Strings{read_text(key, value)};
    }
    Strings texts;
    for (const auto element : json::elements(value)) {
        texts.push_back(read_text(key, element));
    }
    return texts;
}

std::optional<Environment> Fields::environment(std::string_view key) const {
    const auto value = raw(key);
    if (value.empty()) {
        return std::nullopt;
    }
    Environment environment;
    json::Cursor cursor(value);
    cursor.object([&](std::string_view name) {
        if (name.find_first_of(std::string_view("=\0", 2)) != std::string_view::npos) {
            throw wrong(key, "an object whose names have no = or NUL");
        }
        environment[std::string(name)] = read_text(key, cursor.value());
    });
    if (!cursor.ok()) {
        throw wrong(key, "an object of strings");
    }
    return environment;
}

std::vector<std::size_t> choose(std::span<const Listing> listings, const std::string& target,
                                const std::string& folder) {
    std::map<std::string, std::vector<std::size_t>> by_workspace;
    Strings names;
    for (std::size_t index = 0; index < listings.size(); ++index) {
        if (listings[index].id == target) {
            return {index};
        }
        if (listings[index].name == target) {
            by_workspace[listings[index].workspace].push_back(index);
        }
        names.push_back(listings[index].name);
    }
    if (by_workspace.empty()) {
        const auto near = closest(target, names);
        throw Error(
            fmt::format("there is no server '{}'", printable(target)),
            near ? fmt::format("did you mean '{}'?", printable(*near)) : "see mcpvisor status",
            ExitStatus::no_such_server);
    }
    // Clients launch servers in / for want of a workspace, so that is around nobody.
    for (std::string_view around = folder; !around.empty(); around = path::parent(around)) {
        if (const auto found = by_workspace.find(std::string(around));
            found != by_workspace.end()) {
            return found->second;
        }
        if (path::is_root(path::parent(around))) {
            break;
        }
    }
    if (by_workspace.size() == 1) {
        return by_workspace.begin()->second;
    }
    std::string fix = "change to one, or give an id:";
    for (const auto& [workspace, indexes] : by_workspace) {
        for (const auto index : indexes) {
            fix += fmt::format("\n  {}  {}", listings[index].id, printable(workspace));
        }
    }
    throw Error(fmt::format("'{}' runs in several workspaces", printable(target)), fix,
                ExitStatus::usage);
}

}  // namespace mcpvisor::control
