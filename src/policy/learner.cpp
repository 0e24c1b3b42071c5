#include "learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mcpvisor::policy {
namespace {

/// A process that changes its lists this soon is still setting itself up.
constexpr Duration time_to_amend = 10s;
/// Within what a server gets after its client has left.
constexpr Duration longest_wait_for_changes = 4s;

}  // namespace

void Learner::note_launch() {
    const routing::Profile* const before = belief_.profile();
    process_ = {.files = host_.verdict().judged, .was_guessed = belief_.match().is_guess};
    if (is_wanted()) {
        process_.inputs = belief_.inputs();
    }
    if (before != nullptr && before->content == host_.verdict().content) {
        process_.expected = before->fingerprint();
    }
    recorder_.launched(is_wanted() ? std::optional(host_.verdict().content) : std::nullopt, before);
}

Observation::Outcome Learner::judge() const {
    using enum Observation::Outcome;
    if (recorder_.is_changed_by_call()) {
        return changed_by_call;
    }
    if (settings_.lazy && recorder_.profile().pushes_unasked()) {
        return pushes_unasked;
    }
    return recorder_.profile().lacks_tools() ? no_tools : listed;
}

bool Learner::can_learn() const {
    return host_.verdict().is_settled() && !host_.verdict().building;
}

void Learner::settle(Instant now) {
    was_probed_ |= handshake_.era() == mcp::Era::unknown && server_.is_greeting_by_discovery();
    if (!can_learn()) {
        return;
    }
    // A look may have widened the watch, or the server has written a store among its prompts.
    if (const auto& files = host_.verdict();
        files.changed <= process_.files && !files.obstacle && is_wanted()) {
        process_.inputs[watched_code()] = files.content;
        recorder_.rename_content(files.content);
    }
    if (process_.history && now - time_to_amend > listed_at()) {
        process_.history.reset();
    }
    if (now >= process_.gives_up_at) {
        recorder_.give_up_other_lists();
    } else if (process_.gives_up_at == never && recorder_.has_begun()) {
        process_.gives_up_at = now + settings_.start_timeout;
    }
    if (recorder_.take_news()) {
        note_news(now);
    }
    if (now < process_.learns_at && !recorder_.is_changed_by_call()) {
        if (!server_.is_open()) {
            process_.learns_at = never;
            process_.has_news = false;
        }
    } else if (std::exchange(process_.has_news, false) && !recorder_.has_news_to_come()) {
        learn(now);  // not with the old lists under new roots
    }
}

Instant Learner::deadline() const {
    if (!settings_.lazy || !can_learn() || !server_.is_open()) {
        return never;
    }
    if (process_.has_news) {
        return process_.learns_at;
    }
    return process_.first_answered_at == never && !recorder_.has_given_up() ? process_.gives_up_at
                                                                            : never;
}

/// A short session, or a check, would never see the tools that a server registers late. So a start
/// waits for as long as the last one took, unless it has borne out a profile of its own.
void Learner::note_news(Instant now) {
    const auto before = std::exchange(process_.answers, recorder_.profile().fingerprint());
    process_.has_news = true;
    if (process_.first_answered_at != never) {
        const bool has_changed =
            recorder_.is_changed_by_call() || !before.has_lists_of(process_.answers);
        if (has_changed && now <= process_.first_answered_at + time_to_amend) {
            process_.lateness = now - process_.first_answered_at;
        }
        return;
    }
    process_.first_answered_at = now;
    if (!settings_.lazy) {
        return;
    }
    belief_.note_written_files(process_.inputs);
    const Duration known = process_.history.emplace(host_.profiles(), process_.inputs).lateness();
    // Its profile's tools have been waited for, so this start can't tell how late they were.
    process_.lateness = had_profile() ? known : Duration{};
    if (process_.was_guessed || !process_.expected ||
        !process_.expected->agrees_with(process_.answers)) {
        process_.learns_at = now + std::min(2 * known, longest_wait_for_changes);
    }
}

