#include "mcpvisor/routing/profile.hpp"

#include <algorithm>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

Audience Audience::of(mcp::Era era, std::string_view introduction) {
    const auto field = [&](std::string_view legacy, std::string_view modern) {
        return json::member(introduction, era == mcp::Era::legacy ? legacy : modern);
    };
    return {era, json::unquote(field("protocolVersion", mcp::meta::version)),
            json::unquote(json::member(field("clientInfo", mcp::meta::client), "name")),
            json::canonical(field("capabilities", mcp::meta::capabilities))};
}

std::string_view next_cursor(std::string_view result) {
    const auto cursor = json::member(result, "nextCursor");
    return cursor.starts_with('"') ? cursor : "";
}

bool has_items(const mcp::ListKind& kind, std::string_view result) {
    const auto items = json::member(result, kind.member);
    return items.starts_with('[') && trim(items.substr(1)) != "]";
}

std::string Profile::Answer::to(std::string_view id) const {
    return json::object(
        {{"jsonrpc", R"("2.0")"}, {"id", id}, {is_error ? "error" : "result", body}});
}

bool Profile::offers(const mcp::ListKind& kind) const {
    return greeting.empty() ||
           json::find(greeting, {"capabilities", kind.capability}).starts_with('{');
}

bool Profile::ends_in_failure(const Pages& pages) {
    return !pages.empty() && pages.back().is_error &&
           (pages.size() > 1 || !mcp::has_code(pages[0].body, mcp::ErrorCode::no_such_method));
}

bool Profile::gives_no_tools(const Pages& pages) {
    const auto is_empty = [](const Answer& page) {
        return !page.is_error && !has_items(*mcp::list_kind_of(mcp::Method::list_tools), page.body);
    };
    return ends_in_failure(pages) || (!pages.empty() && std::ranges::all_of(pages, is_empty));
}

const Profile::Answer* Profile::page(const mcp::ListKind& kind, std::string_view cursor) const {
    std::string_view its_cursor;
    for (const Answer& page : lists[kind.index()]) {
        if (json::unquote(its_cursor) == json::unquote(cursor)) {
            return &page;
        }
        its_cursor = next_cursor(page.body);
    }
    return nullptr;
}

std::string Profile::serialize() const {
    std::vector<std::pair<std::string, std::string>> pages_by_method;
    for (const auto& kind : mcp::list_kinds) {
        Strings pages;
        for (const auto& [body, is_error] : lists[kind.index()]) {
            pages.push_back(json::object({{is_error ? "error" : "result", body}}));
        }
        pages_by_method.emplace_back(mcp::name_of(kind.list),
                                     has_failed(kind) ? "[]" : json::array(pages));
    }
    return json::object(
        {{"era", audience.era == mcp::Era::legacy ? R"("legacy")" : R"("modern")"},
         {"protocolVersion", json::quote(audience.version)},
         {"client", json::quote(audience.client)},
         {"capabilities", audience.capabilities},
         {"content", json::quote(std::to_string(static_cast<std::uint64_t>(content)))},
         {"asksForRoots", asks_for_roots ? "true" : "false"},
         {"greeting", greeting},
         {"lists", json::object_of(pages_by_method)}});
}

Profile Profile::parse(std::string_view text) {
    const auto field = [&](std::string_view key) { return json::unquote(json::member(text, key)); };
    Profile profile{.audience = {field("era") == "legacy" ? mcp::Era::legacy : mcp::Era::modern,
                                 field("protocolVersion"), field("client"),
                                 std::string(json::member(text, "capabilities"))},
                    .content = Digest{parse_integer<std::uint64_t>(field("content")).value_or(0)},
                    .greeting = std::string(json::member(text, "greeting")),
                    .asks_for_roots = json::member(text, "asksForRoots") == "true"};
    for (const auto& kind : mcp::list_kinds) {
        for (const auto page :
             json::elements(json::find(text, {"lists", mcp::name_of(kind.list)}))) {
            const bool is_error = !json::member(page, "error").empty();
            profile.lists[kind.index()].push_back(
                {std::string(json::member(page, is_error ? "error" : "result")), is_error});
        }
    }
    return profile;
}

}  // namespace mcpvisor::routing
