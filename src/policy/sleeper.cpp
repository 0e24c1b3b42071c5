#include "sleeper.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::policy {
namespace {

using routing::Answer;
using routing::Audience;
using routing::Profile;

constexpr Duration time_between_looks = 50ms;
/// Our own start may have to follow, within our client's patience.
constexpr Duration longest_wait_for_listing = 3s;

/// Anything but a list's changes is named in an array.
bool listens_to_more_than_lists(const mcp::Message& request) {
    return request.method == mcp::Method::listen &&
           contains(json::canonical(json::member(request.body, "notifications")), "[\"");
}

Audience audience_of(const mcp::Message& request) {
    return Audience::of(request.era(),
                        request.method == mcp::Method::initialize ? request.body : request.meta);
}

Answer refusal_in(const std::string& response) {
    return {std::string(mcp::scan(response).body), true};
}

Answer not_offered(std::string_view what) {
    return refusal_in(mcp::own_error("0", "this server offers no " + std::string(what),
                                     mcp::ErrorCode::no_such_method));
}

}  // namespace

bool is_routine(const routing::Request& request) {
    using enum mcp::Method;
    switch (request.method) {
    case initialize:
    case discover:
    case listen:
    case ping:
    case set_level: return true;
    default: return mcp::list_kind_of(request.method) != nullptr;
    }
}

bool Sleeper::may_answer(const routing::Request& request) const {
    const bool has_no_process = machine_.is_asleep() && (settings_.lazy || settings_.idle_stop);
    if ((!has_no_process && !machine_.is_checking()) || !is_routine(request) ||
        !router_.clients.role_of(request.session).keeps_lists) {
        return false;
    }
    const bool is_legacy_method =
        request.method == mcp::Method::ping || request.method == mcp::Method::set_level;
    if (is_legacy_method && request.era != mcp::Era::legacy) {
        return false;
    }
    // Nobody waits for a check, but what it has found is the truth.
    const auto* const kind = mcp::list_kind_of(request.method);
    const Profile* const believed = belief_.profile();
    return has_no_process || !router_.server.takes_messages() || kind == nullptr ||
           !router_.recorder.has_listed(*kind) ||
           (believed != nullptr && !router_.lists.is_fetching(*kind) &&
            believed->list(*kind).digest() == router_.lists.latest(*kind).digest());
}

bool Sleeper::answer(routing::Request& request, const mcp::Message& message, Instant now) {
    routing::Clients& clients = router_.clients;
    if (listens_to_more_than_lists(message)) {
        return false;
    }
    if (message.method == mcp::Method::ping) {
        clients.answer(request, mcp::result(request.id, "{}"));
        return true;
    }
    if (message.method == mcp::Method::discover && refuses_probe(message, now)) {
        clients.answer(request, mcp::refuse_discovery(request.id));
        return true;
    }
    const Profile* const profile = profile_for(request, message, now);
    const auto answer = profile ? answer_in(*profile, message) : std::nullopt;
    if (!answer) {
        if (profile != nullptr) {
            next_miss_ = "its profile lacks " + std::string(mcp::name_of(message.method));
        }
        waits_for_listing(now);
        return false;
    }
    content_ = host_.verdict().content;
    judged_ = host_.verdict().judged;
    is_standing_by_ = false;
    if (!machine_.generation() && !std::exchange(has_told_of_sleep_, true)) {
        host_.report(notice(Severity::info, Reason::idle, "asleep until its first call"));
    }
    if (!answer->is_error) {
        host_.observer().found_in_profile(request);
    }
    router_.answer_asleep(std::move(request), message, *profile, *answer, now);
    return true;
}

bool Sleeper::must_wait(const routing::Request& request) const {
    if (next_look_ != never) {
        return may_answer(request);
    }
    const routing::SharedRoots& roots = router_.shared_roots;
    return belief_.heeds_roots() && mcp::list_kind_of(request.method) != nullptr &&
           router_.clients.at(request.session).gives_process_roots() && may_answer(request) &&
           (!roots.of_process() || roots.match(request) == routing::SharedRoots::Match::unknown);
}