void Learner::learn(Instant now) {
    const routing::Profile& profile = recorder_.profile();
    Observation observation{.outcome = judge(),
                            .audience = profile.audience,
                            .inputs = process_.inputs,
                            .answers = process_.answers,
                            .lateness = process_.lateness,
                            .refuses_probe = has_failed_probe()};
    belief_.drop_written_files(observation.inputs);
    if (profile.heeds_roots) {
        // One that has asked in vain was listed under none, whatever an earlier client had.
        const auto unasked = profile.asks_for_roots ? std::nullopt : belief_.roots();
        observation.roots = recorder_.roots().value_or(unasked.value_or(Digest{}));
    }
    const bool is_listed = observation.outcome == Observation::Outcome::listed;
    const auto roots = observation.roots;
    auto inputs = observation.inputs;
    process_.has_confirmed =
        is_listed && process_.expected && process_.expected->agrees_with(observation.answers);
    process_.why_irreplaceable = explain(observation.outcome);
    // It may have read an edit since its launch.
    if (settings_.lazy && is_listed && belief_.have_files_changed(inputs)) {
        process_.listed_at = now;
        withdraw();
        return;
    }
    const bool is_of_its_files = profile.content == host_.verdict().content;
    const bool is_stored = settings_.lazy && (is_of_its_files || recorder_.is_changed_by_call()) &&
                           store(std::move(observation));
    process_.listed_at = now;
    if (is_listed) {
        belief_.take(profile, roots, is_stored ? std::nullopt : std::optional(std::move(inputs)));
    } else {
        belief_.forget();
    }
}

/// Nothing tells whether the edit changed its lists, or they were incomplete before.
void Learner::withdraw() {
    if (const auto stored = std::exchange(process_.stored, {})) {
        host_.profiles().remove(*stored);
    }
    belief_.forget();
}

/// Returns whether the store now has its profile.
bool Learner::store(Observation observation) {
    using enum Observation::Outcome;
    ProfileStore& profiles = host_.profiles();
    if (listed_at() == never) {
        process_.package = profiles.package(host_.views());
    }
    if (!process_.history || observation.outcome == changed_by_call) {
        process_.history.emplace(profiles, process_.inputs);
    }
    observation.package = process_.package;
    auto outdated = process_.history->learn(observation);
    const Digest identity = observation.identity();
    if (const auto amended = std::exchange(process_.stored, identity)) {
        outdated.push_back(*amended);
    }

    if (observation.outcome == pushes_unasked) {
        warn_once("declares claude/channel, and must be up to send on it, so lazy doesn't apply");
    } else if (observation.outcome == listed && observation.lessons.is_unstable()) {
        process_.why_irreplaceable = unstable_words;
        if (!process_.history->is_unstable()) {
            warn_once(fmt::format("will start at each launch and stay, as {}", unstable_words));
        }
    }
    if (observation.outcome == listed) {
        if (const auto why = profiles.save(observation, &recorder_.profile()); !why.empty()) {
            warn_once("will start at each launch, as its profile can't be stored: " + why);
            observation.outcome = unstorable;
        }
    }
    if (observation.outcome != listed && !process_.history->is_empty()) {
        profiles.save(observation, nullptr);  // so that no other launch's profile is taken for it
    } else if (observation.outcome != listed) {
        profiles.remove(identity);
    }
    for (const Digest other : outdated) {
        if (other != identity) {
            profiles.remove(other);
        }
    }
    return observation.outcome == listed;
}

void Learner::note_failed_start() {
    belief_.forget();
    store_failure({.outcome = Observation::Outcome::failed});
}

bool Learner::has_failed_probe() const {
    return server_.lacks_discovery() ||
           (was_probed_ && server_.discovery() == routing::ServerLink::Discovery::unknown);
}

void Learner::note_stop() {
    if (has_failed_probe() && listed_at() == never) {
        store_failure({.outcome = Observation::Outcome::probe_failed});
    }
}

void Learner::note_lack_of_tools(const Belief::Asker& asker) {
    if (!settings_.lazy || History(host_.profiles(), process_.inputs).lateness() > 0s) {
        return;
    }
    store_failure({.outcome = Observation::Outcome::lacked_tools,
                   .audience = asker.audience,
                   .roots = belief_.heeds_roots() ? asker.roots : std::nullopt,
                   .lateness = longest_wait_for_changes / 2});
    belief_.forget();
}

void Learner::note_failed_check(const Belief::Asker& asker, std::string failure) {
    using enum Observation::Outcome;
    store_failure({.outcome = failure.empty() ? check_cut_short : check_failed,
                   .audience = asker.audience,
                   .roots = asker.roots,
                   .failure = std::move(failure)});
}

void Learner::store_failure(Observation observation) {
    if (!settings_.lazy) {
        return;
    }
    if (const History history(host_.profiles(), process_.inputs); !history.is_empty()) {
        observation.inputs = process_.inputs;
        observation.refuses_probe = has_failed_probe();
        history.learn(observation);
        host_.profiles().save(observation, nullptr);
    }
}

void Learner::warn_once(std::string text) {
    if (std::exchange(warning_, text) != text) {
        host_.warn(Reason::config, std::move(text));
    }
}

}  // namespace mcpvisor::policy
