#include "mcpvisor/policy/relay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::policy {

using lifecycle::Effect;
using lifecycle::News;
using Stage = routing::ServerLink::Stage;

Relay::Relay(const Options& options, const config::Settings& settings, Host& host)
    : settings_(settings),
      host_(host),
      is_proxy_(options.is_proxy),
      router_(host, options.is_watched || settings.lazy || settings.dev, options.bounds),
      reporter_(options.name, machine_, settings, host, is_proxy_),
      dispatcher_({settings, host, machine_, router_, reload_, idle_, jobs_, watchdog_, guests_,
                   sleeper_, reporter_},
                  options.bounds.held_bytes) {
    router_.set_dev(settings.dev);
}

void Relay::join(SessionId session, SessionKind kind) {
    if (kind == SessionKind::guest) {
        router_.clients().add_guest(session);
        return;
    }
    router_.clients().add(session);
    if (kind == SessionKind::one_request) {
        router_.clients().at(session).is_stateless = true;
        router_.mute(session);
    }
}

void Relay::greet(SessionId self, Instant now) {
    join(self);
    for (const auto& line : {mcp::own_hello(), mcp::notification(mcp::Method::initialized)}) {
        from_client(self, {line}, {}, now);
    }
    leave(self);
}

void Relay::from_client(SessionId session, const mcp::Line& line, routing::StreamId stream,
                        Instant now) {
    mcp::unpack(line, [&](const mcp::Message& message) {
        dispatcher_.take(session, message, stream, now);
    });
}

void Relay::from_server(const mcp::Line& line, Instant now) {
    using Fault = mcp::Message::Fault;
    watchdog_.note_output(now);
    if (router_.has_calls()) {
        reload_.note_work(now);
    }
    if (router_.is_working()) {
        idle_.note_work(now);
    }

    mcp::unpack(line, [&](const mcp::Message& message) {
        if (message.fault == Fault::too_long || message.fault == Fault::too_deep) {
            const auto what =
                "sent a message that " + mcp::describe_fault(message, settings_.max_message);
            host_.report(notice(Severity::warning, Reason::protocol, what));
            router_.drop_from_server(message, reporter_.explain(what), now);
            return;
        }
        if (message.fault == Fault::not_json && message.kind == mcp::Message::Kind::response) {
            router_.drop_from_server(message, reporter_.explain("sent an answer that is not JSON"),
                                     now);
        }
        router_.from_server(message, now);
    });
    follow_stage(now);
}

void Relay::finish(SessionId session, Instant now) {
    router_.mute(session);
    finishing_.emplace(session, now + settings_.drain_timeout);
}

void Relay::leave(SessionId session, routing::Abort abort) {
    const auto why = abort.why.empty() ? std::string() : reporter_.explain(abort.why);
    abort.why = why;
    if (settings_.hang_timeout && router_.calls().load(session).awaited > 0) {
        watchdog_.note_cancellation({});  // over HTTP, this is how a client gives up
    }
    dispatcher_.leave(session, abort);
    router_.leave(session, abort);
    finishing_.erase(session);
    guests_.forget(session);
}

Relay::Move Relay::move_out(SessionId session) {
    const auto loss = reporter_.explain(
        "now serves this client from another process, as its roots differ from another client's. "
        "What it had in memory from earlier calls is gone; set up again whatever you rely on.");
    return {router_.move_out(session, loss), dispatcher_.move_out(session),
            finishing_.contains(session) ? finishing_.at(session) : never};
}

void Relay::move_in(SessionId session, Move move) {
    router_.move_in(session, std::move(move.session));
    dispatcher_.move_in(std::move(move.held));
    if (move.finish_due != never) {
        finishing_.emplace(session, move.finish_due);
    }
}

void Relay::turn_away(SessionId session, std::string_view why) {
    dispatcher_.leave(session, {reporter_.explain(why), routing::Outcome::Kind::server_failed});
}

void Relay::reconfigure(bool is_watched, Instant now) {
    router_.set_watched(is_watched || settings_.lazy || settings_.dev);
    router_.set_dev(settings_.dev);
    reload_.note_reconfigured();
    const bool wakes = sleeper_.note_reconfigured();
    if (!machine_.is_held_down() && (wakes || !machine_.is_asleep())) {
        step(lifecycle::Restart{Reason::config_changed}, now);
    }
}

void Relay::spawn_failed(Generation generation, std::string why, Instant now) {
    reporter_.set_detail(std::move(why));
    step(News{News::What::spawn_failed, generation}, now);
}

