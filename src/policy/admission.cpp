#include "admission.hpp"

#include <algorithm>

namespace mcpvisor::policy {
namespace {

/// A request waits for a launch that is due this soon, and for a build that has taken this long.
constexpr Duration patience = 10s;
/// With `dev` we answer all but calls ourselves, and must do so before the client gives up.
constexpr Duration dev_patience = 2s;
constexpr Duration echo_time = 1s;

constexpr Decision go{Decision::Kind::forward};

constexpr Decision hold(Wants wants = {}) {
    return {.wants = wants};
}

constexpr Decision refuse(Refusal why) {
    return {Decision::Kind::refuse, why};
}

constexpr Decision first(Step step) {
    return {.kind = Decision::Kind::step, .step = step};
}

}  // namespace

void Wants::add(const Wants& more) {
    verdict |= more.verdict;
    any_process |= more.any_process;
    clients_process |= more.clients_process;
    reload.new_process |= more.reload.new_process;
    reload.this_process |= more.reload.this_process;
    own_roots = own_roots ? own_roots : more.own_roots;
    deadline = std::min(deadline, more.deadline);
}

Decision Admission::decide(const routing::Request& request, Step done, Instant now) const {
    if (request.is_notification()) {
        const bool is_for_sleeper =
            request.method == mcp::Method::roots_changed && parts_.sleeper.follows_roots();
        return is_for_sleeper || (machine_.is_serving() && router_.server.takes_messages())
                   ? go
                   : hold();
    }
    if (const auto decision = done < Step::try_profile ? judge_asleep(request) : std::nullopt) {
        return *decision;
    }
    if (done == Step::try_profile && parts_.sleeper.must_wait(request)) {
        return hold();
    }
    if (done < Step::learn_roots && router_.shared_roots.matter_to(request)) {
        return first(Step::learn_roots);
    }
    const Decision decision = judge_process(request, now);
    return decision.kind == Decision::Kind::forward ? judge_setup(request, done, now) : decision;
}

Instant Admission::gives_up_at(const routing::Request& request) const {
    const bool awaits_start = request.method == mcp::Method::initialize;
    return request.arrived + parts_.settings.hold_timeout +
           (awaits_start ? parts_.settings.start_timeout : 0s);
}

/// Nothing if the request needs a process. A profile is good only for the files as they are.
std::optional<Decision> Admission::judge_asleep(const routing::Request& request) const {
    if (!parts_.sleeper.may_answer(request) || parts_.guests.has_guests_handshake()) {
        return std::nullopt;
    }
    const watch::Verdict& files = parts_.host.verdict();
    if (request.method == mcp::Method::ping) {
        return first(Step::try_profile);
    }
    if (files.judged < request.needs) {
        return hold({.verdict = true});
    }
    return files.obstacle ? std::nullopt : std::optional(first(Step::try_profile));
}

/// Whether there is a process, and it is the right one for this request.
Decision Admission::judge_process(const routing::Request& request, Instant now) const {
    const routing::Clients::Session& sender = router_.clients.at(request.session);
    const bool is_serving = machine_.is_serving();
    // A task, or a call of several legs, lives in the process that began it, however old that is.
    const bool continues_work = mcp::is_task_query(request.method) || request.is_continuation;
    if (continues_work && (is_serving || machine_.is_draining())) {
        return go;
    }
    if (request.method == mcp::Method::ping && sender.is_initialized) {
        return is_serving ? go : hold();
    }
    if (machine_.is_held_down()) {
        return refuse(Refusal::stopped);
    }
    if (sender.role.is_client && parts_.guests.is_greeted_by_guest()) {
        return hold({.clients_process = true});
    }
    if (!sender.role.is_client && parts_.guests.must_guest_wait(request.session)) {
        return hold();
    }
    if (router_.shared_roots.match(request) != routing::SharedRoots::Match::same) {
        if (const auto decision = judge_roots(request, now)) {
            return *decision;
        }
    }
    if (is_serving && now < parts_.memory.calls_wait_until() && mcp::is_call(request.method)) {
        return hold({.deadline = parts_.memory.calls_wait_until()});
    }
    return judge_files(request, now);
}

Decision Admission::judge_files(const routing::Request& request, Instant now) const {
    const watch::Verdict& files = parts_.host.verdict();
    const bool is_serving = machine_.is_serving();
    if (is_serving && (parts_.reload.has_seen(request.needs) || is_echo(request))) {
        return go;
    }
    if (files.judged < request.needs) {
        return hold({.verdict = true});
    }
    if (files.obstacle) {
        return with_obstacle(request, files.obstacle, now);
    }
    if (parts_.reload.waits_for_calls(files) && !needs_latest(request)) {
        return go;
    }
    return is_serving && !parts_.reload.is_stale(files) ? go : without_process(request, files, now);
}

/// For a request that may have other roots than the process. Nothing if that is no obstacle.
std::optional<Decision> Admission::judge_roots(const routing::Request& request, Instant now) const {
    const routing::SharedRoots& roots = router_.shared_roots;
    if (roots.match(request) == routing::SharedRoots::Match::unknown) {
        return hold();
    }
    if (parts_.settings.share == config::Share::single && roots.is_in_use()) {
        // A client that can't set itself up gives up on the server for good.
        using enum mcp::Method;
        const bool sets_up = request.method == list_tools || request.method == list_prompts ||
                             request.method == set_level;
        return sets_up ? std::nullopt : std::optional(refuse(Refusal::other_roots));
    }
    // Its calls in flight get the time that a restart would give them.
    const Instant due = request.arrived + parts_.settings.drain_timeout;
    if (now < due && router_.calls.load(request.session).awaited > 0) {
        return hold({.deadline = due});
    }
    return hold({.own_roots = request.session});
}

/// A list just after our own announcement was caused by it. If it caused a restart in turn, we
/// would be driving the loop ourselves.
bool Admission::is_echo(const routing::Request& request) const {
    const Duration lag = request.arrived - router_.list_changes.last_announcement();
    return lag > 0s && lag < echo_time && mcp::list_kind_of(request.method) != nullptr &&
           router_.clients.role_of(request.session).keeps_lists;
}

/// A client that can't list its tools gives up on the server. One who keeps none wants the truth.
bool Admission::needs_latest(const routing::Request& request) const {
    return mcp::is_call(request.method) || (mcp::list_kind_of(request.method) != nullptr &&
                                            !router_.clients.role_of(request.session).keeps_lists);
}

Decision Admission::with_obstacle(const routing::Request& request, const watch::Obstacle& obstacle,
                                  Instant now) const {
    const bool has_failed = obstacle.kind == watch::Obstacle::Kind::build_failed;
    const Duration wait =
        parts_.settings.dev && !mcp::is_call(request.method) ? dev_patience : patience;
    const Instant hopeless_at = obstacle.since + (has_failed ? 0s : wait);
    if (machine_.is_serving() && (now < hopeless_at || !needs_latest(request))) {
        return go;
    }
    return now < hopeless_at ? hold({.deadline = hopeless_at}) : refuse(Refusal::obstacle);
}

Decision Admission::without_process(const routing::Request& request, const watch::Verdict& files,
                                    Instant now) const {
    if (machine_.is_stuck()) {
        return refuse(Refusal::stuck);
    }
    const bool needs_newer = parts_.reload.is_behind(files, request.needs);
    const Duration wait =
        parts_.settings.dev ? 0s : patience;  // its author wants the error, not a retry
    const Instant launch = machine_.next_launch_on_demand(now);
    if (!needs_newer && launch - wait > now) {
        return refuse(Refusal::last_failure);
    }
    const bool hopes_for_fix = parts_.reload.is_stale(files) && request.failed_starts > 0;
    return hold({.any_process = true,
                 .reload = {.new_process = needs_newer || hopes_for_fix},
                 .deadline = launch > now ? launch : never});
}

/// For the right process: whether it has been told all that it needs for this request.
Decision Admission::judge_setup(const routing::Request& request, Step done, Instant now) const {
    const auto wait = [](Instant until = never) {
        return hold({.reload = {.this_process = true}, .deadline = until});
    };
    const routing::ServerLink& server = router_.server;
    if (!server.is_open()) {
        return wait();
    }
    if (server.greeting()) {
        // A client whose probe met silence falls back to the handshake.
        const bool falls_back =
            request.method == mcp::Method::initialize && server.is_greeting_by_discovery();
        return falls_back ? go : wait();
    }
    const bool shows_modern =
        request.era == mcp::Era::modern && request.method != mcp::Method::discover;
    if (shows_modern && router_.handshake.era() == mcp::Era::unknown) {
        return first(Step::assume_modern);
    }
    if (router_.roots_wait.is_waiting() && mcp::is_call(request.method)) {
        return wait();
    }
    if (router_.warm_up.awaits_tools() && request.method == mcp::Method::call_tool) {
        if (done < Step::find_tool) {
            return first(Step::find_tool);
        }
        if (request.is_early) {
            return wait();
        }
    }
    if (!parts_.dev || !parts_.dev->is_models_call(request) || request.is_continuation) {
        return go;
    }
    if (done < Step::list_tools) {
        return first(Step::list_tools);
    }
    const Instant listed_by = parts_.dev->tools().expected_by();
    return now < listed_by ? wait(listed_by) : go;
}

}  // namespace mcpvisor::policy