Belief::Asker Sleeper::asker() const {
    return {router_.handshake.audience(), router_.shared_roots.of_process()};
}

const Profile* Sleeper::look_up(const Belief::Asker& asker, Instant now) {
    if (machine_.is_checking()) {
        const Profile* const checked = belief_.profile();
        const bool fits = checked != nullptr && checked->audience == asker.audience &&
                          checked->content == host_.verdict().content;
        return fits ? checked : nullptr;
    }
    const Profile* const profile = belief_.find(asker, now);
    doubt_ = profile ? belief_.match().why : "";
    next_miss_ = profile ? "" : belief_.match().why;
    return profile;
}

const Profile* Sleeper::profile_for(const routing::Request& request, const mcp::Message& message,
                                    Instant now) {
    routing::Handshake& handshake = router_.handshake;
    const auto& client = router_.clients.at(request.session);
    const bool is_greeting = message.method == mcp::Method::initialize;
    const bool skips_greeting = !is_greeting && message.era() == mcp::Era::legacy;
    if (handshake.is_legacy() ? is_greeting && client.has_handshake : skips_greeting) {
        return nullptr;
    }
    if (mcp::is_greeting(message.method) && handshake.era() != mcp::Era::unknown) {
        belief_.refresh();  // a newcomer may know of an edit
    }
    const auto look = [&] {
        return look_up(handshake.is_legacy() ? asker() : Belief::Asker{audience_of(message)}, now);
    };
    const Profile* const profile = look();
    // Stateless clients take turns, and the next start is for the one that has need of it.
    if (handshake.era() == mcp::Era::modern && message.era() == mcp::Era::modern &&
        machine_.is_asleep() && (profile == nullptr || !doubt_.empty())) {
        handshake.assume_modern(message);
    }
    if (profile == nullptr || !profile->heeds_roots || !client.gives_process_roots() ||
        mcp::list_kind_of(message.method) == nullptr) {
        return profile;
    }
    routing::SharedRoots& roots = router_.shared_roots;
    roots.expect();
    roots.find_out(request, now);
    if (roots.match(request) == routing::SharedRoots::Match::same) {
        roots.ask_holder(request.stream, now);
    }
    return roots.of_process() && roots.match(request) == routing::SharedRoots::Match::same
               ? look()
               : nullptr;
}

/// As the server would. A client that has used the handshake with it will fall back on that again.
bool Sleeper::refuses_probe(const mcp::Message& probe, Instant now) {
    if (const auto era = router_.handshake.era(); era != mcp::Era::unknown) {
        return era == mcp::Era::legacy;
    }
    const auto client = audience_of(probe).client;
    const auto known = belief_.audiences(now);
    const auto has_one_in = [&](mcp::Era era) {
        return std::ranges::any_of(known, [&](const Audience& one) {
            return one.era == era && (client.empty() || one.client == client);
        });
    };
    return has_one_in(mcp::Era::legacy) && !has_one_in(mcp::Era::modern) &&
           belief_.history(now).refuses_probe();
}

std::optional<Answer> Sleeper::answer_in(const Profile& profile,
                                         const mcp::Message& message) const {
    if (mcp::is_greeting(message.method)) {
        return profile.greeting.empty() ? refusal_in(mcp::refuse_discovery("0"))
                                        : Answer{profile.greeting};
    }
    if (message.method == mcp::Method::set_level &&
        json::find(profile.greeting, {"capabilities", "logging"}).empty()) {
        return not_offered("logging");
    }
    const auto* const kind = mcp::list_kind_of(message.method);
    if (kind == nullptr) {
        return Answer{message.method == mcp::Method::listen ? R"({"notifications":{}})" : "{}"};
    }
    const routing::List& list = profile.list(*kind);
    if (list.has_failed()) {
        return std::nullopt;
    }
    const auto* const page = list.page(json::member(message.body, "cursor"));
    if (page == nullptr) {
        return profile.offers(*kind) || !list.pages().empty()
                   ? std::nullopt
                   : std::optional(not_offered("such list"));
    }
    // Resources are often live data, which only `lazy` trades away.
    const bool may_be_stale = !settings_.lazy && kind->list == mcp::Method::list_resources &&
                              routing::has_items(*kind, page->body);
    return may_be_stale ? std::nullopt : std::optional(*page);
}