InstanceStatus Relay::status() const {
    using Discovery = routing::ServerLink::Discovery;
    const Discovery discovery = router_.server().discovery();
    const bool is_greeting = machine_.is_booting() && router_.server().stage() == Stage::addressed;
    return {
        .state = machine_.state(),
        .generation = machine_.generation(),
        .roots = router_.shared_roots().of_process(),
        .has_process = machine_.has_process(),
        .is_serving = machine_.is_serving(),
        .is_draining = machine_.is_draining(),
        .is_stuck = machine_.is_stuck(),
        .is_held_down = machine_.is_held_down(),
        .is_asleep = machine_.is_asleep() && !machine_.has_process() && !sleeper_.is_undecided(),
        .is_unresponsive =
            machine_.state() == lifecycle::State::ready && watchdog_.is_unresponsive(),
        .is_unaddressed = machine_.is_booting() && !is_greeting,
        .is_greeting = is_greeting,
        .lacks_discovery = discovery == Discovery::refused || discovery == Discovery::ignored,
        .launched_at = machine_.launched_at(),
        .ready_at = reload_.ready_at(),
        .next_launch = machine_.next_launch(),
        .last_call = dispatcher_.last_call(),
        .oldest_call = router_.has_calls() ? router_.calls().oldest() : never,
        .in_flight = router_.calls().load().awaited,
        .running = reload_.running(),
        .ending = machine_.ending(),
        .last_ending = reporter_.last_ending(),
        .last_failure = reporter_.last_failure(),
        .profile_miss = machine_.is_asleep() ? std::string_view() : sleeper_.miss()};
}

void Relay::begin(Instant now) {
    settings_.lazy ? sleeper_.stand_by() : step(lifecycle::Start{}, now);
}

void Relay::step(const lifecycle::Input& input, Instant now) {
    reload_.note_input(input);
    if (std::holds_alternative<lifecycle::Restart>(input)) {
        reporter_.restarting(now);
    }
    // With no drainTimeout, a drain is over in the very step that begins it.
    const bool may_time_out =
        now >= machine_.deadline() ||
        (settings_.drain_timeout == 0s && std::holds_alternative<lifecycle::Restart>(input));
    const lifecycle::Facts facts{now, router_.is_busy(), false,
                                 may_time_out && host_.is_debugged()};
    // A launch takes a step of its own, so that its facts are those after the input.
    for (const Effect effect : machine_.step(input, facts)) {
        perform(effect, now);
    }
    if (may_launch(now)) {
        for (const Effect effect : machine_.step(lifecycle::Tick{}, {now, false, true})) {
            perform(effect, now);
        }
    }
    reporter_.follow(now);
}

bool Relay::may_launch(Instant now) const {
    if (machine_.has_process() || machine_.next_launch() > now) {
        return false;
    }
    const auto& files = host_.verdict();
    // A process that began before a new watcher's first scan would be stale as soon as that ended.
    const bool may_hurry = wants_.any_process && files.judged;
    return !files.obstacle && !files.building && (files.is_settled() || may_hurry) &&
           host_.may_launch();
}

void Relay::perform(Effect effect, Instant now) {
    switch (effect) {
    case Effect::launch: launch(now); return;
    case Effect::write_off: write_off(now); return;
    case Effect::close_input:
        router_.server().close();
        if (!router_.holdings().any() && jobs_.any()) {  // by the write-off, they may be gone
            router_.holdings().note_new_child();
        }
        break;
    case Effect::kill: reporter_.killing(); break;
    case Effect::terminate: break;
    }
    host_.perform(effect, machine_.generation());
}

void Relay::launch(Instant now) {
    host_.perform(Effect::launch, machine_.generation());
    auto launch = reload_.note_launch(host_.verdict(), now);
    reporter_.launched(std::move(launch.changes), launch.own_writes);
    if (const auto& guests = router_.clients().guests(); guests_.note_launch(guests)) {
        router_.forget_handshake();
        for (const SessionId guest : guests) {
            host_.finished(guest, "was started anew for a client that has just come; try again");
        }
    }
    stage_ = Stage::unaddressed;
    discovery_.cancel();
    sleeper_.note_launch();
    jobs_.note_launch();
    watchdog_.note_launch();
    router_.launched(launch.is_reload || is_proxy_);
}

void Relay::write_off(Instant now) {
    reload_.note_end(now);
    reporter_.ended(now);
    if (machine_.ending().is_failure && !machine_.ending().was_ready) {
        sleeper_.note_failed_start();
    }
    if (const auto why = reporter_.explain_loss(); !why.empty() && router_.holdings().any()) {
        router_.losses().note_loss(why);
    }
    dispatcher_.write_off(now);
}

/// Tells the lifecycle how far the conversation with a new process has come.
void Relay::follow_stage(Instant now) {
    const Stage stage = router_.server().stage();
    if (std::exchange(stage_, stage) == stage) {
        return;
    }
    if (stage == Stage::addressed) {
        step(News{News::What::addressed, machine_.generation()}, now);
    } else if (stage == Stage::answered) {
        reload_.note_ready(now);
        idle_.note_work(now);
        call_timeout_.forgive(now);
        step(News{News::What::answered, machine_.generation()}, now);
    } else if (stage == Stage::refused) {
        reporter_.set_detail(router_.server().refusal());
        step(News{News::What::refused, machine_.generation()}, now);
    }
}

