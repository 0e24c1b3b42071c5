#include "mcpvisor/routing/list_cache.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::routing {

void ListCache::fetch(const mcp::ListKind& kind, Limit limit) {
    Fetch& fetch = fetches_[kind.index()];
    fetch.limit = {std::max(fetch.limit.pages, limit.pages),
                   std::max(fetch.limit.bytes, limit.bytes)};
    if (!fetch.awaited || fetch.is_outdated) {
        server_.abandon(fetch.awaited);
        const CallId id = server_.request(kind.list);
        fetch = {.limit = fetch.limit, .first = id, .awaited = id};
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
    Fetch fetch = std::exchange(fetches_[kind.index()], Fetch{});
    const List list(kind, std::move(fetch.pages));
    List& latest = latest_[kind.index()] = list;
    if (!list.digest() || fetch.bytes > fetch.limit.bytes) {
        latest.drop_pages();
    }
    for (Reader* reader : readers_) {
        reader->on_fetched({kind, list, fetch.first, fetch.awaited}, now);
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
