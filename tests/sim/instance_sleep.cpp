#include <algorithm>
#include <utility>

#include "client.hpp"
#include "instance.hpp"

// What an `Instance` holds a lazy server to.
namespace mcpvisor::sim {

void Instance::begin_lazily() {
    // A twin may refute the profile, and a client may be too slow with its roots.
    if (store_.inherit() && !has_twin_ && !world_.habits.heeds_roots) {
        sleeps_on_ = verdict().content;
    }
    is_unneeded_ = true;
    is_edited_ = false;
    relay_->begin(world_.now);
    settle();
}

bool Instance::is_sound_asleep() const {
    return relay_->machine().is_asleep() && process_ == nullptr;
}

bool Instance::has_found_other_tools() const {
    if (process_ == nullptr || process_->server().has_withheld_tools()) {
        return process_ != nullptr;
    }
    return process_->server().has_listed() &&
           (store_.had_wrong_profile() || world_.habits.has_late_tool || !files_.is_watched() ||
            !is_woken_);
}

bool Instance::has_subscription() const {
    return std::ranges::any_of(
        clients_, [](const auto& session) { return session.second->has_subscription(); });
}

void Instance::check_cause_of_launch() {
    is_check_ = relay_->machine().is_checking();
    const bool may_be_old = world_.now - World::dawn >= world_.settings.recheck;
    require(!sleeps_on_ || (is_check_ && (store_.is_doubtful() || may_be_old)), "lazy",
            "a launch that nobody called for");
    require(!store_.is_being_listed() || launches() > 0 || !is_unneeded_ || is_check_, "lazy",
            "a launch beside the one that is listing the server");
    if (is_check_) {
        world_.trace(name_, "checks");
        require(store_.holds_turn(), "turn", "a check has begun without it");
        require(check_failed_at_ == never || world_.now > check_failed_at_ + 10min, "check",
                "one that failed is tried again at once");
        is_unneeded_ = std::ranges::none_of(
            clients_, [](const auto& session) { return session.second->needs_process(); });
    }
    sleeps_on_.reset();
    check_failed_at_ = never;
    is_woken_ = !std::exchange(is_edited_, false) &&
                (processes_.empty() || !processes_.back().server().has_changed_after_call());
    launched_at_ = world_.now;
}

void Instance::note_end_of_check() {
    if (is_check_ && is_unneeded_ && !process_->server().has_listed()) {
        world_.trace(name_, "has failed its check");
        check_failed_at_ = world_.now;
    }
}

void Instance::check_sleep() const {
    if (!world_.settings.lazy) {
        return;
    }
    store_.check();
    const auto& machine = relay_->machine();
    const auto has_list = [](const auto& session) { return session.second->edition().has_value(); };
    if (sleeps_on_ && store_.is_doubtful() && verdict().is_settled() && machine.is_asleep() &&
        std::ranges::any_of(clients_, has_list)) {
        require(deadline_ <= world_.now + 1s, "check", "a guess or an old list goes unchecked");
    }
    if (!is_check_ || !is_unneeded_ || process_ == nullptr) {
        return;
    }
    const Server& server = process_->server();
    // Other roots, or what a twin has found, may call for a start of their own.
    const bool may_miss = world_.habits.heeds_roots || (has_twin_ && !process_->is_serving());
    require(machine.is_checking() || machine.is_asleep() || server.has_listed() ||
                server.has_withheld_tools() || may_miss,
            "check", "one that came to nothing has left the server wanted, or failed");
    require(!machine.is_checking() || store_.holds_turn() || world_.now > launched_at_ + 4s, "turn",
            "it was given back in the middle of a check");
    require(!machine.is_checking() || !machine.is_serving() ||
                deadline_ <= launched_at_ + world_.settings.start_timeout,
            "check", "one that hangs outstays its startTimeout");
}

void Instance::check_falling_asleep() const {
    const auto& settings = world_.settings;
    const Server& server = process_->server();
    if (is_check_ && is_unneeded_ && relay_->status().check_failure.empty()) {
        world_.trace(name_, "has passed its check");
        check_lists_are(server.edition(),
                        "a check has run, and a client's list is not the server's");
    }
    if (settings.idle_stop) {
        return;
    }
    // A check may find a subscription that had been put to sleep, and leaves it so.
    require(!server.has_state() && (is_check_ || !has_subscription()) && !tasks_.any_running(),
            "lazy", "a server that may hold something was put to sleep");
    if (server.last_call() != never) {
        world_.trace(name_, "sleeps after use");
        require(settings.sleep_after && world_.now >= server.last_call() + *settings.sleep_after,
                "lazy", "a server was put to sleep before its sleepAfter");
    }
}

void Instance::check_lists_are(const Edition& edition, std::string_view what) const {
    for (const auto& [id, client] : clients_) {
        // Once clients' roots have parted, each is dealt with at its next request.
        require(client->edition().value_or(edition) == edition || has_lost_client_to_roots_ ||
                    relay_->router().shared_roots.match(id) != routing::SharedRoots::Match::same,
                "check", what);
    }
}

void Instance::check_sleep_at_rest() const {
    const auto& settings = world_.settings;
    if (!settings.lazy) {
        return;
    }
    const auto status = relay_->status();
    if (status.is_asleep) {
        world_.trace(name_, "rests asleep");
        require(deadline_ == never, "lazy", "a sleeper with nothing to check has a timer");
        if (files_.is_watched() && !store_.is_fooled() && status.check_failure.empty() &&
            !status.is_put_to_sleep) {
            check_lists_are(store_.truth(), "a list that was a guess, or old, was never put right");
        }
    } else if (status.state == lifecycle::State::ready) {
        const Server& server = process_->server();
        const bool is_in_use = (was_used_) && settings.sleep_after.value_or(1h) >= 1h;
        world_.trace(name_, "rests awake:", relay_->why_awake());
        const bool may_hold =
            server.has_state() || !server.subscriptions().empty() || tasks_.any_running();
        // A client that has only said hello has yet to show its era, so nothing can be listed.
        const bool has_no_profile = server.has_withheld_tools() ||
                                    server.has_changed_after_call() || store_.is_unstable() ||
                                    !relay_->router().handshake.is_settled();
        require(is_in_use || may_hold || has_no_profile, "lazy",
                "a server that holds nothing stays up");
    }
}

}  // namespace mcpvisor::sim
