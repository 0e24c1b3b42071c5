#include "dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::policy {
namespace {

using mcp::Method;
using routing::Request;

constexpr unsigned most_failed_starts = 3;

/// A notification or response that must not wait behind held requests.
bool is_urgent(const mcp::Message& message) {
    return message.kind == mcp::Message::Kind::response ||
           (!message.is_request() &&
            (message.method == Method::cancelled || message.method == Method::progress ||
             message.method == Method::initialized));
}

}  // namespace

void Dispatcher::join(SessionId session, SessionKind kind) {
    parts_.router.clients.add(session, role_of(kind));
}

void Dispatcher::greet(SessionId self, Instant now) {
    join(self, SessionKind::conversation);
    for (const auto& text : {mcp::own_hello(), mcp::notification(Method::initialized)}) {
        take(self, mcp::scan(text), {}, now);
    }
    leave(self, {});
}

void Dispatcher::receive(SessionId session, const mcp::Line& line, routing::StreamId stream,
                         Instant now) {
    mcp::unpack(line, [&](const mcp::Message& message) { take(session, message, stream, now); });
}

void Dispatcher::take(SessionId session, const mcp::Message& message, routing::StreamId stream,
                      Instant now) {
    Request request{.session = session,
                    .stream = stream,
                    .id = std::string(message.id),
                    .method = message.method,
                    .era = message.era(),
                    .arrived = now,
                    .needs = parts_.host.verdict().seen,
                    .awaits_task = message.task.starts_with('{'),
                    .is_continuation = parts_.router.continuations.has(message)};
    if (message.fault != mcp::Message::Fault::none) {
        reject(request, message);
    } else if (is_urgent(message)) {
        if (!cancel_held(session, message)) {
            const auto before = parts_.router.calls.load().awaited;
            parts_.router.pass_on(session, message, now);
            if (parts_.router.calls.load().awaited < before) {
                parts_.health.note_cancellation(now);
            }
        }
    } else {
        const auto amended =
            message.is_request() ? parts_.host.observer().began(request, message) : "";
        amended.empty() ? admit(std::move(request), message, now)
                        : admit(std::move(request), mcp::scan(amended), now);
    }
}

/// Returns the decision if that is to hold or refuse, and then leaves the request whole.
/// `message()` is called only where needed, so that one that goes on waiting isn't scanned again.
template <typename GetMessage>
std::optional<Decision> Dispatcher::follow_admission(Request& request, GetMessage message,
                                                     Instant now) {
    Decision decision = admission_.decide(request, Step::none, now);
    for (; decision.kind == Decision::Kind::step;
         decision = admission_.decide(request, decision.step, now)) {
        switch (decision.step) {
        case Step::none: break;
        case Step::try_profile:
            if (parts_.sleeper.answer(request, message(), now)) {
                return std::nullopt;
            }
            break;
        case Step::learn_roots: parts_.router.shared_roots.find_out(request, now); break;
        case Step::assume_modern:
            parts_.guests.note_sender(request.session);
            parts_.router.greeter.assume_modern(message());
            break;
        case Step::find_tool:
            request.is_early = parts_.router.warm_up.awaits_tool_of(message());
            break;
        case Step::list_tools: parts_.dev->tools().refresh_for(request, message(), now); break;
        }
    }
    if (decision.kind != Decision::Kind::forward) {
        return decision;
    }
    forward(std::move(request), message(), now);
    return std::nullopt;
}

void Dispatcher::admit(Request&& request, const mcp::Message& message, Instant now) {
    const auto decision =
        follow_admission(request, [&]() -> const mcp::Message& { return message; }, now);
    if (!decision) {
        return;
    }
    request.text = message.text;
    if (!answer_instead(request, *decision, now)) {
        held_.add(std::move(request));
    }
}

void Dispatcher::forward(Request&& request, const mcp::Message& message, Instant now) {
    if (request.is_notification()) {
        parts_.router.pass_on(request.session, message, now);
        return;
    }
    parts_.guests.note_sender(request.session);
    if (mcp::is_call(request.method)) {
        note_call(message, now);
        if (const auto& unbuilt = parts_.host.verdict().unbuilt; !unbuilt.empty()) {
            request.note =
                note_of(fmt::format("ran old code, as {}. Build it, and call again.", unbuilt));
        }
    }
    if (!is_routine(request)) {
        parts_.sleep_after.note_use();
    }
    if (request.method != Method::ping) {
        parts_.idle.note_work(now);
    }
    if (parts_.dev && parts_.dev->is_models_call(request)) {
        parts_.dev->forward(std::move(request), message, now);
    } else {
        parts_.router.forward(std::move(request), message, now);
    }
}

