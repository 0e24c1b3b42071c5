#include "mcpvisor/lifecycle/machine.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor::lifecycle {
namespace {

constexpr Duration forgiving_uptime = 60s;
constexpr Duration brief_eof_wait = 100ms;
/// Only a process stuck in the kernel, or another user's, outlasts this after SIGKILL.
constexpr Duration kill_wait = 5s;
/// More than a keeper gives a container engine.
constexpr Duration container_wait = 20s;

constexpr Instant at_once{};

}  // namespace

std::string_view to_string(State state) {
    switch (state) {
    case State::stopped: return "stopped";
    case State::starting: return "starting";
    case State::ready: return "ready";
    case State::stopping: return "stopping";
    case State::backoff: return "backoff";
    case State::failed: return "failed";
    }
    return {};
}

Effects Machine::step(const Input& input, const Facts& facts) {
    facts_ = facts;
    std::visit([this](const auto& alternative) { take(alternative); }, input);
    while (advance()) {
    }
    return std::exchange(effects_, {});
}

Instant Machine::deadline() const {
    if (phase_ != Phase::vacant) {
        return phase_deadline_;
    }
    return next_launch() > facts_.now ? next_launch() : never;
}

Instant Machine::next_launch() const {
    return wanted_ <= Wanted::checked && phase_ != Phase::stuck ? launch_due_ : never;
}

Instant Machine::next_launch_on_demand(Instant now) const {
    if (wanted_ != Wanted::up || launch_due_ != never) {
        return wanted_ == Wanted::asleep ? at_once : next_launch();
    }
    const bool has_given_up = retry_due_ == never;
    const Instant due = has_given_up ? process_.launched_at + settings_->backoff_max : retry_due_;
    return now >= due ? at_once : retry_due_;
}

State Machine::state() const {
    switch (phase_) {
    case Phase::vacant: break;
    case Phase::starting: return State::starting;
    case Phase::ready: return State::ready;
    case Phase::draining:
    case Phase::closing:
    case Phase::terminating:
    case Phase::killing: return State::stopping;
    case Phase::stuck: return State::failed;
    }
    if (wanted_ > Wanted::checked) {
        return State::stopped;
    }
    if (launch_due_ == never) {
        return State::failed;
    }
    return launch_due_ > facts_.now ? State::backoff : State::starting;
}

void Machine::take(const Start&) {
    if (!is_serving()) {
        forgive();
        want_up(Reason::requested);
    }
    wanted_ = Wanted::up;
}

void Machine::take(const Restart& restart) {
    if (restart.forgive) {
        forgive();
    }
    want_up(restart.reason);
    process_.urgent |= restart.urgent && phase_ != Phase::vacant;
    dismiss(restart.reason);
}

void Machine::take(const Stop& stop) {
    wanted_ = Wanted::down;
    cause_ = stop.reason;
    process_.urgent |= stop.urgent;
    dismiss(stop.reason);
}

void Machine::take(const Sleep& sleep) {
    if (wanted_ <= Wanted::checked || sleep.reason == Reason::put_to_sleep) {
        wanted_ = Wanted::asleep;
        has_slept_ = true;
        cause_ = sleep.reason;
        dismiss(sleep.reason);
    }
}

void Machine::take(const Check&) {
    if (is_asleep() && !has_process()) {
        want_up(Reason::check);
        wanted_ = Wanted::checked;
    }
}

void Machine::take(const Demand&) {
    if (is_checking()) {
        wanted_ = Wanted::up;
    } else if (next_launch_on_demand(facts_.now) == at_once && next_launch() != at_once) {
        want_up(Reason::demanded);
    }
}

void Machine::take(const News& news) {
    if (news.generation != generation_ || phase_ == Phase::vacant) {
        return;
    }
    const bool is_starting = phase_ == Phase::starting;
    switch (news.what) {
    case News::What::spawn_failed: fail(Reason::spawn_failed); break;
    case News::What::refused: fail(Reason::handshake_failed); break;
    case News::What::addressed:
        if (is_starting && phase_deadline_ == never) {
            process_.up_since = never;
            process_.patience = std::min(settings_->start_timeout,
                                         facts_.fallback.on_silence.value_or(Duration::max()));
            enter(Phase::starting, process_.patience);
        }
        break;
    case News::What::answered:
        if (is_starting) {
            process_.was_ready = true;
            process_.up_since = facts_.now;
            phase_ = Phase::ready;
            phase_deadline_ = never;
        }
        break;
    case News::What::exited:
        process_.exit = news.exit;
        process_.was_launcher = is_starting && news.exit.succeeded();
        break;
    case News::What::output_closed: process_.output_closed = true; break;
    case News::What::containers_left:
        if (phase_ >= Phase::closing && phase_ <= Phase::killing) {
            enter(Phase::killing, container_wait);
        }
        break;
    case News::What::tree_gone:
        write_off();
        phase_ = Phase::vacant;
        break;
    }
}

void Machine::want_up(Reason reason) {
    wanted_ = Wanted::up;
    launch_due_ = at_once;
    cause_ = reason;
    process_.overruled = true;
}

void Machine::dismiss(Reason reason) {
    if (phase_ != Phase::vacant && process_.doom == Reason::none) {
        process_.doom = reason;
        process_.dismissed = true;
    }
}

void Machine::fail(Reason reason) {
    if (process_.doom == Reason::none) {
        process_.doom = reason;
        write_off();
    }
}

void Machine::forgive() {
    failures_ = 0;
    delays_ = 0;
}

bool Machine::has_ended() const {
    return process_.was_launcher ? process_.output_closed : process_.exit.has_value();
}

bool Machine::is_down() const {
    return has_ended() || process_.output_closed;
}

bool Machine::is_late() const {
    return facts_.now >= phase_deadline_;
}

