#include "check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::policy {
namespace {

/// The client's other servers are being launched meanwhile.
constexpr Duration first_delay = 250ms;
constexpr Duration time_between_tries = 500ms;
/// At the store, for the result of a check that goes on.
constexpr Duration time_between_readings = 2s;
/// A check that has taken longer is waiting for something, and holds up no other.
constexpr Duration longest_turn = 15s;
/// Each try may open a login tab.
constexpr Duration rest_after_failure = 1h;

}  // namespace

std::optional<lifecycle::Input> Check::advance(bool is_wanted, Instant now) {
    if (turn_) {
        keep_turn(is_wanted, now);
    }
    if (machine_.is_checking()) {
        return follow(is_wanted, now);
    }
    if (!machine_.is_asleep()) {
        router_.warm_up.set_checking(false);
        for (const auto& question : router_.warm_up.take_questions()) {
            router_.from_server(mcp::scan(question), now);
        }
        doubted_at_ = never;
        if (!failure_.empty() && machine_.is_serving() && learner_.listed_at() != never) {
            failure_.clear();
            failed_at_ = never;
        }
        return std::nullopt;
    }
    const bool is_resting = failed_at_ != never && now < failed_at_ + rest_after_failure;
    if (auto doubt = sleeper_.take_doubt(); !doubt.empty() && !is_resting && !is_pending()) {
        doubt_ = std::move(doubt);
        doubted_at_ = looked_at_ = now;
        next_try_ = now + first_delay;
    }
    return is_pending() ? wait_for_turn(now) : std::nullopt;
}

Instant Check::deadline() const {
    const Instant next = turn_ || (is_pending() && can_begin()) ? next_try_ : never;
    const bool is_up = machine_.is_checking() && machine_.state() == lifecycle::State::ready;
    return std::min(next, is_up ? machine_.launched_at() + settings_.start_timeout : never);
}

/// It lasts until the process is gone, so that the next doesn't start beside it.
void Check::keep_turn(bool is_wanted, Instant now) {
    const bool is_over = is_wanted || (!machine_.has_process() && !machine_.is_checking());
    if (is_over || now >= began_at_ + longest_turn) {
        turn_.reset();
    } else if (now >= next_try_) {
        turn_->renew();
        next_try_ = now + (ProfileStore::Turn::life / 4);
    }
}

/// The process must be greeted, and given roots, as the clients would.
bool Check::can_begin() const {
    const bool awaits_roots = router_.shared_roots.deadline() != never;
    return !machine_.has_process() && router_.handshake.is_settled() && !awaits_roots &&
           host_.verdict().is_settled() &&
           (!belief_.heeds_roots() || router_.shared_roots.is_in_use());
}

std::optional<lifecycle::Input> Check::wait_for_turn(Instant now) {
    if (!can_begin() || now < next_try_) {
        return std::nullopt;
    }
    next_try_ = now + time_between_tries;
    turn_ = host_.profiles().take_turn();
    if (!turn_ && now < looked_at_ + time_between_readings) {
        return std::nullopt;
    }
    looked_at_ = now;
    belief_.refresh();
    const bool has_profile = sleeper_.look_up(sleeper_.asker(), now) != nullptr;
    if (!has_profile || is_done_elsewhere(now)) {
        doubted_at_ = never;
        turn_.reset();
        return has_profile ? std::nullopt : std::optional<lifecycle::Input>(lifecycle::Demand{});
    }
    if (!turn_) {
        return std::nullopt;
    }
    doubted_at_ = never;
    began_at_ = now;
    before_ = machine_.generation();
    is_overdue_ = belief_.history(now).was_check_cut_short(sleeper_.asker());
    host_.report(notice(Severity::info, Reason::check, "checking its profile, as " + doubt_));
    return lifecycle::Check{};
}

/// Whether a window with an equal launch has had its turn meanwhile.
bool Check::is_done_elsewhere(Instant now) {
    const Duration waited = now - doubted_at_;
    const auto& match = belief_.match();
    if (sleeper_.take_doubt().empty() || (!match.is_guess && match.age < waited)) {
        return true;
    }
    auto failed = belief_.history(now).failed_check(sleeper_.asker());
    if (!failed || failed->age >= waited) {
        return false;
    }
    failure_ = std::move(failed->failure);
    failed_at_ = now;
    return true;
}

std::optional<lifecycle::Input> Check::follow(bool is_wanted, Instant now) {
    const bool is_launched = machine_.generation() > before_;
    router_.warm_up.set_checking(is_launched && !is_wanted);
    if (is_wanted) {
        return lifecycle::Demand{};
    }
    if (!is_launched || machine_.state() != lifecycle::State::ready) {
        return std::nullopt;
    }
    if (learner_.listed_at() != never) {
        failure_.clear();
        failed_at_ = never;
        // One that differs may not be done, so it stays as any that was started to be listed.
        return learner_.has_confirmed() ? lifecycle::Input(lifecycle::Sleep{})
                                        : lifecycle::Input(lifecycle::Demand{});
    }
    if (const auto* const kind = router_.warm_up.failed_list()) {
        note_failure(fmt::format("answered {} with an error", mcp::name_of(kind->list)), now);
    } else if (now >= machine_.launched_at() + settings_.start_timeout) {
        const auto waited = format_duration(settings_.start_timeout);
        note_failure(router_.warm_up.holds_questions() ? "had a question for its client"
                                                       : "had not given its lists after " + waited,
                     now);
    } else {
        return std::nullopt;
    }
    return lifecycle::Sleep{};
}

void Check::note_stop() {
    if (machine_.is_checking() && machine_.generation() > before_) {
        learner_.note_failed_check(sleeper_.asker(), {});
    } else if (router_.warm_up.lacks_tools()) {
        learner_.note_lack_of_tools(sleeper_.asker());
    } else if (machine_.has_process()) {
        learner_.note_stop();
    }
}

void Check::note_failure(std::string_view failure, Instant now) {
    failure_ = host_.redact(failure);
    failed_at_ = now;
    learner_.note_failed_check(sleeper_.asker(), failure_);
    host_.report(notice(Severity::info, Reason::check,
                        "keeps its profile, though in its check it " + failure_));
}

}  // namespace mcpvisor::policy