void Dispatcher::note_call(const mcp::Message& call, Instant now) {
    parts_.reload.note_call(now);
    parts_.memory.note_call(now);
    last_call_ = now;
    // That reads the tree, so it is done only where something hangs on it.
    const bool limits_heed_jobs =
        parts_.settings.lazy || parts_.settings.idle_stop || parts_.settings.max_memory;
    if (!parts_.jobs.is_watching() &&
        (limits_heed_jobs || !parts_.router.holdings.would_hold_after(call))) {
        parts_.jobs.note_first_call();
    }
}

/// For a request that can't go now. Returns false if it should wait.
bool Dispatcher::answer_instead(Request& request, const Decision& decision, Instant now) {
    routing::Clients& clients = parts_.router.clients;
    // Clients take a late or failed ping for the end of the session, which is alive and well.
    if (request.method == Method::ping && !request.is_notification() &&
        clients.at(request.session).is_initialized) {
        clients.answer(request, mcp::result(request.id, "{}"));
        return true;
    }
    const bool is_refused = decision.kind == Decision::Kind::refuse;
    const bool is_behind_calls =
        decision.wants.reload.new_process && parts_.reload.waits_for_calls(parts_.host.verdict());
    if (!is_refused && now < admission_.gives_up_at(request)) {
        if (is_behind_calls && now >= request.arrived + parts_.settings.drain_timeout) {
            request.note = note_of(
                "kept this call waiting: its code had changed, and the reload let an earlier call "
                "finish first.");
        }
        return false;
    }
    if (is_behind_calls && !parts_.host.is_debugged()) {
        fail(request, parts_.reporter.explain_wait(parts_.reload.describe_wait()));
        return true;
    }
    fail(request, parts_.reporter.explain(is_refused ? decision.refusal : Refusal::timed_out,
                                          now - request.arrived));
    return true;
}

std::string Dispatcher::note_of(std::string_view what) const {
    return std::string(mcp::signature) + parts_.reporter.explain(what);
}

void Dispatcher::fail(const Request& request, std::string_view why) {
    const bool is_broken = !parts_.machine.is_serving() && !parts_.machine.is_held_down();
    if (is_broken && parts_.dev && parts_.dev->stand_in(request)) {
        has_stood_in_ = true;
    } else {
        parts_.router.clients.fail(request, why);
    }
}

void Dispatcher::release(Instant now) {
    Wants wants;
    held_.sift([&](Request& request) {
        std::string text = std::exchange(request.text, {});
        const auto decision = follow_admission(request, [&] { return mcp::scan(text); }, now);
        if (!decision) {
            return true;
        }
        request.text = std::move(text);
        if (answer_instead(request, *decision, now)) {
            return true;
        }
        wants.add(decision->wants);
        wants.add({.deadline = admission_.gives_up_at(request)});
        if (const Instant long_wait = request.arrived + parts_.settings.drain_timeout;
            now < long_wait) {
            wants.add({.deadline = long_wait});
        }
        return false;
    });
    // Its client won't ask again, and must hear of the fix.
    wants.any_process |= std::exchange(has_stood_in_, false) && parts_.machine.is_asleep();
    wants_ = wants;
}

void Dispatcher::reject(Request& request, const mcp::Message& message) {
    using Kind = mcp::Message::Kind;
    const std::size_t limit = parts_.settings.max_message;
    const auto what = "the client's message " + mcp::describe_fault(message, limit);
    parts_.host.warn(Reason::protocol, what);
    if (message.kind == Kind::response) {
        parts_.router.pass_on(request.session, mcp::scan(mcp::own_error(message.id, what)),
                              request.arrived);
    } else if (message.kind != Kind::notification ||
               message.fault == mcp::Message::Fault::not_json) {
        parts_.host.observer().began(request, message);
        parts_.router.clients.answer(request, mcp::rejection(message, limit));
    }
}

