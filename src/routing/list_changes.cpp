#include "mcpvisor/routing/list_changes.hpp"

#include <set>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// A fresh process often announces its lists several times over as it sets itself up.
constexpr Duration coalescing_time = 1s;

/// Templates share the resources' announcement.
const mcp::ListKind& as_announced(const mcp::ListKind& kind) {
    return *mcp::list_kind_of(kind.announcement);
}

}  // namespace

std::string ListChanges::advertise(std::string result) {
    for (const auto& kind : mcp::list_kinds) {
        if (json::find(result, {"capabilities", kind.capability}).starts_with('{')) {
            result = json::with(result, {"capabilities", kind.capability, "listChanged"}, "true");
        }
    }
    return result;
}

void ListChanges::note_handshake(SessionId session, std::string_view result) {
    for (const auto& kind : mcp::list_kinds) {
        sessions_[session].announceable[kind.index()] =
            clients_.role_of(session).keeps_lists &&
            json::find(result, {"capabilities", kind.capability, "listChanged"}) == "true";
    }
}

void ListChanges::note_request(SessionId session, const mcp::ListKind& kind) {
    sessions_[session].told.reset(as_announced(kind).index());
    sessions_[session].requested.set(kind.index());
}

void ListChanges::note_made_up(SessionId session, const mcp::ListKind& kind) {
    note_request(session, kind);
    copies_[kind.index()].is_mixed = true;
}

void ListChanges::on_listed(const mcp::ListKind& kind, const Call& call,
                            const mcp::Message& answer) {
    if (!clients_.role_of(call.request.session).keeps_lists) {
        return;
    }
    const bool is_first_page = !answer.is_error && !asks_for_later_page(call.request.text);
    const auto digest = is_first_page ? digest_of_only_page(kind, answer.body) : std::nullopt;
    Copy& copy = copies_[kind.index()];
    copy.is_mixed |= copy.was_listed && copy.digest != digest && clients_.count() > 1;
    copy.digest = digest;
    copy.was_listed = true;
}

void ListChanges::note_stored(const PerList<List>& lists, Instant now) {
    are_foreign_ = true;
    for (const auto& kind : mcp::list_kinds) {
        Copy& copy = copies_[kind.index()];
        const List& list = lists[kind.index()];
        const auto theirs = copy.digest ? copy.digest : cache_.latest(kind).digest();
        if (copy.was_listed && theirs && list.digest() && theirs != list.digest() &&
            !list.pages().back().is_error) {
            copy.digest.reset();
            announce(kind, now);
        }
    }
    cache_.seed(lists);
}

ListChanges::Held ListChanges::held_by(SessionId session) const {
    const Session known = sessions_.contains(session) ? sessions_.at(session) : Session{};
    Held held{known.announceable, known.requested};
    for (const auto& kind : mcp::list_kinds) {
        const Copy& copy = copies_[kind.index()];
        held.digests[kind.index()] = copy.is_mixed ? std::nullopt : copy.digest;
    }
    return held;
}

void ListChanges::adopt(SessionId session, const Held& held, bool is_yet_to_start) {
    Session& newcomer = sessions_[session] = {held.announceable, held.requested};
    are_foreign_ |= is_yet_to_start;
    for (const auto& kind : mcp::list_kinds) {
        if (!held.requested[kind.index()]) {
            continue;
        }
        Copy& copy = copies_[kind.index()];
        if (!std::exchange(copy.was_listed, true) && is_yet_to_start) {
            copy.digest = held.digests[kind.index()];
        }
        const auto announced = as_announced(kind).index();
        const bool is_same = copy.digest && copy.digest == held.digests[kind.index()];
        if (!is_same && newcomer.announceable[announced] && !newcomer.told[announced]) {
            clients_.send(session, mcp::notification(kind.announcement));
            newcomer.told.set(announced);
        }
    }
}

bool ListChanges::is_news(SessionId session, const mcp::ListKind& kind, Instant now) {
    if (now >= coalesce_until_) {
        return true;
    }
    Lists& told = sessions_[session].told;
    if (told[kind.index()]) {
        return false;
    }
    told.set(kind.index());
    last_announcement_ = now;  // a restart of ours caused it
    return true;
}

void ListChanges::launched(bool is_successor) {
    for (auto& [id, session] : sessions_) {
        session.told.reset();
    }
    coalesce_until_ = is_successor ? never : coalesce_until_;
}

void ListChanges::review(bool is_reload, bool lists_may_change, Instant now) {
    coalesce_until_ = now + coalescing_time;
    const bool may_be_other_code = are_foreign_ || is_reload || lists_may_change;
    are_foreign_ = false;
    for (const auto& kind : mcp::list_kinds) {
        Copy& copy = copies_[kind.index()];
        if (may_be_other_code && copy.is_mixed) {
            copy.is_mixed = false;
            announce(kind, now);  // no list can be the same as several
        }
        const bool is_compared = begin_comparison(kind, may_be_other_code);
        const bool may_have_changed = copy.is_dynamic || (is_reload && matters(kind));
        copy.is_dynamic = false;
        if (may_have_changed && !is_compared) {
            announce(kind, now);
        }
    }
}

/// Returns whether `on_fetched` will tell if the new process has the clients' list.
bool ListChanges::begin_comparison(const mcp::ListKind& kind, bool is_worth_a_request) {
    Copy& copy = copies_[kind.index()];
    if (is_worth_a_request && copy.digest && handshake_.offers(kind)) {
        cache_.fetch(kind, ListCache::digest_of_one_page);
    }
    // Of a list that they got in pages, or not at all, the cache may know what the last one was.
    const auto last =
        matters(kind) && !copy.is_dynamic ? cache_.latest(kind).digest() : std::nullopt;
    const auto theirs = copy.digest ? copy.digest : last;
    // The profile's recorder has begun its fetches by now.
    copy.expected = cache_.is_fetching(kind) ? theirs : std::nullopt;
    return copy.expected.has_value();
}

void ListChanges::on_fetched(const ListCache::Fetched& fetched, Instant now) {
    Copy& copy = copies_[fetched.kind.index()];
    const auto expected = std::exchange(copy.expected, std::nullopt);
    if (!expected) {
        return;
    }
    // Those who hold another are told so now, and will have this one.
    if (const auto pages = fetched.list.pages(); copy.was_listed && !pages.empty()) {
        const bool is_one_page = pages.size() == 1 && !pages.front().is_error;
        copy.digest = is_one_page ? fetched.list.digest() : std::nullopt;
    }
    if (fetched.list.digest() != expected) {
        announce(fetched.kind, now);
    }
}

/// Templates matter only to one who has listed them.
bool ListChanges::matters(const mcp::ListKind& kind) const {
    return copies_[kind.index()].was_listed ||
           (handshake_.offers(kind) && kind.list != mcp::Method::list_templates);
}

void ListChanges::announce(const mcp::ListKind& kind, Instant now) {
    const auto index = as_announced(kind).index();
    std::set<SessionId> told;
    for (const auto& [id, session] : sessions_) {
        if (clients_.at(id).is_initialized && session.announceable[index] && !session.told[index]) {
            clients_.send(id, mcp::notification(kind.announcement));
            told.insert(id);
        }
    }
    for (const Request* listen : listens_.hearing_of(as_announced(kind))) {
        if (!sessions_[listen->session].told[index]) {
            listens_.notify(*listen, kind.announcement);
            told.insert(listen->session);
        }
    }
    for (const SessionId id : told) {
        sessions_[id].told.set(index);
        last_announcement_ = now;
    }
}

}  // namespace mcpvisor::routing
