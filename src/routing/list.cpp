#include "mcpvisor/routing/list.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

std::string Answer::to(std::string_view id) const {
    return json::object(
        {{"jsonrpc", R"("2.0")"}, {"id", id}, {is_error ? "error" : "result", body}});
}

List::List(const mcp::ListKind& kind, std::vector<Answer> pages) : kind_(&kind) {
    if (pages.empty()) {
        return;
    }
    if (pages.back().is_error || next_cursor(pages.back().body).empty()) {
        // Only the items count: cursors and `_meta` may differ between two answers of one list.
        Digest digest{};
        for (const auto& [body, is_error] : pages) {
            digest = digest_of(is_error ? "error" : json::member(body, kind.member), digest);
        }
        digest_ = digest;
    }
    auto shared = std::make_shared<Answer[]>(pages.size());  // NOLINT(*-avoid-c-arrays)
    std::ranges::move(pages, shared.get());
    pages_ = std::move(shared);
    page_count_ = pages.size();
}

const Answer* List::page(std::string_view cursor) const {
    std::string_view its_cursor;
    for (const Answer& page : pages()) {
        if (json::unquote(its_cursor) == json::unquote(cursor)) {
            return &page;
        }
        its_cursor = next_cursor(page.body);
    }
    return nullptr;
}

std::vector<std::string_view> List::items() const {
    std::vector<std::string_view> all;
    for (const Answer& page : pages()) {
        const auto items = json::elements(json::member(page.body, kind_->member));
        all.insert(all.end(), items.begin(), items.end());
    }
    return all;
}

std::size_t List::bytes() const {
    std::size_t total = 0;
    for (const Answer& page : pages()) {
        total += page.body.size();
    }
    return total;
}

bool List::has_failed() const {
    const auto all = pages();
    return !all.empty() && all.back().is_error &&
           (all.size() > 1 || !mcp::has_code(all.back().body, mcp::ErrorCode::no_such_method));
}

bool List::is_failed_or_empty() const {
    const auto is_empty = [&](const Answer& page) {
        return !page.is_error && !has_items(*kind_, page.body);
    };
    return has_failed() || (!pages().empty() && std::ranges::all_of(pages(), is_empty));
}

std::optional<Digest> digest_of_only_page(const mcp::ListKind& kind, std::string_view result) {
    return next_cursor(result).empty() ? std::optional(digest_of(json::member(result, kind.member)))
                                       : std::nullopt;
}

bool has_items(const mcp::ListKind& kind, std::string_view result) {
    const auto items = json::member(result, kind.member);
    return items.starts_with('[') && trim(items.substr(1)) != "]";
}

std::string_view next_cursor(std::string_view result) {
    const auto cursor = json::member(result, "nextCursor");
    return cursor.starts_with('"') ? cursor : "";
}

bool asks_for_later_page(std::string_view request) {
    return json::find(request, {"params", "cursor"}).starts_with('"');
}

std::string Catalog::name_of(std::string_view item) {
    return json::unquote(json::member(item, "name"));
}

void Catalog::add(std::string_view item) {
    items_[name_of(item)] = digest_of(json::canonical(item));
}

Catalog::Changes Catalog::changes_since(const Catalog& before) const {
    Changes changes;
    for (const auto& [name, digest] : items_) {
        if (const auto old = before.items_.find(name); old == before.items_.end()) {
            changes.added.push_back(name);
        } else if (old->second != digest) {
            changes.changed.push_back(name);
        }
    }
    for (const auto& [name, digest] : before.items_) {
        if (!items_.contains(name)) {
            changes.removed.push_back(name);
        }
    }
    return changes;
}

}  // namespace mcpvisor::routing