bool Sleeper::settle(Instant now) {
    const watch::Verdict& files = host_.verdict();
    is_standing_by_ &= machine_.is_asleep();
    next_look_ = next_look_ > now ? next_look_ : never;
    if (machine_.is_serving()) {
        last_roots_ = router_.shared_roots.of_process();
    }
    if (!machine_.is_asleep() || !files.is_settled() || files.building) {
        return false;
    }
    if (std::exchange(is_standing_by_, false)) {
        content_ = files.content;
        judged_ = files.judged;
        const bool has_none = belief_.audiences(now).empty();
        next_miss_ = has_none ? belief_.match().why : "";
        is_standing_by_ = has_none && waits_for_listing(now);
        return !is_standing_by_ && (has_none || files.obstacle);
    }
    if (content_ && files.changed <= judged_ && !files.obstacle) {
        content_ = files.content;  // the code is the same, whatever else is watched or written
    }
    if (settings_.lazy && content_ && content_ != files.content && !files.obstacle) {
        content_.reset();
        next_miss_ = "its code has changed";
        return true;
    }
    return have_roots_outdated_profile(now);
}

/// After a miss. A second start would be wasted, and might find its port or database taken.
bool Sleeper::waits_for_listing(Instant now) {
    const bool waits =
        settings_.lazy && !machine_.generation() && host_.profiles().is_being_listed();
    next_look_ = waits ? now + time_between_looks : never;
    if (waits) {
        belief_.refresh();
        waiting_since_ = std::min(waiting_since_, now);
        if (now >= waiting_since_ + longest_wait_for_listing &&
            !std::exchange(has_ended_listing_, true)) {
            host_.profiles().end_listing();
        }
    }
    return waits;
}

bool Sleeper::follows_roots() const {
    const Profile* const believed = belief_.profile();
    return machine_.is_asleep() && (believed ? *believed : router_.recorder.profile()).heeds_roots;
}

/// A server would ask for new roots at once, and announce what they change.
bool Sleeper::have_roots_outdated_profile(Instant now) {
    // One that has left no profile gave the clients their lists itself.
    const auto listed_under = belief_.profile() != nullptr ? belief_.roots() : last_roots_;
    if (!follows_roots() || !listed_under || !router_.shared_roots.is_in_use()) {
        return false;
    }
    router_.shared_roots.ask_holder({}, now);
    const auto roots = router_.shared_roots.of_process();
    if (!roots || roots == listed_under || look_up(asker(), now) != nullptr) {
        return false;
    }
    belief_.forget();
    return true;
}

void Sleeper::note_launch() {
    const Digest content = host_.verdict().content;
    const bool is_same_code = std::exchange(content_, content) == content;
    judged_ = host_.verdict().judged;
    doubt_.clear();
    miss_ = std::exchange(next_miss_, {});
    if (settings_.lazy && !miss_.empty() && machine_.cause() == Reason::demanded) {
        host_.report(notice(Severity::info, Reason::demanded, "starts with no call, as " + miss_));
    }
    if (machine_.cause() == Reason::requested) {
        return;  // a person may restart it for an upgrade
    }
    if (is_same_code) {
        router_.warm_up.expect_latest_tools();
    }
    const Profile* const profile = belief_.profile();
    if (profile != nullptr && profile->content == content &&
        profile->audience == router_.handshake.audience()) {
        router_.warm_up.expect(*profile);
    }
}

bool Sleeper::note_reconfigured() {
    belief_.forget();
    const bool was_told = std::exchange(content_, {}).has_value();
    const bool was_lazy = std::exchange(was_lazy_, settings_.lazy);
    return settings_.lazy ? was_told : was_lazy || (was_told && !machine_.generation());
}

}  // namespace mcpvisor::policy
