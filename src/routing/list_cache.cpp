#include "mcpvisor/routing/list_cache.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// Only the items count, in any order: cursors and `_meta` may differ between two answers too.
std::uint64_t sum_of_items(const mcp::ListKind& kind, std::string_view page) {
    std::uint64_t sum = 0;
    for (const auto item : json::elements(json::member(page, kind.member))) {
        sum += static_cast<std::uint64_t>(digest_of(item));
    }
    return sum;
}

}  // namespace

std::string Answer::to(std::string_view id) const {
    return json::object(
        {{"jsonrpc", R"("2.0")"}, {"id", id}, {is_error ? "error" : "result", body}});
}

List::List(const mcp::ListKind& kind, std::vector<Answer> pages) : kind_(&kind) {
    if (pages.empty()) {
        return;
    }
    if (pages.back().is_error || next_cursor(pages.back().body).empty()) {
        std::uint64_t sum = 0;
        for (const auto& [body, is_error] : pages) {
            sum += is_error ? static_cast<std::uint64_t>(digest_of("error"))
                            : sum_of_items(kind, body);
        }
        digest_ = Digest{sum};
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
    return next_cursor(result).empty() ? std::optional(Digest{sum_of_items(kind, result)})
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

void ListCache::fetch(const mcp::ListKind& kind, Limit limit) {
    Fetch& fetch = fetches_[kind.index()];
    fetch.limit = {std::max(fetch.limit.pages, limit.pages),
                   std::max(fetch.limit.bytes, limit.bytes)};
    if (!fetch.awaited || fetch.is_outdated || fetch.is_withheld) {
        server_.abandon(fetch.awaited);
        const CallId id = server_.request(kind.list);
        fetch = {.limit = fetch.limit, .first = id, .awaited = id};
    }
}

void ListCache::retry() {
    for (const auto& kind : mcp::list_kinds) {
        if (fetches_[kind.index()].is_withheld) {
            fetch(kind, {});
        }
    }
}

void ListCache::launched() {
    fetches_ = {};
    for (Reader* reader : readers_) {
        reader->on_launch();
    }
}

void ListCache::note_answer(const Call& call, const mcp::Message& answer, Instant now) {
    const auto& kind = *mcp::list_kind_of(call.request.method);
    if (call.request.session) {
        for (Reader* reader : readers_) {
            reader->on_listed(kind, call, answer);
        }
    }
    Fetch& fetch = fetches_[kind.index()];
    if (call.id != fetch.awaited) {
        return;
    }
    fetch.pages.push_back({std::string(answer.body), answer.is_error});
    fetch.bytes += answer.body.size();
    const bool has_room = fetch.pages.size() < fetch.limit.pages && fetch.bytes < fetch.limit.bytes;
    if (const auto cursor = answer.is_error ? "" : next_cursor(answer.body);
        !cursor.empty() && has_room) {
        fetch.awaited = server_.request(kind.list, json::object({{"cursor", cursor}}));
    } else {
        finish(kind, now);
    }
}

void ListCache::note_lost(const Call& call, Instant now) {
    const auto* kind = mcp::list_kind_of(call.request.method);
    if (kind != nullptr && call.id == fetches_[kind->index()].awaited) {
        fetches_[kind->index()].pages.clear();
        finish(*kind, now);
    }
}

void ListCache::finish(const mcp::ListKind& kind, Instant now) {
    ensure(is_fetching(kind));  // readers hear of each fetch once
    Fetch fetch = std::exchange(fetches_[kind.index()], Fetch{});
    const List list(kind, std::move(fetch.pages));
    const Fetched fetched{kind, list, fetch.bytes, fetch.first, fetch.awaited};
    if (std::ranges::any_of(readers_, [&](Reader* one) { return one->withholds(fetched, now); })) {
        fetches_[kind.index()] = {
            .limit = fetch.limit, .awaited = fetch.awaited, .is_withheld = true};
        return;
    }
    List& latest = latest_[kind.index()] = list;
    if (!list.digest() || fetch.bytes > fetch.limit.bytes) {
        latest.drop_pages();
    }
    for (Reader* reader : readers_) {
        reader->on_fetched(fetched, now);
    }
}

void ListCache::note_announcement(const mcp::ListKind& kind) {
    for (const auto& one : mcp::list_kinds) {
        if (one.announcement == kind.announcement) {
            outdate_fetch(one);
        }
    }
    for (Reader* reader : readers_) {
        reader->on_announced(kind);
    }
}

}  // namespace mcpvisor::routing
