#include "mcpvisor/policy/relay.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "call_timeout.hpp"
#include "discovery_wait.hpp"
#include "dispatcher.hpp"
#include "release_tools.hpp"

namespace mcpvisor::policy {

using lifecycle::Effect;
using lifecycle::News;
using Stage = routing::ServerLink::Stage;

struct Relay::Policies : Parts {
    Policies(Relay& relay, const Options& options)
        : Parts{relay.settings_,
                relay.host_,
                relay.machine_,
                relay.router_,
                relay.reload_,
                {options.name, relay.machine_, relay.settings_, relay.host_, options.is_proxy},
                HoldQueue(options.bounds.held_bytes)} {}

    Dispatcher dispatcher{*this};
    CallTimeout call_timeout{*this};
    DiscoveryWait discovery{*this};
    ReleaseTools release_tools{router, host};
};

Relay::Relay(const Options& options, const config::Settings& settings, Host& host)
    : settings_(settings),
      host_(host),
      router_(host, options.bounds),
      policies_(std::make_unique<Policies>(*this, options)),
      sessions_(policies_->dispatcher) {
    apply_settings(options.is_watched);
}

Relay::~Relay() = default;

void Relay::apply_settings(bool is_watched) {
    router_.lists_may_change = is_watched || settings_.lazy || settings_.dev;
    if (!settings_.dev) {
        policies_->dev.reset();
    } else if (!policies_->dev) {
        policies_->dev = std::make_unique<routing::DevFilter>(router_);
    }
}

void Relay::from_server(const mcp::Line& line, Instant now) {
    using Fault = mcp::Message::Fault;
    policies_->health.note_output(now);
    if (router_.is_working()) {
        reload_.note_work(now);
        policies_->idle.note_work(now);
    }

    const bool had_served = router_.server.has_served();
    mcp::unpack(line, [&](const mcp::Message& message) {
        if (message.fault == Fault::too_long || message.fault == Fault::too_deep) {
            const auto what =
                "sent a message that " + mcp::describe_fault(message, settings_.max_message);
            host_.warn(Reason::protocol, what);
            router_.drop_from_server(message, policies_->reporter.explain(what), now);
            return;
        }
        if (message.fault == Fault::not_json && message.kind == mcp::Message::Kind::response) {
            router_.drop_from_server(
                message, policies_->reporter.explain("sent an answer that is not JSON"), now);
        }
        if (!has_looked_ && message.kind == mcp::Message::Kind::response) {
            look(true);
        }
        router_.from_server(message, now);
    });
    if (!had_served && router_.server.has_served()) {
        host_.releases().note_answer();
        policies_->release_tools.note_answer();
    }
    follow_stage(now);
}

void Relay::reconfigure(bool is_watched, Instant now) {
    apply_settings(is_watched);
    reload_.note_reconfigured();
    const bool wakes = policies_->sleeper.note_reconfigured();
    if (!machine_.is_held_down() && (wakes || !machine_.is_asleep())) {
        step(lifecycle::Restart{Reason::config_changed}, now);
    }
}

void Relay::end_proxy() {
    policies_->reporter.end_proxy();
}

void Relay::note_fault(std::string what) {
    policies_->reporter.note_fault(std::move(what));
}

void Relay::spawn_failed(Generation generation, Failure why, Instant now) {
    policies_->reporter.set_detail(std::move(why));
    step(News{News::What::spawn_failed, generation}, now);
}

InstanceStatus Relay::status() const {
    const bool is_greeting = machine_.is_booting() && router_.server.stage() == Stage::addressed;
    const bool is_run_for_profile = settings_.lazy && machine_.is_serving() &&
                                    !policies_->sleep_after.is_used() &&
                                    (machine_.is_checking() ? policies_->check.is_overdue()
                                                            : !policies_->learner.had_profile());
    return {.state = machine_.state(),
            .generation = machine_.generation(),
            .restarts = machine_.restarts(),
            .roots = router_.shared_roots.of_process(),
            .has_process = machine_.has_process(),
            .is_serving = machine_.is_serving(),
            .is_draining = machine_.is_draining(),
            .is_stuck = machine_.is_stuck(),
            .is_held_down = machine_.is_held_down(),
            .is_asleep = machine_.is_asleep() && !machine_.has_process() &&
                         !policies_->sleeper.is_undecided(),
            .is_put_to_sleep = machine_.is_asleep() && machine_.cause() == Reason::put_to_sleep,
            .is_checking = machine_.is_checking(),
            .awaits_check = policies_->check.is_pending(),
            .is_unlisted = is_run_for_profile && (router_.recorder.awaits_lists() ||
                                                  policies_->learner.awaits_late_changes()),
            .is_unresponsive =
                machine_.state() == lifecycle::State::ready && policies_->health.is_unresponsive(),
            .is_unaddressed = machine_.is_booting() && !is_greeting,
            .is_greeting = is_greeting,
            .lacks_discovery = router_.server.lacks_discovery(),
            .launched_at = machine_.launched_at(),
            .ready_at = reload_.ready_at(),
            .listed_at = policies_->learner.listed_at(),
            .next_launch = machine_.next_launch(),
            .last_call = policies_->dispatcher.last_call(),
            .oldest_call = router_.has_calls() ? router_.calls.oldest() : never,
            .in_flight = router_.calls.load().awaited,
            .running = reload_.running(),
            .ending = machine_.ending(),
            .last_ending = policies_->reporter.last_ending(),
            .last_cause = policies_->reporter.last_cause(),
            .last_fix = policies_->reporter.last_fix(),
            .last_output = policies_->reporter.last_output(),
            .last_failure = policies_->reporter.last_failure(),
            .check_failure = policies_->check.failure()};
}

std::string Relay::why_awake() const {
    if (machine_.is_checking()) {
        return "its profile is being checked, as " + policies_->check.doubt();
    }
    return settings_.lazy && machine_.is_serving()
               ? policies_->sleep_after.explain(policies_->sleeper.miss())
               : "";
}

void Relay::begin(Instant now) {
    settings_.lazy ? policies_->sleeper.stand_by() : step(lifecycle::Start{}, now);
}

void Relay::step(const lifecycle::Input& input, Instant now) {
    reload_.note_input(input);
    const auto* const restart = std::get_if<lifecycle::Restart>(&input);
    if (restart != nullptr) {
        policies_->reporter.restarting(now);
    }
    if (restart != nullptr && restart->reason == Reason::requested) {
        host_.releases().note_restart();
    }
    if (restart ? restart->reason == Reason::requested
                : std::holds_alternative<lifecycle::Start>(input)) {
        policies_->sleep_after.note_use();
    } else if (std::holds_alternative<lifecycle::Stop>(input)) {
        policies_->check.note_stop();
    }
    // With no drainTimeout, a drain is over in the very step that begins it.
    const bool may_time_out =
        now >= machine_.deadline() || (settings_.drain_timeout == 0s && restart != nullptr);
    const lifecycle::Facts facts{.now = now,
                                 .busy = router_.is_busy(),
                                 .launchable = false,
                                 .debugged = may_time_out && host_.is_debugged(),
                                 .fallback = fallback()};
    // A launch takes a step of its own, so that its facts are those after the input.
    for (const Effect effect : machine_.step(input, facts)) {
        perform(effect, now);
    }
    if (machine_.is_asleep()) {
        policies_->sleep_after.note_sleep();
    }
    if (may_launch(now)) {
        for (const Effect effect :
             machine_.step(lifecycle::Tick{}, {.now = now, .launchable = true})) {
            perform(effect, now);
        }
    }
    policies_->reporter.follow(now);
}

bool Relay::may_launch(Instant now) const {
    if (machine_.has_process() || machine_.next_launch() > now) {
        return false;
    }
    const auto& files = host_.verdict();
    // A process that began before a new watcher's first scan would be stale as soon as that ended.
    const bool may_hurry = policies_->dispatcher.wants().any_process && files.judged;
    const bool is_first_beside_scan = files.is_catching_up && !machine_.generation();
    const bool can_run = !files.obstacle && !files.building;
    return can_run && (files.is_settled() || may_hurry || is_first_beside_scan) &&
           host_.may_launch() && host_.releases().may_launch(occasion());
}

lifecycle::Fallback Relay::fallback() const {
    if (router_.server.has_served() || !machine_.has_process()) {
        return {};
    }
    auto fallback = host_.releases().fallback();
    if (fallback.on_silence && router_.server.is_greeting_by_discovery()) {
        fallback.on_silence = Duration::max();  // a sound server may pass that over
    }
    return fallback;
}

Releases::Occasion Relay::occasion() const {
    using enum Releases::Occasion;
    if (machine_.is_checking()) {
        return check;
    }
    return policies_->belief.profile() != nullptr || router_.handshake.is_settled() ? wake : start;
}

void Relay::perform(Effect effect, Instant now) {
    switch (effect) {
    case Effect::launch: launch(now); return;
    case Effect::write_off: write_off(now); return;
    case Effect::close_input:
        router_.server.close();
        reload_.note_closing(now);
        // By the write-off, its jobs may be gone.
        if (!router_.holdings.any() && policies_->jobs.any()) {
            router_.holdings.note_new_child();
        }
        break;
    case Effect::kill: policies_->reporter.killing(); break;
    case Effect::terminate: break;
    }
    host_.perform(effect, machine_.generation());
}

void Relay::launch(Instant now) {
    host_.perform(Effect::launch, machine_.generation());
    auto launch = reload_.note_launch(host_.verdict(), now);
    policies_->reporter.launched(std::move(launch.changes), launch.own_writes);
    policies_->guests.note_launch();
    stage_ = Stage::unaddressed;
    has_looked_ = has_told_of_wait_ = false;
    policies_->discovery.cancel();
    policies_->learner.note_launch();
    policies_->sleeper.note_launch();
    policies_->jobs.note_launch();
    policies_->health.note_launch();
    policies_->memory.note_launch();
    router_.greeter.launched(launch.is_reload || policies_->reporter.is_proxy());
    if (fallback().on_refusal) {
        router_.server.put_on_trial();
    }
}

/// An edit of a file that is watched only from now on may have come before any held request.
void Relay::look(bool has_answered) {
    has_looked_ = true;
    if (host_.look(has_answered)) {
        router_.lists_may_change = true;
        policies_->held.sift([&](routing::Request& request) {
            request.needs = has_answered ? host_.verdict().seen : request.needs;
            return false;
        });
    }
}

void Relay::write_off(Instant now) {
    reload_.note_end(now);
    policies_->reporter.ended(now);
    const auto& ending = machine_.ending();
    if (!has_looked_ && ending.is_failure) {
        look(false);
    }
    if (ending.is_failure && !router_.server.has_served()) {
        host_.releases().note_failure(ending, policies_->reporter.last_cause());
    }
    // A client may end the whole tree by a signal, and nobody awaits a check.
    if (ending.is_failure && !router_.server.has_worked() && !ending.falls_back &&
        !ending.was_check && !(ending.exit && ending.exit->was_tree_signalled)) {
        host_.note_failed_start(ending.reason, {std::string(policies_->reporter.last_cause()),
                                                std::string(policies_->reporter.last_fix())});
    }
    if (ending.is_failed_start()) {
        policies_->learner.note_failed_start();
    } else if (ending.was_check && !ending.falls_back) {
        policies_->check.note_failure(policies_->reporter.last_cause(), now);
    }
    if (const auto why = policies_->reporter.explain_loss();
        !why.empty() && router_.holdings.any()) {
        router_.losses.note_loss(why);
    }
    policies_->dispatcher.write_off(now);
}

/// Tells the lifecycle how far the conversation with a new process has come.
void Relay::follow_stage(Instant now) {
    const Stage stage = router_.server.stage();
    if (std::exchange(stage_, stage) == stage) {
        return;
    }
    if (stage == Stage::addressed) {
        step(News{News::What::addressed, machine_.generation()}, now);
    } else if (stage == Stage::answered) {
        reload_.note_ready(now);
        policies_->idle.note_work(now);
        policies_->call_timeout.forgive(now);
        step(News{News::What::answered, machine_.generation()}, now);
    } else if (stage == Stage::refused) {
        policies_->reporter.set_detail({router_.server.refusal()});
        step(News{News::What::refused, machine_.generation()}, now);
    }
}

Instant Relay::settle(Instant now) {
    router_.tick(now);
    // Each of these can make another possible; the lifecycle's state shows when none has.
    const auto progress = [&] {
        return std::tuple(machine_.state(), machine_.generation(), router_.server.stage(),
                          router_.server.greeting(), policies_->memory.calls_wait_until(),
                          machine_.is_checking());
    };
    for (;;) {
        const auto before = progress();
        serve_held(now);
        follow_stage(now);
        const Instant due =
            std::min({policies_->call_timeout.check(now), policies_->dispatcher.end_finished(now),
                      policies_->discovery.check(now), consider_reload(now), consider_check(now),
                      consider_idleness(now), consider_health(now)});
        step(lifecycle::Tick{}, now);
        if (progress() == before) {
            return std::min({due, policies_->dispatcher.wants().deadline, machine_.deadline(),
                             router_.deadline(), policies_->sleeper.deadline(),
                             policies_->learner.deadline()});
        }
    }
}

/// Lets go the held requests that can, and sets about what the rest are waiting for.
void Relay::serve_held(Instant now) {
    policies_->dispatcher.release(now);
    const Wants& wants = policies_->dispatcher.wants();
    if (wants.verdict || host_.verdict().judged < reload_.awaited()) {
        host_.hurry_verdict();
    }
    if (wants.clients_process) {
        policies_->guests.note_replacing();
        step(lifecycle::Restart{Reason::demanded}, now);
    }
    if (wants.own_roots && settings_.share != config::Share::single) {
        host_.misplaced(wants.own_roots);
    } else if (wants.own_roots) {
        // Nobody has the old roots any more, so the next process starts without them.
        machine_.is_serving() ? step(lifecycle::Restart{Reason::demanded}, now)
                              : step(lifecycle::Demand{}, now);
    }
    policies_->learner.settle(now);
    policies_->release_tools.settle();
    const bool wakes = policies_->sleeper.settle(now);
    if ((wakes || wants.any_process) && !machine_.is_held_down()) {
        step(lifecycle::Demand{}, now);
    }
}

Instant Relay::consider_reload(Instant now) {
    const auto demand = policies_->dispatcher.wants().reload;
    if (demand.new_process && reload_.waits_for_calls(host_.verdict()) &&
        !std::exchange(has_told_of_wait_, true)) {
        host_.report(notice(Severity::info, Reason::file_changed, reload_.describe_wait()));
    }
    const Instant due = reload_.due(host_.verdict(), demand, now);
    if (now < due) {
        return due;
    }
    step(reload_.restart(), now);
    return never;
}

Instant Relay::consider_check(Instant now) {
    if (!settings_.lazy) {
        return never;
    }
    const bool is_wanted =
        policies_->sleep_after.is_used() || policies_->dispatcher.wants().reload.this_process;
    if (const auto command = policies_->check.advance(is_wanted, now)) {
        step(*command, now);
    }
    return policies_->check.deadline();
}

bool Relay::is_idle() const {
    return !router_.is_busy() && policies_->held.empty();
}

Instant Relay::consider_idleness(Instant now) {
    // With no tool to call, nothing would wake it, and it could never announce those that come.
    if (machine_.state() != lifecycle::State::ready || !is_idle() ||
        router_.recorder.is_uncallable() || machine_.is_checking() ||
        policies_->learner.awaits_late_changes()) {
        return never;
    }
    const auto unused = policies_->sleep_after.stays_until(reload_.ready_at(), now);
    if (const auto idle = unused ? policies_->idle.stays_until(now) : std::nullopt) {
        return std::min(*unused, *idle);
    }
    step(lifecycle::Sleep{Reason::idle}, now);
    return never;
}

Instant Relay::consider_health(Instant now) {
    // A check has a deadline of its own, and no successor.
    const bool can_be_probed = machine_.state() == lifecycle::State::ready &&
                               router_.server.takes_messages() && !machine_.is_checking();
    if (policies_->reporter.is_proxy() || !can_be_probed) {
        return never;
    }
    if (host_.is_output_paused()) {
        policies_->health.note_output(now);  // the silence is of our making
    }
    const std::optional<lifecycle::Input> restart = policies_->health.check(is_idle(), now);
    if (const auto command = restart ? restart : policies_->memory.check(now)) {
        step(*command, now);
        return never;
    }
    return std::min(policies_->health.deadline(is_idle()), policies_->memory.deadline());
}

}  // namespace mcpvisor::policy
