#include "mcpvisor/policy/admission.hpp"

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

Decision Admission::decide(const routing::Request& request, const watch::Verdict& files,
                           Instant now) const {
    const routing::Clients& clients = router_.clients();
    const bool is_serving = machine_.is_serving();
    if (request.is_notification()) {
        return is_serving && router_.server().takes_messages() ? go : hold();
    }
    // A task, or a call of several legs, lives in the process that began it, however old that is.
    if ((mcp::is_task_query(request.method) || request.is_continuation) &&
        (is_serving || machine_.is_draining())) {
        return go;
    }
    if (request.method == mcp::Method::ping && clients.at(request.session).is_initialized) {
        return is_serving ? go : hold();
    }
    if (machine_.is_held_down()) {
        return refuse(Refusal::stopped);
    }
    const bool is_guest = clients.is_guest(request.session);
    if (is_guest ? must_guest_wait(request.session) : guests_.is_greeted_by_guest()) {
        return hold({.clients_process = !is_guest});
    }
    if (router_.shared_roots().match(request) != routing::SharedRoots::Match::same) {
        if (const auto decision = judge_roots(request, now)) {
            return *decision;
        }
    }
    if (is_serving && now < watchdog_.calls_wait_until() && mcp::is_call(request.method)) {
        return hold({.deadline = watchdog_.calls_wait_until()});
    }
    return judge_files(request, files, now);
}

Decision Admission::judge_files(const routing::Request& request, const watch::Verdict& files,
                                Instant now) const {
    const bool is_serving = machine_.is_serving();
    if (is_serving && (reload_.has_seen(request.needs) || is_echo(request))) {
        return go;
    }
    if (files.judged < request.needs) {
        return hold({.verdict = true});
    }
    if (files.obstacle) {
        return with_obstacle(request, files.obstacle, now);
    }
    return is_serving && !reload_.is_stale(files) ? go : without_process(request, files, now);
}

/// A client that is waiting gets to greet the process first.
bool Admission::must_guest_wait(SessionId guest) const {
    const auto is_clients = [&](const routing::Request& other) {
        return !other.is_notification() && !router_.clients().is_guest(other.session);
    };
    return guests_.is_evicted(guest) ||
           (router_.server().stage() == routing::ServerLink::Stage::unaddressed &&
            held_.has_any(is_clients));
}

/// For a request that may have other roots than the process. Nothing if that is no obstacle.
std::optional<Decision> Admission::judge_roots(const routing::Request& request, Instant now) const {
    const routing::SharedRoots& roots = router_.shared_roots();
    if (roots.match(request) == routing::SharedRoots::Match::unknown) {
        return hold();
    }
    if (settings_.share == config::Share::single && roots.is_in_use()) {
        // A client that can't set itself up gives up on the server for good.
        using enum mcp::Method;
        const bool sets_up = request.method == list_tools || request.method == list_prompts ||
                             request.method == set_level;
        return sets_up ? std::nullopt : std::optional(refuse(Refusal::other_roots));
    }
    // Its calls in flight get the time that a restart would give them.
    const Instant due = request.arrived + settings_.drain_timeout;
    if (now < due && router_.calls().load(request.session).awaited > 0) {
        return hold({.deadline = due});
    }
    return hold({.own_roots = request.session});
}

/// A list just after our own announcement was caused by it. If it caused a restart in turn, we
/// would be driving the loop ourselves.
bool Admission::is_echo(const routing::Request& request) const {
    const Duration lag = request.arrived - router_.lists().last_announcement();
    return lag > 0s && lag < echo_time && mcp::list_kind_of(request.method) != nullptr &&
           !router_.clients().is_guest(request.session);
}

Decision Admission::with_obstacle(const routing::Request& request, const watch::Obstacle& obstacle,
                                  Instant now) const {
    const bool has_failed = obstacle.kind == watch::Obstacle::Kind::build_failed;
    const Duration wait = settings_.dev && !mcp::is_call(request.method) ? dev_patience : patience;
    const Instant hopeless_at = obstacle.since + (has_failed ? 0s : wait);
    // A client that can't list its tools gives up on the server. A guest wants the truth.
    const bool needs_latest =
        mcp::is_call(request.method) || (mcp::list_kind_of(request.method) != nullptr &&
                                         router_.clients().is_guest(request.session));
    if (machine_.is_serving() && (now < hopeless_at || !needs_latest)) {
        return go;
    }
    return now < hopeless_at ? hold({.deadline = hopeless_at}) : refuse(Refusal::obstacle);
}

Decision Admission::without_process(const routing::Request& request, const watch::Verdict& files,
                                    Instant now) const {
    if (machine_.is_stuck()) {
        return refuse(Refusal::stuck);
    }
    const bool needs_newer = reload_.is_behind(files, request.needs);
    const Duration wait = settings_.dev ? 0s : patience;  // its author wants the error, not a retry
    const Instant launch = machine_.next_launch_on_demand(now);
    if (!needs_newer && launch - wait > now) {
        return refuse(Refusal::last_failure);
    }
    const bool hopes_for_mend = reload_.is_stale(files) && request.failed_starts > 0;
    return hold({.any_process = true,
                 .reload = {.new_process = needs_newer || hopes_for_mend},
                 .deadline = launch > now ? launch : never});
}

}  // namespace mcpvisor::policy
