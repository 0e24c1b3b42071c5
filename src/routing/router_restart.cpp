#include <utility>

#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {
namespace {

using mcp::Method;

/// A fresh process often announces its lists several times over as it sets itself up.
constexpr Duration coalescing_time = 1s;

std::string tagged(Method method, std::string_view listen, std::string_view uri = {}) {
    const auto meta = json::object({{mcp::meta::subscription, listen}});
    return mcp::notification(method, json::object({{"_meta", meta}, {"uri", uri}}));
}

}  // namespace

void Router::launched(bool is_reload) {
    stage_ = Stage::unaddressed;
    is_retired_ = false;
    is_confirmed_ = false;
    is_reload_ |= is_reload;
    is_successor_ = !hello_.empty() || !modern_meta_.empty();
    for (auto& [id, session] : sessions_) {
        session.told.reset();
    }
    if (is_successor_) {
        coalesce_until_ = never;
        greet();
    }
}

void Router::forget_greeting() {
    hello_.clear();
    modern_meta_.clear();
    welcome_.clear();
    hello_confirmed_ = false;
}

void Router::greet() {
    greeting_ = hello_.empty() ? ask_privately(Method::discover, {})
                               : ask_privately(Method::initialize, hello_);
}

void Router::greeted(Instant now) {
    if (!hello_.empty() && hello_confirmed_ && !std::exchange(is_confirmed_, true)) {
        send(mcp::notification(Method::initialized));
    }
    if (std::exchange(is_successor_, false)) {
        coalesce_until_ = now + coalescing_time;
        replay();
        review_lists(now);
    }
    is_reload_ = false;
}

void Router::replay() {
    if (const auto level = interests_.level()) {
        ask_privately(Method::set_level, json::object({{"level", json::quote(*level)}}));
    }
    for (const auto& uri : interests_.all_subscriptions()) {
        ask_privately(Method::subscribe, json::object({{"uri", json::quote(uri)}}));
    }
    for (const auto& [id, call] : calls_) {
        if (call.is_acknowledged) {
            send_call(id, mcp::scan(call.request.text));
        }
    }
}

/// A needless announcement can cost a client its prompt cache, so a list that clients have seen
/// is fetched and compared first. That goes for a crash too: the successor may have read an edit
/// that we have yet to hear of.
void Router::review_lists(Instant now) {
    const Lists dynamic = std::exchange(dynamic_, {});
    for (const auto& kind : mcp::list_kinds) {
        const auto index = index_of(kind);
        const bool is_offered = !json::find(welcome_, {"capabilities", kind.capability}).empty();
        const bool may_differ = is_reload_ || is_watched_;
        if (may_differ && mixed_[index]) {
            mixed_.reset(index);
            announce(kind, now);
        }
        if (may_differ && is_offered && listed_[index]) {
            calls_.at(ask_privately(kind.list, {})).expected = listed_[index];
            continue;
        }
        // Templates share the resources' announcement, and matter only to one who has listed them.
        const bool matters =
            ever_listed_[index] || (is_offered && kind.list != Method::list_templates);
        if ((is_reload_ && matters) || dynamic[index]) {
            announce(kind, now);
        }
    }
    if (is_reload_) {
        announce_resources();
    }
}

void Router::note_list(const Call& call, const mcp::Message& message, Instant now) {
    const auto& kind = *mcp::list_kind_of(call.request.method);
    const bool is_whole = !message.is_error &&
                          !json::member(message.body, "nextCursor").starts_with('"') &&
                          !json::find(call.request.text, {"params", "cursor"}).starts_with('"');
    auto& listed = listed_[index_of(kind)];
    const auto before = std::exchange(
        listed, is_whole ? std::optional(digest_of(json::member(message.body, kind.member)))
                         : std::nullopt);
    if (!call.expected && before && before != listed && client_count() > 1) {
        mixed_.set(index_of(kind));
    }
    ever_listed_.set(index_of(kind));
    if (call.expected && call.expected != listed) {
        announce(kind, now);
    }
}

void Router::note_list_lost(const Call& call, Instant now) {
    if (call.expected) {
        announce(*mcp::list_kind_of(call.request.method), now);
    }
}

void Router::announce(const mcp::ListKind& kind, Instant now) {
    const auto& announced = *mcp::list_kind_of(kind.announcement);
    const auto index = index_of(announced);
    std::map<SessionId, bool> to_tell;
    for (auto& [id, session] : sessions_) {
        to_tell[id] = !session.told[index];
        if (session.is_initialized && session.announceable[index] && to_tell[id]) {
            session.told.set(index);
            last_announcement_ = now;
            deliver(id, mcp::notification(kind.announcement));
        }
    }
    for (const auto& [id, call] : calls_) {
        const Request& listen = call.request;
        if (call.lists[index] && to_tell[listen.session]) {
            sessions_.at(listen.session).told.set(index);
            last_announcement_ = now;
            deliver(listen.session, tagged(kind.announcement, listen.id), listen.ticket);
        }
    }
}

void Router::announce_resources() {
    for (const auto& [id, session] : sessions_) {
        for (const auto& uri : interests_.subscriptions(id)) {
            deliver(id, mcp::notification(Method::resource_updated,
                                          json::object({{"uri", json::quote(uri)}})));
        }
    }
    for (const auto& [id, call] : calls_) {
        const Request& listen = call.request;
        const auto uris =
            json::find(listen.text, {"params", "notifications", "resourceSubscriptions"});
        for (const auto uri : json::elements(call.is_acknowledged ? uris : "")) {
            deliver(listen.session, tagged(Method::resource_updated, listen.id, uri),
                    listen.ticket);
        }
    }
}

/// Whether to pass on one of the server's own announcements.
bool Router::is_news(Session& session, const mcp::ListKind& kind, Instant now) {
    if (now >= coalesce_until_) {
        return true;
    }
    if (session.told[index_of(kind)]) {
        return false;
    }
    session.told.set(index_of(kind));
    last_announcement_ = now;  // a restart of ours caused it
    return true;
}

std::vector<Request> Router::write_off(Instant now) {
    stage_ = Stage::absent;
    greeting_ = {};
    goodbye_due_ = never;
    tasks_.finish_all();
    for (const auto& [id, ask] : std::exchange(asks_, {})) {
        const SessionId session = ask.request.session;
        deliver(session, mcp::cancellation(std::to_string(id.value), "the server has stopped"),
                ticket_for(session));
        outlet_.ask_ended(ask.request, {Outcome::Kind::connection_closed});
    }

    std::vector<Request> lost;
    for (auto found = calls_.begin(); found != calls_.end();) {
        const auto current = found++;
        if (current->second.is_acknowledged) {
            current->second.goodbye_due = never;
            continue;
        }
        const auto closed = close(current);
        Call& call = closed.mapped();
        note_list_lost(call, now);
        if (call.request.session) {
            lost.push_back(std::move(call.request));
        }
    }
    return lost;
}

}  // namespace mcpvisor::routing
