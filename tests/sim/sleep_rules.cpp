#include "sleep_rules.hpp"

#include <algorithm>
#include <utility>

#include "client.hpp"

namespace mcpvisor::sim {

void SleepRules::note_beginning(bool has_profile) {
    // A twin may refute the profile, and a client may be too slow with its roots.
    if (has_profile && !has_twin_ && !world_.habits.heeds_roots) {
        sleeps_on_ = files_.verdict().content;
    }
    is_unneeded_ = true;
    is_edited_ = false;
}

void SleepRules::note_changes(const watch::Changes& changes) {
    if (files_.verdict().obstacle || files_.verdict().content != sleeps_on_) {
        sleeps_on_.reset();
    }
    if (files_.verdict().obstacle || !changes.empty()) {
        is_unneeded_ = false;
        is_edited_ = true;
    }
}

bool SleepRules::is_woken_after(std::size_t before) const {
    return instance_.launches() == before + 1 && is_woken_ && !has_lost_list_;
}

bool SleepRules::is_sound_asleep() const {
    return instance_.relay().machine().is_asleep() && instance_.process() == nullptr;
}

bool SleepRules::has_found_other_tools() const {
    if (instance_.process() == nullptr || instance_.process()->server().has_withheld_tools()) {
        return instance_.process() != nullptr;
    }
    return instance_.process()->server().has_listed() &&
           (instance_.store().had_wrong_profile() || world_.habits.has_late_tool ||
            !files_.is_watched() || !is_woken_);
}

bool SleepRules::has_subscription() const {
    return std::ranges::any_of(instance_.clients(), [](const auto& session) {
        return session.second->has_subscription();
    });
}

void SleepRules::check_launch(const Server* last) {
    const bool goes_on = is_check_ && instance_.relay().machine().ending().falls_back;
    is_check_ = instance_.relay().machine().is_checking();
    const bool may_be_old = world_.now - World::dawn >= world_.settings.recheck;
    require(!sleeps_on_ || (is_check_ && (instance_.store().is_doubtful() || may_be_old)), "lazy",
            "a launch that nobody called for");
    require(!instance_.store().is_being_listed() || instance_.launches() > 0 || !is_unneeded_ ||
                is_check_,
            "lazy", "a launch beside the one that is listing the server");
    if (is_check_ && !goes_on) {
        world_.trace(instance_.name(), "checks");
        // It may have lapsed during a wait for the registry.
        require(instance_.store().holds_turn() || world_.habits.is_package, "turn",
                "a check has begun without it");
        turn_taken_ = instance_.store().profiles().cache->turn_taken;
        require(check_failed_at_ == never || world_.now > check_failed_at_ + 10min, "check",
                "one that failed is tried again at once");
        is_unneeded_ =
            !is_edited_ && std::ranges::none_of(instance_.clients(), [](const auto& session) {
                return session.second->needs_process();
            });
    }
    sleeps_on_.reset();
    check_failed_at_ = never;
    is_woken_ = !is_edited_ && (last == nullptr || !last->has_changed_after_call());
    is_edited_ &= is_check_ && world_.habits.is_package;  // while it waited for the registry
    launched_at_ = world_.now;
}

void SleepRules::note_tree_gone() {
    has_lost_list_ = instance_.process()->server().owes_list();
    if (is_check_ && is_unneeded_ && !instance_.process()->server().has_listed()) {
        world_.trace(instance_.name(), "has failed its check");
        check_failed_at_ = world_.now;
    }
}

void SleepRules::check() const {
    if (!world_.settings.lazy) {
        return;
    }
    instance_.store().check();
    const auto& machine = instance_.relay().machine();
    const auto has_list = [](const auto& session) { return session.second->edition().has_value(); };
    if (sleeps_on_ && instance_.store().is_doubtful() && files_.verdict().is_settled() &&
        machine.is_asleep() && std::ranges::any_of(instance_.clients(), has_list)) {
        require(instance_.deadline() <= world_.now + 1s, "check",
                "a guess or an old list goes unchecked");
    }
    if (!is_check_ || !is_unneeded_ || instance_.process() == nullptr) {
        return;
    }
    const Server& server = instance_.process()->server();
    // Other roots, or what a twin has found, may call for a start of their own.
    const bool may_miss =
        world_.habits.heeds_roots || (has_twin_ && !instance_.process()->is_serving());
    require(machine.is_checking() || machine.is_asleep() || server.has_listed() ||
                server.has_withheld_tools() || may_miss,
            "check", "one that came to nothing has left the server wanted, or failed");
    require(!machine.is_checking() || instance_.store().holds_turn() ||
                world_.now > std::min(launched_at_ + 4s, turn_taken_ + 14s),
            "turn", "it was given back in the middle of a check");
    require(!machine.is_checking() || !machine.is_serving() ||
                instance_.deadline() <= launched_at_ + world_.settings.start_timeout,
            "check", "one that hangs outstays its startTimeout");
}

void SleepRules::check_unhindered(const Errand& errand) const {
    const bool awaits_files =
        !files_.verdict().is_settled() || files_.verdict().obstacle || is_edited_;
    const bool may_be_outdated = errand.method == mcp::Method::list_tools &&
                                 (world_.habits.heeds_roots || has_found_other_tools());
    if (awaits_files || may_be_outdated) {
        return;
    }
    require(!errand.is_open || errand.is_acknowledged, "check",
            "a request that the profile could answer waits for a check");
    const bool is_offered =
        errand.method != mcp::Method::set_level && errand.method != mcp::Method::discover;
    require(!errand.has_failed || !is_offered, "check",
            "a request that the profile could answer has failed in a check");
}

void SleepRules::check_falling_asleep() const {
    const auto& settings = world_.settings;
    const Server& server = instance_.process()->server();
    if (is_check_ && is_unneeded_ && instance_.relay().status().check_failure.empty()) {
        world_.trace(instance_.name(), "has passed its check");
        check_lists_are(server.edition(),
                        "a check has run, and a client's list is not the server's");
    }
    if (settings.idle_stop) {
        return;
    }
    // A check may find a subscription that had been put to sleep, and leaves it so.
    require(!server.has_state() && (is_check_ || !has_subscription()) &&
                !instance_.tasks().any_running(),
            "lazy", "a server that may hold something was put to sleep");
    if (server.last_call() != never) {
        world_.trace(instance_.name(), "sleeps after use");
        require(settings.sleep_after && world_.now >= server.last_call() + *settings.sleep_after,
                "lazy", "a server was put to sleep before its sleepAfter");
    }
}

void SleepRules::check_lists_are(const Edition& edition, std::string_view what) const {
    for (const auto& [id, client] : instance_.clients()) {
        // Once clients' roots have parted, each is dealt with at its next request.
        require(client->edition().value_or(edition) == edition || has_lost_client_to_roots_ ||
                    instance_.relay().router().shared_roots.match(id) !=
                        routing::SharedRoots::Match::same,
                "check", what);
    }
}

void SleepRules::check_at_rest() const {
    const auto& settings = world_.settings;
    if (!settings.lazy) {
        return;
    }
    const auto status = instance_.relay().status();
    if (status.is_asleep) {
        world_.trace(instance_.name(), "rests asleep");
        require(instance_.deadline() == never, "lazy",
                "a sleeper with nothing to check has a timer");
        if (files_.is_watched() && !instance_.store().is_fooled() && status.check_failure.empty() &&
            !status.is_put_to_sleep) {
            check_lists_are(instance_.store().truth(),
                            "a list that was a guess, or old, was never put right");
        }
    } else if (status.state == lifecycle::State::ready) {
        const Server& server = instance_.process()->server();
        const bool is_in_use = was_used_ && settings.sleep_after.value_or(1h) >= 1h;
        world_.trace(instance_.name(), "rests awake:", instance_.relay().why_awake());
        const bool may_hold = server.has_state() || !server.subscriptions().empty() ||
                              instance_.tasks().any_running();
        // A client that has only said hello has yet to show its era, so nothing can be listed.
        const bool has_no_profile =
            server.has_withheld_tools() || server.has_changed_after_call() ||
            instance_.store().is_unstable() || !instance_.relay().router().handshake.is_settled();
        require(is_in_use || may_hold || has_no_profile, "lazy",
                "a server that holds nothing stays up");
    }
}

}  // namespace mcpvisor::sim