bool Dispatcher::cancel_held(SessionId session, const mcp::Message& message) {
    if (message.method != Method::cancelled || !held_.has(session)) {
        return false;
    }
    const auto target = json::member(message.body, "requestId");
    bool found = false;
    held_.sift([&](const Request& request) {
        const bool is_target = !found && request.session == session && !request.is_notification() &&
                               json::same_scalar(request.id, target);
        if (is_target) {
            found = true;
            parts_.router.clients.abort(request, {.outcome = routing::Outcome::Kind::cancelled});
        }
        return is_target;
    });
    return found;
}

void Dispatcher::finish(SessionId session, Instant now) {
    parts_.router.server_requests.mute(session);
    finishing_.emplace(session, now + parts_.settings.drain_timeout);
}

Instant Dispatcher::end_finished(Instant now) {
    Instant deadline = never;
    std::erase_if(finishing_, [&](const auto& entry) {
        const auto [session, due] = entry;
        const bool awaits_answers =
            parts_.router.calls.load(session).awaited > 0 || held_.has_request(session);
        if (awaits_answers && now < due) {
            deadline = std::min(deadline, due);
            return false;
        }
        parts_.host.finished(
            session, fmt::format("had not answered {} after the client closed its input; keep "
                                 "that open, or raise drainTimeout (--drain-timeout)",
                                 format_duration(parts_.settings.drain_timeout)));
        return true;
    });
    return deadline;
}

void Dispatcher::leave(SessionId session, routing::Abort abort) {
    const auto why = abort.why.empty() ? std::string() : parts_.reporter.explain(abort.why);
    abort.why = why;
    if (parts_.settings.hang_timeout && parts_.router.calls.load(session).awaited > 0) {
        parts_.health.note_cancellation({});  // over HTTP, this is how a client gives up
    }
    abort_held(session, abort);
    routing::remove_session(parts_.router, session, abort);
    finishing_.erase(session);
    parts_.guests.forget(session);
    if (parts_.dev) {
        parts_.dev->tools().forget(session);
    }
}

void Dispatcher::turn_away(SessionId session, std::string_view why) {
    abort_held(session, {parts_.reporter.explain(why), routing::Outcome::Kind::server_failed});
}

void Dispatcher::abort_held(SessionId session, routing::Abort abort) {
    for (const Request& request : held_.take_all(session)) {
        if (!request.is_notification()) {
            parts_.router.clients.abort(request, abort);
        }
    }
}

Sessions::Move Dispatcher::move_out(SessionId session) {
    const auto loss = parts_.reporter.explain(
        "now serves this client from another process, as its roots differ from another client's. "
        "What it had in memory from earlier calls is gone; set up again whatever you rely on.");
    return {routing::pack(parts_.router, session, loss), held_.take_all(session),
            finishing_.contains(session) ? finishing_.at(session) : never};
}

void Dispatcher::move_in(SessionId session, Move move) {
    routing::unpack(parts_.router, session, std::move(move.belongings));
    for (Request& request : move.held) {
        held_.add(std::move(request));
    }
    if (move.finish_due != never) {
        finishing_.emplace(session, move.finish_due);
    }
}

void Dispatcher::write_off(Instant now) {
    const auto& ending = parts_.machine.ending();
    const auto& files = parts_.host.verdict();
    const auto& why = parts_.reporter.last_failure();
    // A failed start fails those who waited for it, unless a newer build may yet serve them.
    const bool start_failed = ending.is_failed_start();
    const bool may_be_fixed =
        !files.is_settled() || parts_.reload.is_stale(files) || files.obstacle;
    // Returns whether it may wait for another.
    const auto spend_a_start = [&](Request& request) {
        return may_be_fixed && ++request.failed_starts < most_failed_starts;
    };
    held_.sift([&](Request& request) {
        const bool was_for_it = parts_.reload.has_seen(request.needs) || !may_be_fixed;
        const bool fails = start_failed && was_for_it && !spend_a_start(request);
        if (fails) {
            fail(request, why);
        }
        return fails;
    });

    auto lost = parts_.router.write_off(now);
    for (Request& request : std::views::reverse(lost)) {
        bool goes_again = request.can_be_resent() && !parts_.machine.is_held_down();
        if (start_failed) {
            goes_again = goes_again && spend_a_start(request);
        } else if ((ending.is_failure && !ending.falls_back) || ending.reason == Reason::hung) {
            goes_again = goes_again && !std::exchange(request.is_retry, true);
        }
        goes_again ? held_.add_in_front(std::move(request)) : fail(request, why);
    }
}

}  // namespace mcpvisor::policy
