#include "mcpvisor/routing/profile.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::routing {

Audience Audience::of(mcp::Era era, std::string_view introduction) {
    const auto field = [&](std::string_view legacy, std::string_view modern) {
        return json::member(introduction, era == mcp::Era::legacy ? legacy : modern);
    };
    return {era, json::unquote(field("protocolVersion", mcp::meta::version)),
            json::unquote(json::member(field("clientInfo", mcp::meta::client), "name")),
            json::canonical(field("capabilities", mcp::meta::capabilities))};
}

bool Profile::offers(const mcp::ListKind& kind) const {
    return greeting.empty() ||
           json::find(greeting, {"capabilities", kind.capability}).starts_with('{');
}

std::string Profile::serialize() const {
    auto text = json::write_bytes({{"era", audience.era == mcp::Era::legacy ? "legacy" : "modern"},
                                   {"protocolVersion", audience.version},
                                   {"client", audience.client},
                                   {"content", std::to_string(static_cast<std::uint64_t>(content))},
                                   {"asksForRoots", asks_for_roots}});
    // What the client and the server wrote stays text.
    const auto add = [&](json::Path path, std::string_view value) {
        if (!value.empty()) {
            text = json::with(text, path, value);
        }
    };
    add({"capabilities"}, audience.capabilities);
    add({"greeting"}, greeting);
    for (const auto& kind : mcp::list_kinds) {
        Strings pages;
        for (const auto& [body, is_error] : list(kind).pages()) {
            pages.push_back(json::with({}, {is_error ? "error" : "result"}, body));
        }
        add({"lists", mcp::name_of(kind.list)},
            list(kind).has_failed() ? "[]" : json::array(pages));
    }
    return text;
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
        std::vector<Answer> pages;
        for (const auto page :
             json::elements(json::find(text, {"lists", mcp::name_of(kind.list)}))) {
            const bool is_error = !json::member(page, "error").empty();
            pages.push_back(
                {std::string(json::member(page, is_error ? "error" : "result")), is_error});
        }
        profile.lists[kind.index()] = List(kind, std::move(pages));
    }
    return profile;
}

}  // namespace mcpvisor::routing