Instant Relay::settle(Instant now) {
    router_.tick(now);
    // Each of these can make another possible; the lifecycle's state shows when none has.
    const auto progress = [&] {
        return std::tuple(machine_.state(), machine_.generation(), router_.server().stage(),
                          router_.server().greeting(), watchdog_.calls_wait_until());
    };
    for (;;) {
        const auto before = progress();
        release_held(now);
        follow_stage(now);
        const Instant due =
            std::min({consider_calls(now), finish_sessions(now), consider_discovery(now),
                      consider_reload(now), consider_idleness(now), consider_health(now)});
        step(lifecycle::Tick{}, now);
        if (progress() == before) {
            return std::min({due, wants_.deadline, machine_.deadline(), router_.deadline()});
        }
    }
}

void Relay::release_held(Instant now) {
    wants_ = dispatcher_.release(now);
    if (wants_.verdict || host_.verdict().judged < reload_.awaited()) {
        host_.hurry_verdict();
    }
    if (wants_.clients_process) {
        guests_.note_replacing();
        step(lifecycle::Restart{Reason::demanded}, now);
    }
    if (wants_.own_roots && settings_.share != config::Share::single) {
        host_.misplaced(wants_.own_roots);
    } else if (wants_.own_roots) {
        // Nobody has the old roots any more, so the next process starts without them.
        machine_.is_serving() ? step(lifecycle::Restart{Reason::demanded}, now)
                              : step(lifecycle::Demand{}, now);
    }
    const bool wakes = sleeper_.settle();
    if ((wakes || wants_.any_process) && !machine_.is_held_down()) {
        step(lifecycle::Demand{}, now);
    }
}

Instant Relay::finish_sessions(Instant now) {
    Instant deadline = never;
    std::erase_if(finishing_, [&](const auto& entry) {
        const auto [session, due] = entry;
        if (now < due && (router_.calls().load(session).awaited > 0 ||
                          dispatcher_.held().has_request(session))) {
            deadline = std::min(deadline, due);
            return false;
        }
        host_.finished(session,
                       fmt::format("had not answered {} after the client closed its input; keep "
                                   "that open, or raise drainTimeout (--drain-timeout)",
                                   format_duration(settings_.drain_timeout)));
        return true;
    });
    return deadline;
}

Instant Relay::consider_reload(Instant now) {
    const Instant due = reload_.due(host_.verdict(), wants_.reload, now);
    if (now < due) {
        return due;
    }
    step(reload_.restart(), now);
    return never;
}

/// On stdio a client falls back by itself when its probe meets silence, as it would without us.
bool Relay::can_client_judge_silence() const {
    const SessionId prober = router_.calls().at(router_.server().greeting()).request.session;
    return prober && !router_.clients().at(prober).is_stateless && dispatcher_.held().empty();
}

Instant Relay::consider_discovery(Instant now) {
    if (!router_.server().is_greeting_by_discovery() || !machine_.is_serving() ||
        can_client_judge_silence()) {
        discovery_.cancel();
    } else if (discovery_.is_over([this] { return host_.has_read_input(); }, now)) {
        discovery_.cancel();
        router_.give_up_discovery();
    }
    return discovery_.deadline();
}

Instant Relay::consider_calls(Instant now) {
    if (!settings_.call_timeout || machine_.is_booting() || !router_.server().takes_messages()) {
        return never;
    }
    if (host_.is_output_paused()) {
        call_timeout_.forgive(now);
    }
    const auto late = call_timeout_.overdue(now);
    if (late.empty()) {
        return call_timeout_.deadline();
    }
    if (host_.is_debugged()) {
        call_timeout_.forgive(now);
        return call_timeout_.deadline();
    }
    const auto what = fmt::format(
        "gave a call no answer or progress for {}, its callTimeout (--call-timeout), so that call "
        "was cancelled; it may have run in part or in full",
        format_duration(*settings_.call_timeout));
    host_.report(notice(Severity::warning, Reason::call_timeout, what));
    for (const routing::CallId id : late) {
        router_.give_up(id, reporter_.explain(what));
    }
    watchdog_.note_cancellation(now);
    idle_.note_work(now);
    return router_.has_calls() ? call_timeout_.deadline() : never;
}

Instant Relay::consider_idleness(Instant now) {
    // With no tool to call, nothing would wake it, and it could never announce those that come.
    if (machine_.state() != lifecycle::State::ready || !is_idle() ||
        router_.recorder().is_uncallable()) {
        return never;
    }
    if (now < idle_.sleep_due()) {
        return idle_.sleep_due();
    }
    if (const auto until = jobs_.busy_until(idle_.watch_of_jobs(), now)) {
        return *until;
    }
    if (host_.is_debugged()) {
        idle_.note_work(now);
        return idle_.sleep_due();
    }
    step(lifecycle::Sleep{Reason::idle}, now);
    return never;
}

Instant Relay::consider_health(Instant now) {
    if (is_proxy_ || machine_.state() != lifecycle::State::ready ||
        !router_.server().takes_messages()) {
        return never;
    }
    if (host_.is_output_paused()) {
        watchdog_.note_output(now);  // the silence is of our making
    }
    if (const auto command = watchdog_.check(is_idle(), now)) {
        step(*command, now);
        return never;
    }
    return watchdog_.deadline(is_idle());
}

}  // namespace mcpvisor::policy
