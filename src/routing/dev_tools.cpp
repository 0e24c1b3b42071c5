#include "mcpvisor/routing/dev_tools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

constexpr std::string_view lister = "mcpvisor_tools";
constexpr std::string_view caller = "mcpvisor_call";

struct OwnTool {
    std::string_view name;
    std::string_view listing;
};

constexpr std::array own_tools{
    OwnTool{lister,
            R"({"name":"mcpvisor_tools","description":")"
            "Lists this server's tools as they are now, with their schemas, or says why it can't "
            "start. The server is rebuilt as you edit it, so your own list may be out of date."
            R"(","inputSchema":{"type":"object","properties":{}}})"},
    OwnTool{caller,
            R"({"name":"mcpvisor_call","description":")"
            "Calls any tool of this server's latest build, including one that is new or whose "
            "arguments have changed since this session began."
            R"(","inputSchema":{"type":"object","properties":{"name":{"type":"string"},)"
            R"("arguments":{"type":"object","additionalProperties":true}},"required":["name"]}})"},
};

constexpr Duration time_to_list = 3s;
constexpr Duration time_to_ask_again = 15s;
constexpr ListCache::Limit most_tools{.pages = SIZE_MAX, .bytes = 4 * mib};
constexpr std::size_t most_tools_named = 30;

std::string tool_name(std::string_view tool) {
    return json::unquote(json::member(tool, "name"));
}

/// MCP Apps: a tool is for both the model and an app unless it lists its audiences.
bool is_for_model(std::string_view tool) {
    const auto is_model = [](std::string_view one) { return json::unquote(one) == "model"; };
    const auto visibility = json::find(tool, {"_meta", "ui", "visibility"});
    return visibility.starts_with('[') ? std::ranges::any_of(json::elements(visibility), is_model)
                                       : !visibility.starts_with('"') || is_model(visibility);
}

/// Models often write a nested object as a string.
std::string arguments_in(const mcp::Message& call) {
    const auto given = json::find(call.body, {"arguments", "arguments"});
    const auto text = given.starts_with('"') ? json::strict(json::unquote(given)).value_or("")
                                             : std::string(given);
    const bool is_absent = given.empty() || given == "null" || given == R"("")";
    return is_absent ? "{}" : text;
}

bool is_well_formed(const mcp::Message& call) {
    return json::find(call.body, {"arguments", "name"}).starts_with('"') &&
           arguments_in(call).starts_with('{');
}

/// Without `structuredContent`, which becomes text if the server gave none.
std::string without_structure(std::string_view result) {
    const auto items = json::elements(json::member(result, "content"));
    Strings content(items.begin(), items.end());
    const auto is_text = [](const auto& item) { return json::member(item, "type") == R"("text")"; };
    const auto structured = json::member(result, "structuredContent");
    const auto says_it = [&](const auto& item) {
        const auto text = json::strict(json::unquote(json::member(item, "text")));
        return is_text(item) && text && json::canonical(*text) == json::canonical(structured);
    };
    if (std::ranges::none_of(content, says_it)) {
        content.push_back(mcp::text_item(structured));
    }
    return json::object({{"content", json::array(content)},
                         {"isError", json::member(result, "isError")},
                         {"resultType", json::member(result, "resultType")},
                         {"_meta", json::member(result, "_meta")}});
}

}  // namespace

void DevTools::refresh_for(const Request& request, const mcp::Message& call, Instant now) {
    const bool is_overdue = is_awaited_ && now >= asked_at_ + time_to_ask_again;
    const bool wants_fresh = is_outdated_ || (is_ours(call.name, lister) && !was_late_);
    // Once for each call at most, as a server may announce a change whenever it is listed.
    const bool has_asked = is_awaited_ || asked_at_ >= request.arrived;
    if (is_overdue) {
        cache_.outdate_fetch(tool_list);
    } else if (has_asked || !wants_fresh) {
        return;
    }
    is_outdated_ = false;
    is_awaited_ = true;
    asked_at_ = now;
    expected_by_ = now + time_to_list;
    cache_.fetch(tool_list, most_tools);
}

void DevTools::on_launch() {
    is_outdated_ = true;
    is_awaited_ = false;
    asked_at_ = {};
    shadowed_.clear();
}

void DevTools::on_fetched(const ListCache::Fetched& fetched, Instant now) {
    // One that was lost stays awaited, as it says nothing of whom a tool is for.
    if (&fetched.kind != &tool_list || fetched.list.pages().empty()) {
        return;
    }
    const auto tools = fetched.list.items();
    for (const auto tool : tools) {
        note_name(tool_name(tool));
    }
    if (!std::exchange(is_awaited_, false)) {
        return;
    }
    was_late_ = now >= expected_by_;
    error_ = fetched.list.has_failed() ? fetched.list.pages().back().body : "";
    if (!error_.empty()) {
        return;
    }
    tools_ = fetched.list;
    for_model_ = {};
    app_only_.clear();
    for (const auto tool : tools) {
        if (is_for_model(tool)) {
            for_model_[tool_name(tool)] = digest_of(json::canonical(tool));
        } else {
            app_only_.insert(tool_name(tool));
        }
    }
}

void DevTools::on_listed(const mcp::ListKind& kind, const Call& /*call*/,
                         const mcp::Message& answer) {
    if (&kind != &tool_list || answer.is_error) {
        return;
    }
    for (const auto tool : json::elements(json::member(answer.body, "tools"))) {
        auto name = tool_name(tool);
        // The client's own list may show a change that the server never announced.
        is_outdated_ |= is_for_model(tool) == app_only_.contains(name);
        note_name(std::move(name));
    }
}

