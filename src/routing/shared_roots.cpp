#include "mcpvisor/routing/shared_roots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// Those of a client that has none or no such capability, and of a process that was given an error.
constexpr Digest no_roots{};

/// The server's questions get numbers, so these can't be mistaken for them.
constexpr std::string_view question_prefix = "\"mcpvisor-roots-";

std::string question_id(std::uint64_t number) {
    return fmt::format("{}{}\"", question_prefix, number);
}

/// Their order counts, as some servers work in the first. Their names are only labels.
Digest roots_in(const mcp::Message& response) {
    Digest digest = no_roots;
    for (const auto root : json::elements(json::member(response.body, "roots"))) {
        const auto uri = json::member(root, "uri");
        digest = digest_of(json::text_of(uri.empty() ? root : uri), digest);
    }
    return digest;
}

Digest roots_unlike_any_other(SessionId session) {
    return digest_of(fmt::format("session {}", session.value));
}

}  // namespace

bool SharedRoots::depends_on_roots(const Request& request) {
    return !request.is_notification() && !mcp::is_greeting(request.method) &&
           request.method != mcp::Method::ping && !mcp::is_task_query(request.method);
}

SharedRoots::Match SharedRoots::match(SessionId session) const {
    if (!claim_ || claim_->holder == session || !clients_.at(session).gives_process_roots()) {
        return Match::same;
    }
    const auto theirs = of(session);
    if (!theirs || !claim_->roots) {
        return Match::unknown;
    }
    return theirs == claim_->roots ? Match::same : Match::other;
}

bool SharedRoots::is_in_use(SessionId except) const {
    return std::ranges::any_of(clients_.all(), [&](const auto& entry) {
        return entry.first != except && entry.second.gives_process_roots() &&
               match(entry.first) == Match::same;
    });
}

std::optional<Digest> SharedRoots::of(SessionId session) const {
    const auto found = sessions_.find(session);
    return found == sessions_.end() ? std::nullopt : found->second.roots;
}

void SharedRoots::find_out(const Request& request, Instant now) {
    const SessionId session = request.session;
    if (!claim_ && clients_.at(session).gives_process_roots()) {
        claim_ = {session, of(session)};
    } else if (claim_ && match(session) == Match::unknown) {
        ask_holder(calls_.likely_stream(claim_->holder), now);
        ask(session, request.stream, now);
    }
}

void SharedRoots::ask_holder(StreamId stream, Instant now) {
    if (claim_ && !claim_->roots) {
        ask(claim_->holder, stream, now);
    }
}

void SharedRoots::ask(SessionId session, StreamId stream, Instant now) {
    Session& known = sessions_[session];
    if (known.roots || known.question != 0) {
        return;
    }
    if (const auto& client = clients_.at(session); !client.has_roots || client.is_mute) {
        learn(session, client.has_roots ? roots_unlike_any_other(session) : no_roots);
        return;
    }
    known.question = ++last_question_;
    known.due = now + time_to_answer;
    review_deadline();
    const auto text = mcp::request(question_id(known.question), mcp::Method::list_roots, {});
    clients_.ask(session, std::array{std::string_view(text)}, stream);
}

void SharedRoots::learn(SessionId session, Digest roots) {
    Session& known = sessions_[session];
    known.roots = roots;
    known.due = never;
    review_deadline();
    if (claim_ && claim_->holder == session && (!claim_->roots || stage_ == Stage::unasked)) {
        claim_->roots = roots;
    }
}

bool SharedRoots::take_answer(SessionId session, const mcp::Message& response) {
    if (!response.id.starts_with(question_prefix)) {
        return false;
    }
    const auto found = sessions_.find(session);
    if (found != sessions_.end() && response.id == question_id(found->second.question)) {
        found->second.question = 0;
        learn(session, roots_in(response));
    }
    return true;
}

bool SharedRoots::note_change(SessionId session) {
    const bool is_its_alone = match(session) == Match::same && !is_in_use(session);
    sessions_.erase(session);
    review_deadline();
    if (!claim_) {
        return true;
    }
    if (is_its_alone) {
        claim_ = {session, stage_ == Stage::unasked ? std::nullopt : claim_->roots};
    } else if (claim_->holder == session) {
        claim_ = {{}, claim_->roots.value_or(no_roots)};
    }
    return is_its_alone;
}

void SharedRoots::adopt(SessionId session, std::optional<Digest> roots) {
    is_expected_ = true;
    sessions_[session].roots = roots;
    claim_ = claim_.value_or(Claim{session, roots});
}

void SharedRoots::forget(SessionId session) {
    sessions_.erase(session);
    review_deadline();
    if (claim_ && claim_->holder == session) {
        claim_ = {{}, claim_->roots.value_or(no_roots)};
    }
    if (claim_ && stage_ == Stage::unasked && !is_in_use(session)) {
        claim_.reset();
    }
}

SessionId SharedRoots::choose() const {
    auto clients = clients_.each();
    // One with a call in flight is the likely cause, and is sure to have a stream open.
    const auto fitness = [&](const auto& entry) {
        const auto& [id, client] = entry;
        return std::tuple(!client.is_mute, client.has_handshake, match(id) == Match::same,
                          client.is_initialized, calls_.load(id).awaited > 0,
                          claim_ && claim_->holder == id);
    };
    return clients.empty() ? SessionId{} : std::ranges::max_element(clients, {}, fitness)->first;
}

void SharedRoots::note_question(SessionId session) {
    is_expected_ = true;
    stage_ = std::max(stage_, Stage::asking);
    if (!claim_ || match(session) != Match::same) {
        claim_ = {session, of(session)};
        stage_ = Stage::asking;
    }
}

void SharedRoots::note_answer(SessionId session, const mcp::Message& response) {
    const Digest roots = roots_in(response);
    stage_ = of_process() == roots ? stage_ : Stage::asking;
    claim_ = {session, roots};
    learn(session, roots);
}

bool SharedRoots::try_to_give(Instant now) {
    if (stage_ == Stage::given) {
        return true;
    }
    const auto is_in_doubt = [&](const Call& call) {
        return mcp::is_call(call.request.method) && call.request.session &&
               match(call.request.session) != Match::same;
    };
    for (const CallId id : calls_.select(is_in_doubt)) {
        find_out(calls_.at(id).request, now);
    }
    stage_ = calls_.select(is_in_doubt).empty() ? Stage::given : stage_;
    return stage_ == Stage::given;
}

void SharedRoots::note_refusal(SessionId session) {
    is_expected_ = true;
    if (stage_ != Stage::given) {
        stage_ = Stage::asking;
        claim_ = {session, no_roots};
    }
}

void SharedRoots::launched() {
    stage_ = Stage::unasked;
    if (!is_in_use()) {
        claim_.reset();
    }
}

void SharedRoots::lost() {
    stage_ = Stage::unasked;
    if (claim_ && claim_->holder) {
        claim_->roots = of(claim_->holder);  // they may have changed since it last asked
    }
}

void SharedRoots::tick(Instant now) {
    if (now < deadline_) {
        return;
    }
    for (const auto& [id, session] : sessions_) {
        if (now >= session.due) {
            learn(id, roots_unlike_any_other(id));
        }
    }
}

}  // namespace mcpvisor::routing