bool Machine::advance() {
    const Phase before = phase_;
    switch (phase_) {
    case Phase::vacant:
        if (facts_.now >= next_launch() && facts_.launchable) {
            launch();
        }
        break;
    case Phase::starting: advance_starting(); break;
    case Phase::ready: advance_ready(); break;
    case Phase::draining: advance_draining(); break;
    case Phase::closing: advance_closing(); break;
    case Phase::terminating: advance_terminating(); break;
    case Phase::killing: advance_killing(); break;
    case Phase::stuck: break;
    }
    return phase_ != before;
}

void Machine::advance_starting() {
    if (is_late() && facts_.debugged) {
        enter(Phase::starting, settings_->start_timeout);
    } else if (is_late()) {
        fail(Reason::start_timeout);
    }
    if (is_down() || process_.doom != Reason::none) {
        close_input();
    }
}

void Machine::advance_ready() {
    if (is_down() || process_.doom == Reason::handshake_failed) {
        close_input();
    } else if (process_.dismissed) {
        enter(Phase::draining, settings_->drain_timeout);
    }
}

void Machine::advance_draining() {
    const bool is_reload = wanted_ == Wanted::up && cause_ != Reason::requested;
    if (is_late() && is_reload && facts_.debugged) {
        enter(Phase::draining, std::max<Duration>(settings_->drain_timeout, 1s));
    }
    if (is_down() && facts_.busy) {
        process_.doom = Reason::crashed;  // that is what cut its calls short, not we
    }
    if (is_down() || is_late() || process_.urgent || !facts_.busy) {
        close_input();
    }
}

void Machine::advance_closing() {
    if (has_ended() || is_late() || process_.urgent) {
        ignores_eof_ |= is_late() && process_.closed_idle && !is_down();
        effects_.push_back(Effect::terminate);
        enter(Phase::terminating, settings_->stop_timeout);
    }
}

void Machine::advance_terminating() {
    if (is_down()) {
        write_off();
    }
    if (is_late()) {
        effects_.push_back(Effect::kill);
        enter(Phase::killing, kill_wait);
    }
}

void Machine::advance_killing() {
    if (is_down() || is_late()) {
        write_off();
    }
    if (is_late()) {
        phase_ = Phase::stuck;
        phase_deadline_ = never;
    }
}

void Machine::enter(Phase phase, Duration patience) {
    phase_ = phase;
    phase_deadline_ = facts_.now + patience;
}

void Machine::launch() {
    const bool wakes = ending_.reason == Reason::idle || ending_.reason == Reason::put_to_sleep ||
                       ending_.was_check;
    restarts_ += generation_ && !wakes && !ending_.falls_back ? 1 : 0;
    generation_.advance();
    process_ = {.launched_at = facts_.now, .up_since = facts_.now};
    phase_ = Phase::starting;
    phase_deadline_ = never;  // it is sent nothing until a client speaks
    launch_due_ = at_once;
    retry_due_ = never;
    effects_.push_back(Effect::launch);
}

void Machine::close_input() {
    if (process_.doom == Reason::none) {
        process_.doom = Reason::crashed;
    }
    process_.closed_idle = process_.was_ready && !facts_.busy;
    const bool is_reload = process_.dismissed && wanted_ == Wanted::up;
    effects_.push_back(Effect::close_input);
    enter(Phase::closing, is_reload && ignores_eof_
                              ? std::min(brief_eof_wait, settings_->eof_timeout)
                              : settings_->eof_timeout);
}

void Machine::write_off() {
    if (std::exchange(process_.written_off, true)) {
        return;
    }
    if (process_.up_since <= facts_.now - forgiving_uptime) {
        forgive();
    }
    const bool left_in_peace = !process_.dismissed && process_.closed_idle &&
                               !process_.was_launcher && process_.exit &&
                               process_.exit->succeeded();
    ending_ = {.reason = process_.doom == Reason::none ? Reason::crashed : process_.doom,
               .exit = process_.was_launcher && process_.was_ready ? std::nullopt : process_.exit,
               .was_ready = process_.was_ready,
               .is_failure = !process_.dismissed && !left_in_peace,
               .was_check = is_checking()};
    if (left_in_peace) {
        ending_.reason = Reason::exited;
    }
    effects_.push_back(Effect::write_off);

    if (wanted_ > Wanted::checked || process_.overruled) {
        return;
    }
    ending_.falls_back = can_fall_back();
    if (ending_.falls_back) {
        return;
    }
    cause_ = ending_.reason;
    if (left_in_peace || is_checking()) {
        wanted_ = Wanted::asleep;
        has_slept_ = true;
    } else {
        plan_retry();
    }
}

bool Machine::can_fall_back() const {
    if (!ending_.is_failure || (process_.exit && process_.exit->was_tree_signalled)) {
        return false;
    }
    const Fallback& fallback = facts_.fallback;
    if (ending_.reason == Reason::start_timeout) {
        return fallback.on_silence.has_value();
    }
    return ending_.reason == Reason::handshake_failed ? fallback.on_refusal : fallback.on_death;
}

void Machine::plan_retry() {
    // A client that has signalled the whole tree is about to leave, and wants no successor.
    const bool may_be_unwanted = process_.exit && process_.exit->was_tree_signalled;
    if (++failures_ >= settings_->max_failures) {
        launch_due_ = never;
    } else if (failures_ > 1 || !process_.was_ready || may_be_unwanted) {
        launch_due_ =
            facts_.now + backoff_delay(settings_->backoff, settings_->backoff_max, delays_++);
        // Each try may open a login tab, and a server that may sleep need not be up.
        if (settings_->lazy || has_slept_) {
            retry_due_ = std::exchange(launch_due_, never);
        }
    }
}

}  // namespace mcpvisor::lifecycle
