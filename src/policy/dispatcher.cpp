#include "mcpvisor/policy/dispatcher.hpp"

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
                    .is_continuation = parts_.router.continuations().has(message)};
    if (message.fault != mcp::Message::Fault::none) {
        reject(request, message);
    } else if (is_urgent(message)) {
        if (!cancel_held(session, message)) {
            const auto before = parts_.router.calls().load().awaited;
            parts_.router.pass_on(session, message, now);
            if (parts_.router.calls().load().awaited < before) {
                parts_.watchdog.note_cancellation(now);
            }
        }
    } else {
        const auto amended =
            message.is_request() ? parts_.host.observer().began(request, message) : "";
        amended.empty() ? admit(std::move(request), message, now)
                        : admit(std::move(request), mcp::scan(amended), now);
    }
}

/// Nothing if it has been answered from the profile.
std::optional<Decision> Dispatcher::decide(Request& request, const mcp::Message& message,
                                           Instant now) {
    if (parts_.sleeper.is_on_duty() && !parts_.guests.is_greeted_by_guest()) {
        switch (parts_.sleeper.offer(request, message, now)) {
        case Sleeper::Outcome::answered: return std::nullopt;
        case Sleeper::Outcome::awaits_verdict: return Decision{.wants = {.verdict = true}};
        case Sleeper::Outcome::needs_process: break;
        }
    }
    parts_.router.shared_roots().prepare_for(request, now);
    return admission_.decide(request, parts_.host.verdict(), now);
}

void Dispatcher::admit(Request&& request, const mcp::Message& message, Instant now) {
    const auto decision = decide(request, message, now);
    if (!decision ||
        (decision->kind == Decision::Kind::forward && forward(request, message, now))) {
        return;
    }
    request.text = message.text;
    if (!answer_instead(request, *decision, now)) {
        held_.add(std::move(request));
    }
}

/// Returns false, and leaves the request whole, if the process has yet to be greeted.
bool Dispatcher::forward(Request& request, const mcp::Message& message, Instant now) {
    routing::Router& router = parts_.router;
    if (request.is_notification()) {
        router.pass_on(request.session, message, now);
        return true;
    }
    if (router.server().stage() == routing::ServerLink::Stage::unaddressed &&
        router.clients().is_guest(request.session)) {
        parts_.guests.note_greeted_by_guest();
    }
    if (!router.prepare_for(request, message, now)) {
        return false;
    }
    if (mcp::is_call(request.method)) {
        note_call(message, now);
    }
    if (request.method != Method::ping) {
        parts_.idle.note_work(now);
    }
    router.forward(std::move(request), message, now);
    return true;
}

void Dispatcher::note_call(const mcp::Message& call, Instant now) {
    parts_.reload.note_call();
    parts_.watchdog.note_call(now);
    last_call_ = now;
    // That reads the tree, so it is done only where something hangs on it.
    if (!parts_.jobs.is_watching() && (parts_.settings.idle_stop || parts_.settings.max_memory ||
                                       !parts_.router.holdings().would_hold_after(call))) {
        parts_.jobs.note_first_call();
    }
}

/// For a request that can't go now. Returns false if it should wait.
bool Dispatcher::answer_instead(const Request& request, const Decision& decision, Instant now) {
    routing::Clients& clients = parts_.router.clients();
    // Clients take a late or failed ping for the end of the session, which is alive and well.
    if (request.method == Method::ping && !request.is_notification() &&
        clients.at(request.session).is_initialized) {
        clients.answer(request, mcp::result(request.id, "{}"));
        return true;
    }
    const bool is_refused = decision.kind == Decision::Kind::refuse;
    if (!is_refused && now < hold_deadline(request)) {
        return false;
    }
    fail(request, parts_.reporter.explain(is_refused ? decision.refusal : Refusal::timed_out,
                                          now - request.arrived));
    return true;
}

void Dispatcher::fail(const Request& request, std::string_view why) {
    const bool is_broken = !parts_.machine.is_serving() && !parts_.machine.is_held_down();
    if (is_broken && parts_.router.stand_in(request)) {
        has_stood_in_ = true;
    } else {
        parts_.router.clients().fail(request, why);
    }
}

