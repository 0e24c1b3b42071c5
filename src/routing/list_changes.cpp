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
            !clients_.is_guest(session) &&
            json::find(result, {"capabilities", kind.capability, "listChanged"}) == "true";
    }
}

void ListChanges::note_request(SessionId session, const mcp::ListKind& kind) {
    sessions_[session].told.reset(as_announced(kind).index());
    sessions_[session].requested.set(kind.index());
}

ListChanges::Held ListChanges::held_by(SessionId session) const {
    Held held{sessions_.contains(session) ? sessions_.at(session).requested : Lists{}};
    for (const auto& kind : mcp::list_kinds) {
        held.digests[kind.index()] = mixed_[kind.index()] ? std::nullopt : listed_[kind.index()];
    }
    return held;
}

void ListChanges::adopt(SessionId session, const Held& held, bool is_yet_to_start) {
    Session& newcomer = sessions_[session];
    newcomer.requested = held.requested;
    for (const auto& kind : mcp::list_kinds) {
        const auto index = kind.index();
        if (!held.requested[index]) {
            continue;
        }
        if (is_yet_to_start && !ever_listed_[index]) {
            listed_[index] = held.digests[index];
        }
        ever_listed_.set(index);
        const auto announced = as_announced(kind).index();
        const bool is_same = listed_[index] && listed_[index] == held.digests[index];
        if (!is_same && newcomer.announceable[announced] && !newcomer.told[announced]) {
            clients_.send(session, mcp::notification(kind.announcement));
            newcomer.told.set(announced);
        }
    }
}

void ListChanges::note_answer(const Call& call, const mcp::Message& answer, Instant now) {
    const auto& kind = *mcp::list_kind_of(call.request.method);
    if (recorder_.note_answer(call, answer) && !expected_.contains(call.id) && matters(kind)) {
        announce(kind, now);
    }
    if (call.request.session ? clients_.is_guest(call.request.session)
                             : !expected_.contains(call.id)) {
        return;
    }
    const bool is_whole = !answer.is_error && next_cursor(answer.body).empty() &&
                          !json::find(call.request.text, {"params", "cursor"}).starts_with('"');
    auto& listed = listed_[kind.index()];
    const auto before = std::exchange(
        listed,
        is_whole ? std::optional(digest_of(json::member(answer.body, kind.member))) : std::nullopt);
    ever_listed_.set(kind.index());
    if (const auto expected = expected_.extract(call.id)) {
        if (expected.mapped() != listed) {
            announce(kind, now);
        }
    } else if (before && before != listed && clients_.count() > 1) {
        mixed_.set(kind.index());
    }
}

void ListChanges::note_lost(const Call& call, Instant now) {
    // What it was to be compared with may have changed, and we will never know.
    const auto* kind = mcp::list_kind_of(call.request.method);
    if (expected_.erase(call.id) > 0 || (kind != nullptr && !call.request.session &&
                                         recorder_.is_comparing(*kind) && matters(*kind))) {
        announce(*kind, now);
    }
}

void ListChanges::note_announcement(const mcp::ListKind& kind) {
    dynamic_.set(kind.index());
    recorder_.note_announcement(kind);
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

void ListChanges::review(bool is_reload, bool may_differ, Instant now) {
    coalesce_until_ = now + coalescing_time;
    const Lists dynamic = std::exchange(dynamic_, {});
    for (const auto& kind : mcp::list_kinds) {
        const auto index = kind.index();
        const bool is_offered = handshake_.offers(kind);
        if (may_differ && mixed_[index]) {
            mixed_.reset(index);
            announce(kind, now);
        }
        if (may_differ && is_offered && listed_[index]) {
            expected_[recorder_.first_page(kind)] = *listed_[index];
            continue;
        }
        if ((is_reload && matters(kind) && !recorder_.is_comparing(kind)) || dynamic[index]) {
            announce(kind, now);
        }
    }
}

/// Templates matter only to one who has listed them.
bool ListChanges::matters(const mcp::ListKind& kind) const {
    return ever_listed_[kind.index()] ||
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
