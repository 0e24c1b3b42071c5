#include "mcpvisor/routing/dev_tools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/routing/profile.hpp"

namespace mcpvisor::routing {
namespace {

constexpr std::string_view lister = "mcpvisor_tools";
constexpr std::string_view caller = "mcpvisor_call";

struct OwnTool {
    std::string_view name;
    std::string_view description;
    std::string_view schema;
};

constexpr std::array own_tools{
    OwnTool{lister,
            "Lists this server's tools as they are now, with their schemas, or says why it can't "
            "start. The server is rebuilt as you edit it, so your own list may be out of date.",
            R"({"type":"object","properties":{}})"},
    OwnTool{caller,
            "Calls any tool of this server's latest build, including one that is new or whose "
            "arguments have changed since this session began.",
            R"({"type":"object","properties":{"name":{"type":"string"},)"
            R"("arguments":{"type":"object","additionalProperties":true}},"required":["name"]})"},
};

constexpr Duration time_to_list = 3s;
constexpr Duration time_to_ask_again = 15s;
constexpr std::size_t most_tool_bytes = 4 * mib;
constexpr std::size_t most_tools_named = 30;

std::string name_in(std::string_view tool) {
    return json::unquote(json::member(tool, "name"));
}

/// MCP Apps: a tool is for both the model and an app unless it lists its audiences.
bool is_for_model(std::string_view tool) {
    const auto is_model = [](std::string_view one) { return json::unquote(one) == "model"; };
    const auto visibility = json::find(tool, {"_meta", "ui", "visibility"});
    return visibility.starts_with('[') ? std::ranges::any_of(json::elements(visibility), is_model)
                                       : !visibility.starts_with('"') || is_model(visibility);
}

Strings items_of(std::string_view object, std::string_view key) {
    const auto items = json::elements(json::member(object, key));
    return {items.begin(), items.end()};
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
    auto content = items_of(result, "content");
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

std::string DevTools::advertise(std::string result) {
    return json::find(result, {"capabilities", "tools"}).starts_with('{')
               ? std::move(result)
               : json::with(result, {"capabilities", "tools"}, "{}");
}

void DevTools::launched() {
    is_outdated_ = true;
    shadowed_.clear();
    fetch_ = {};
    fetched_at_ = {};
}

bool DevTools::prepare_for(const Request& request, const mcp::Message& call, Instant now) {
    if (fetch_.awaited && now >= fetched_at_ + time_to_ask_again) {
        server_.abandon(std::exchange(fetch_, {}).awaited);
        is_outdated_ = true;
    }
    const bool wants_fresh = is_outdated_ || (is_ours(call.name, lister) && !was_late_);
    // Once for each call at most, as a server may announce a change whenever it is listed.
    if (!fetch_.awaited && wants_fresh && fetched_at_ < request.arrived) {
        is_outdated_ = false;
        fetched_at_ = now;
        fetch_ = {server_.request(mcp::Method::list_tools), now + time_to_list};
    }
    return fetch_.deadline == never;
}

void DevTools::tick(Instant now) {
    fetch_.deadline = now >= fetch_.deadline ? never : fetch_.deadline;
}

void DevTools::note_page(const Call& call, const mcp::Message& answer) {
    const auto page = answer.is_error ? "" : answer.body;
    note_names(page);
    if (call.id != fetch_.awaited) {
        // The client's own list may show a change that the server never announced.
        is_outdated_ |= std::ranges::any_of(items_of(page, "tools"), [&](const auto& tool) {
            return is_for_model(tool) == app_only_.contains(name_in(tool));
        });
        return;
    }
    std::ranges::move(items_of(page, "tools"), std::back_inserter(fetch_.tools));
    fetch_.size += answer.text.size();
    if (const auto cursor = next_cursor(page); !cursor.empty() && fetch_.size < most_tool_bytes) {
        fetch_.awaited =
            server_.request(mcp::Method::list_tools, json::object({{"cursor", cursor}}));
        return;
    }
    was_late_ = fetch_.deadline == never;
    const bool has_failed =
        answer.is_error && !mcp::has_code(answer.body, mcp::ErrorCode::no_such_method);
    error_ = has_failed ? answer.body : "";
    auto fetched = std::exchange(fetch_, {}).tools;
    if (has_failed) {
        return;
    }
    tools_ = std::move(fetched);
    digests_.clear();
    app_only_.clear();
    for (const auto& tool : tools_) {
        if (is_for_model(tool)) {
            digests_[name_in(tool)] = digest_of(json::canonical(tool));
        } else {
            app_only_.insert(name_in(tool));
        }
    }
    is_known_ = true;
}

void DevTools::note_names(std::string_view page) {
    for (const auto tool : json::elements(json::member(page, "tools"))) {
        auto name = name_in(tool);
        if ((name == lister || name == caller) && !includes(shadowed_, name)) {
            outlet_.report(notice(
                Severity::warning, Reason::protocol,
                fmt::format("has a tool {} of its own, which hides that of dev; rename it", name)));
            shadowed_.push_back(std::move(name));
        }
    }
}

bool DevTools::is_ours(std::string_view quoted_name, std::string_view tool) const {
    return json::unquote(quoted_name) == tool && !includes(shadowed_, tool);
}

/// Empty if the latest list is the running process's.
std::string DevTools::explain_unlisted() const {
    if (fetch_.awaited) {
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
    was_late_ &= static_cast<bool>(fetch_.awaited);
    if (const auto why = explain_unlisted(); !why.empty()) {
        return fail(why);
    }
    told_[reader] = {digests_, true};
    Strings shown;
    std::ranges::copy_if(tools_, std::back_inserter(shown), is_for_model);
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
    auto tools = page.empty() ? tools_ : items_of(page, "tools");
    const bool is_last = next_cursor(page).empty();
    // A client may list again and still keep a tool's first schema, so only its first list counts.
    if (Knowledge& told = told_[reader]; !told.is_whole) {
        for (const auto& tool : tools) {
            if (is_for_model(tool)) {
                told.tools[name_in(tool)] = digest_of(json::canonical(tool));
            }
        }
        told.is_whole = is_last;
    }
    for (const auto& [name, description, schema] : own_tools) {
        if (is_last && !includes(shadowed_, name)) {
            tools.push_back(json::object({{"name", json::quote(name)},
                                          {"description", json::quote(description)},
                                          {"inputSchema", schema}}));
        }
    }
    return json::with(page, {"tools"}, json::array(tools));
}

/// Empty if there is none.
std::string DevTools::take_news(SessionId reader) {
    Knowledge& told = told_[reader];
    if (!is_known_ || fetch_.awaited || (told.is_whole && told.tools == digests_)) {
        return {};
    }
    const auto [before, was_whole] = std::exchange(told, {digests_, true});
    std::map<std::string_view, Strings> changes;
    for (const auto& [name, digest] : digests_) {
        if (const auto old = before.find(name); old == before.end() || old->second != digest) {
            changes[old == before.end() ? "Added" : "Changed"].push_back(name);
        }
    }
    for (const auto& [name, digest] : before) {
        if (!digests_.contains(name)) {
            changes["Removed"].push_back(name);
        }
    }
    std::string text = std::string(mcp::signature) + "this server's tools have changed.";
    for (const auto& [how, names] : changes) {
        text += fmt::format(" {}: {}.", how, list_some(names, most_tools_named));
    }
    return was_whole ? fmt::format("{} {} shows them, and {} calls them.", text, lister, caller)
                     : "";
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
    if (news.empty()) {
        return amended;
    }
    return mcp::with_text(result, news);
}

}  // namespace mcpvisor::routing
