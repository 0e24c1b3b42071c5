#include "mcpvisor/routing/profile.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::routing {

bool Fingerprint::has_lists_of(const Fingerprint& other) const {
    return std::ranges::equal(lists, other.lists, [](const auto& ours, const auto& theirs) {
        return !ours || !theirs || ours == theirs;
    });
}

bool Profile::offers(const mcp::ListKind& kind) const {
    return greeting.empty() ||
           json::find(greeting, {"capabilities", kind.capability}).starts_with('{');
}

bool Profile::pushes_unasked() const {
    return !json::find(greeting, {"capabilities", "experimental", "claude/channel"}).empty();
}

Fingerprint Profile::fingerprint() const {
    Fingerprint print{.greeting = digest_of(json::canonical(greeting))};
    for (const auto& kind : mcp::list_kinds) {
        if (offers(kind) && list(kind).digest() && !list(kind).has_failed()) {
            std::uint64_t sum = 0;
            for (const auto item : list(kind).items()) {
                sum += static_cast<std::uint64_t>(digest_of(json::canonical(item)));
            }
            print.lists[kind.index()] = Digest{sum};
        }
    }
    return print;
}

std::string Profile::serialize() const {
    auto text = json::write_bytes({{"content", to_string(content)},
                                   {"asksForRoots", asks_for_roots},
                                   {"heedsRoots", heeds_roots},
                                   {"asksAtStart", asks_at_start}});
    // What the client and the server wrote stays text.
    const auto add = [&](json::Path path, std::string_view value) {
        if (!value.empty()) {
            text = json::with(text, path, value);
        }
    };
    add({"audience"}, audience.serialize());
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
    Profile profile{
        .audience = Audience::parse(json::member(text, "audience")),
        .content = parse_digest(json::unquote(json::member(text, "content"))).value_or(Digest{}),
        .greeting = std::string(json::member(text, "greeting")),
        .asks_for_roots = json::member(text, "asksForRoots") == "true",
        .heeds_roots = json::member(text, "heedsRoots") == "true"};
    const auto asks_at_start = json::member(text, "asksAtStart");
    profile.asks_at_start = asks_at_start.empty() ? profile.heeds_roots : asks_at_start == "true";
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