void DevTools::note_name(std::string name) {
    if ((name == lister || name == caller) && !includes(shadowed_, name)) {
        outlet_.warn(
            Reason::protocol,
            fmt::format("has a tool {} of its own, which hides that of dev; rename it", name));
        shadowed_.push_back(std::move(name));
    }
}

bool DevTools::is_ours(std::string_view quoted_name, std::string_view tool) const {
    return json::unquote(quoted_name) == tool && !includes(shadowed_, tool);
}

/// Empty if the latest list is the running process's.
std::string DevTools::explain_unlisted() const {
    if (is_awaited_) {
        return "the server has yet to answer tools/list; try again";
    }
    return error_.empty() ? "" : "the server's tools/list fails: " + error_;
}

/// Empty if this `mcpvisor_call` may go. Only a list says whom a tool is for.
std::string DevTools::explain_refusal(const mcp::Message& call) const {
    if (!is_well_formed(call)) {
        return R"(give a tool and its arguments: {"name": "…", "arguments": {…}})";
    }
    const bool is_next_leg = !call.request_state.empty();
    if (auto why = is_next_leg ? "" : explain_unlisted(); !why.empty()) {
        return why;
    }
    return is_app_only(json::find(call.body, {"arguments", "name"}))
               ? fmt::format("that tool is not for a model; {} shows those that are", lister)
               : "";
}

std::optional<std::string> DevTools::answer(SessionId reader, const mcp::Message& call) {
    const auto fail = [&](std::string_view why) {
        return mcp::failure(call.id, call.method, call.era(), std::string(mcp::signature) += why);
    };
    if (const auto why = is_ours(call.name, caller) ? explain_refusal(call) : ""; !why.empty()) {
        is_outdated_ |= !error_.empty();  // so that the next call asks again
        return fail(why);
    }
    if (!is_ours(call.name, lister)) {
        return std::nullopt;
    }
    was_late_ &= is_awaited_;
    if (const auto why = explain_unlisted(); !why.empty()) {
        return fail(why);
    }
    told_[reader] = {for_model_, true};
    const auto tools = tools_.items();
    Strings shown(tools.begin(), tools.end());
    std::erase_if(shown, [](const std::string& tool) { return !is_for_model(tool); });
    const auto text = json::object({{"tools", json::array(shown)}});
    const bool is_modern = call.era() == mcp::Era::modern;
    return mcp::result(call.id, json::object({{"content", json::array({mcp::text_item(text)})},
                                              {"resultType", is_modern ? R"("complete")" : ""}}));
}

std::optional<std::string> DevTools::unwrap(const mcp::Message& call) const {
    if (!is_ours(call.name, caller) || !explain_refusal(call).empty()) {
        return std::nullopt;
    }
    const auto named =
        json::with(call.text, {"params", "name"}, json::find(call.body, {"arguments", "name"}));
    return json::with(named, {"params", "arguments"}, arguments_in(call));
}

std::string DevTools::list(SessionId reader, std::string_view page) {
    const auto items = page.empty() ? tools_.items() : json::elements(json::member(page, "tools"));
    Strings tools(items.begin(), items.end());
    const bool is_last = next_cursor(page).empty();
    // A client may list again and still keep a tool's first schema, so only its first list counts.
    if (Knowledge& told = told_[reader]; !told.is_whole) {
        for (const auto& tool : tools) {
            if (is_for_model(tool)) {
                told.tools[tool_name(tool)] = digest_of(json::canonical(tool));
            }
        }
        told.is_whole = is_last;
    }
    for (const auto& [name, listing] : own_tools) {
        if (is_last && !includes(shadowed_, name)) {
            tools.emplace_back(listing);
        }
    }
    return json::with(page, {"tools"}, json::array(tools));
}

/// Empty if there is none.
std::string DevTools::take_news(SessionId reader) {
    Knowledge& told = told_[reader];
    const bool is_known = !tools_.pages().empty() && !is_awaited_;
    if (!is_known || (told.is_whole && told.tools == for_model_)) {
        return {};
    }
    const auto [before, was_whole] = std::exchange(told, {for_model_, true});
    if (!was_whole) {
        return {};
    }
    std::map<std::string_view, Strings> changes;
    for (const auto& [name, digest] : for_model_) {
        if (const auto old = before.find(name); old == before.end() || old->second != digest) {
            changes[old == before.end() ? "Added" : "Changed"].push_back(name);
        }
    }
    for (const auto& [name, digest] : before) {
        if (!for_model_.contains(name)) {
            changes["Removed"].push_back(name);
        }
    }
    auto text = fmt::format("{}this server's tools have changed.", mcp::signature);
    for (const auto& [how, names] : changes) {
        text += fmt::format(" {}: {}.", how, list_some(names, most_tools_named));
    }
    return fmt::format("{} {} shows them, and {} calls them.", text, lister, caller);
}

std::optional<std::string> DevTools::amend(SessionId reader, const Request& request,
                                           std::string_view result) {
    std::optional<std::string> amended;
    if (!json::member(result, "structuredContent").empty()) {
        if (!request.is_unwrapped) {
            return std::nullopt;  // Claude Code would drop any text beside it
        }
        result = amended.emplace(without_structure(result));
    }
    // A task's handle, or a request for input, has no content.
    const auto news = json::member(result, "content").starts_with('[') ? take_news(reader) : "";
    return news.empty() ? amended : mcp::with_text(result, news);
}

}  // namespace mcpvisor::routing