Instant Dispatcher::hold_deadline(const Request& request) const {
    return request.arrived + parts_.settings.hold_timeout +
           (request.method == Method::initialize ? parts_.settings.start_timeout : 0s);
}

Wants Dispatcher::release(Instant now) {
    Wants wants;
    held_.sift([&](Request& request) {
        std::string text = std::exchange(request.text, {});
        // Only a sleeper looks into a message that has to wait.
        const bool is_asleep = parts_.sleeper.is_on_duty();
        const auto decision = decide(request, is_asleep ? mcp::scan(text) : mcp::Message(), now);
        const bool goes = decision && decision->kind == Decision::Kind::forward;
        if (!decision || (goes && forward(request, mcp::scan(text), now))) {
            return true;
        }
        request.text = std::move(text);
        wants.reload.this_process |= goes;
        if (answer_instead(request, *decision, now)) {
            return true;
        }
        wants.add(decision->wants);
        wants.add({.deadline = hold_deadline(request)});
        return false;
    });
    // Its client won't ask again, and must hear of the mend.
    wants.any_process |= std::exchange(has_stood_in_, false) && parts_.machine.is_asleep();
    return wants;
}

void Dispatcher::reject(Request& request, const mcp::Message& message) {
    using Kind = mcp::Message::Kind;
    const std::size_t limit = parts_.settings.max_message;
    const auto what = "the client's message " + mcp::describe_fault(message, limit);
    parts_.host.report(notice(Severity::warning, Reason::protocol, what));
    if (message.kind == Kind::response) {
        parts_.router.pass_on(request.session, mcp::scan(mcp::own_error(message.id, what)),
                              request.arrived);
    } else if (message.kind != Kind::notification ||
               message.fault == mcp::Message::Fault::not_json) {
        parts_.host.observer().began(request, message);
        parts_.router.clients().answer(request, mcp::rejection(message, limit));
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
            parts_.router.clients().abort(request, {.outcome = routing::Outcome::Kind::cancelled});
        }
        return is_target;
    });
    return found;
}

void Dispatcher::leave(SessionId session, routing::Abort abort) {
    if (!held_.has(session)) {
        return;
    }
    held_.sift([&](const Request& request) {
        if (request.session == session && !request.is_notification()) {
            parts_.router.clients().abort(request, abort);
        }
        return request.session == session;
    });
}

std::vector<Request> Dispatcher::move_out(SessionId session) {
    std::vector<Request> requests;
    held_.sift([&](Request& request) {
        const bool is_its = request.session == session;
        if (is_its) {
            requests.push_back(std::move(request));
        }
        return is_its;
    });
    return requests;
}

void Dispatcher::move_in(std::vector<Request> requests) {
    for (Request& request : requests) {
        held_.add(std::move(request));
    }
}

void Dispatcher::write_off(Instant now) {
    const auto& ending = parts_.machine.ending();
    const auto& files = parts_.host.verdict();
    const auto& why = parts_.reporter.last_failure();
    // A failed start fails those who waited for it, unless a newer build may yet serve them.
    const bool start_failed = ending.is_failure && !ending.was_ready;
    const bool may_be_mended =
        !files.is_settled() || parts_.reload.is_stale(files) || files.obstacle;
    const auto outlives_start = [&](Request& request) {
        return may_be_mended && ++request.failed_starts < most_failed_starts;
    };
    held_.sift([&](Request& request) {
        const bool was_for_it = parts_.reload.has_seen(request.needs) || !may_be_mended;
        const bool fails = start_failed && was_for_it && !outlives_start(request);
        if (fails) {
            fail(request, why);
        }
        return fails;
    });

    auto lost = parts_.router.write_off(now);
    for (Request& request : std::views::reverse(lost)) {
        bool goes_again = !request.text.empty() && !parts_.machine.is_held_down();
        if (start_failed) {
            goes_again = goes_again && outlives_start(request);
        } else if (ending.is_failure || ending.reason == Reason::hung) {
            goes_again = goes_again && !std::exchange(request.is_retry, true);
        }
        goes_again ? held_.add_in_front(std::move(request)) : fail(request, why);
    }
}

}  // namespace mcpvisor::policy
