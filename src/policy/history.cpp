#include "history.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::policy {
namespace {

using Outcome = Observation::Outcome;

/// Past this, names must be made up anew for each launch, and all is learnt again.
constexpr std::size_t most_proofs = 1024;

std::vector<Input> differing(const Inputs& a, const Inputs& b) {
    Inputs unlike;
    std::ranges::set_symmetric_difference(a, b, std::inserter(unlike, unlike.end()));
    std::vector<Input> inputs;
    for (const auto& [input, digest] : unlike) {
        inputs.push_back(input);
    }
    return inputs;
}

bool is_variable(const Input& input) {
    return input.kind == Input::Kind::variable;
}

/// A folder, a file or roots are likelier to matter than any number of variables.
std::size_t distance_of(const std::vector<Input>& differences) {
    return std::ranges::all_of(differences, is_variable) ? differences.size() : SIZE_MAX;
}

/// Variables come last, as there may be many.
std::string describe(const std::vector<Input>& inputs) {
    Strings names;
    for (const auto& [kind, name] : inputs) {
        if (kind == Input::Kind::folder || kind == Input::Kind::roots) {
            names.emplace_back(kind == Input::Kind::folder ? "its folder" : "its roots");
        } else if (kind != Input::Kind::variable && !name.empty()) {
            names.push_back(name);
        }
    }
    for (const Input& input : inputs) {
        if (is_variable(input)) {
            names.push_back(input.name);
        }
    }
    return names.empty() ? "a secret" : list_some(names, 4);
}

}  // namespace

std::string_view explain(Outcome outcome) {
    switch (outcome) {
    case Outcome::changed_by_call: return "its lists have changed after a call";
    case Outcome::no_tools: return "it has listed no tools, so no call could wake it";
    case Outcome::pushes_unasked: return "it declares claude/channel, and must be up to send on it";
    case Outcome::unstorable: return "its profile can't be stored";
    case Outcome::lacked_tools: return "its last start lacked some of its tools";
    case Outcome::failed: return "its last start failed";
    case Outcome::listed:
    case Outcome::check_failed:
    case Outcome::check_cut_short:
    case Outcome::probe_failed: break;
    }
    return {};
}

bool History::Entry::is_for(const routing::Audience& audience) const {
    return seen.outcome == Outcome::failed ||
           (!seen.is_inconclusive() && seen.audience == audience);
}

std::vector<Input> History::Entry::differences_from(const Asker& asker) const {
    auto all = differences;
    if (seen.roots && asker.roots && seen.roots != asker.roots) {
        all.push_back({Input::Kind::roots});
    }
    return all;
}

History::History(ProfileStore& store, const Inputs& inputs) {
    store.load([&](Observation seen, Digest identity, Duration age) {
        // Within an epoch proofs only grow, so those that windows have made at once add up.
        if (seen.lessons.epoch > lessons_.epoch) {
            lessons_ = {.epoch = seen.lessons.epoch};
        }
        for (const auto& [input, count] : std::exchange(seen.lessons.proofs, {})) {
            if (seen.lessons.epoch == lessons_.epoch) {
                lessons_.proofs[input] = std::max(proofs_of(input), count);
            }
        }
        auto differences = differing(seen.inputs, inputs);
        auto lacked = differences;
        std::erase_if(lacked, [&](const Input& input) { return seen.inputs.contains(input); });
        seen.inputs.clear();
        seen.package.clear();
        entries_.insert(
            std::ranges::upper_bound(entries_, age, {}, &Entry::age),
            {std::move(seen), std::move(differences), std::move(lacked), identity, age});
    });
    // Another project's server, or another account's, may have the same command.
    const auto latest = std::ranges::find_if(entries_, [](const Entry& entry) {
        return std::ranges::none_of(entry.differences, &Input::always_matters);
    });
    lessons_.surprises = latest == entries_.end() ? 0 : latest->seen.lessons.surprises;
}

Duration History::lateness() const {
    const auto latest = std::ranges::find_if(
        entries_, [](const Entry& entry) { return entry.is_listed() || entry.seen.lateness > 0s; });
    return latest == entries_.end() ? Duration{} : latest->seen.lateness;
}

bool History::refuses_probe() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) {
        return entry.seen.refuses_probe &&
               std::ranges::find(entry.differences, Input::Kind::code, &Input::kind) ==
                   entry.differences.end();
    });
}

unsigned History::proofs_of(const Input& input) const {
    const auto found = lessons_.proofs.find(input);
    return found == lessons_.proofs.end() || input.always_matters() ? 0 : found->second;
}

/// The nearest of those that differ only in what has had no effect, newest first.
std::vector<const History::Entry*> History::nearest(const Asker& asker) const {
    std::vector<const Entry*> found;
    std::size_t least = SIZE_MAX;
    for (const Entry& entry : entries_) {
        const auto differences = entry.differences_from(asker);
        const bool may_guess = entry.seen.lessons.epoch == lessons_.epoch &&
                               std::ranges::all_of(differences, [&](const Input& input) {
                                   return proofs_of(input) > 0;
                               });
        const auto distance = distance_of(differences);
        if (entry.is_for(asker.audience) && (distance == 0 || may_guess) && distance <= least) {
            if (distance < least) {
                found.clear();
                least = distance;
            }
            found.push_back(&entry);
        }
    }
    return found;
}

/// Null unless the newest of the nearest has a profile and, for a guess, the rest agree with it.
const History::Entry* History::believed(const Asker& asker) const {
    const auto near = nearest(asker);
    if (near.empty() || !near.front()->is_listed()) {
        return nullptr;
    }
    const Entry& newest = *near.front();
    const auto agrees = [&](const Entry* other) {
        return !other->is_listed() || other->seen.answers.agrees_with(newest.seen.answers);
    };
    const bool is_open = newest.seen.roots && !asker.roots;  // it is asked again, with its roots
    return newest.differences_from(asker).empty() || is_open || std::ranges::all_of(near, agrees)
               ? &newest
               : nullptr;
}

History::Match History::match(const Asker& asker, Duration recheck) const {
    if (is_unstable()) {
        return {.why = std::string(unstable_words)};
    }
    const Entry* const entry = believed(asker);
    if (entry == nullptr) {
        return {.why = explain_miss(asker)};
    }
    auto doubtful = entry->differences_from(asker);
    Match match{entry->identity, entry->age, !doubtful.empty()};
    std::erase_if(doubtful, [&](const Input& input) {
        // A file that the profile's process had no digest of is one that it writes.
        const bool is_own_file = input.kind == Input::Kind::file &&
                                 std::ranges::find(entry->lacked, input) != entry->lacked.end();
        return (is_variable(input) || is_own_file) && proofs_of(input) >= enough_proofs;
    });
    if (!doubtful.empty()) {
        match.why = "it is from a launch that differed in " + describe(doubtful);
    } else if (entry->age >= recheck) {
        match.why = "it is " + format_duration(entry->age) + " old";
    } else if (entry->seen.lessons.epoch != lessons_.epoch) {
        match.why = "the server has answered otherwise since";
    }
    return match;
}

std::string History::explain_miss(const Asker& asker) const {
    if (const auto near = nearest(asker); !near.empty()) {
        return std::string(near.front()->is_listed()
                               ? "launches like this one have had different answers"
                               : explain(near.front()->seen.outcome));
    }
    std::optional<std::vector<Input>> fewest;
    const auto weight = [](const std::vector<Input>& inputs) {
        return std::pair(inputs.front().always_matters(), inputs.size());
    };
    for (const Entry& entry : entries_) {
        if (entry.is_listed() && entry.is_for(asker.audience)) {
            const auto all = entry.differences_from(asker);
            auto unproved = all;
            std::erase_if(unproved, [&](const Input& input) { return proofs_of(input) > 0; });
            const auto& blamed = unproved.empty() ? all : unproved;
            fewest = !fewest || weight(blamed) < weight(*fewest) ? blamed : *fewest;
        }
    }
    if (!fewest) {
        return audiences().empty() ? "it has no profile yet"
                                   : "this client's name, version or capabilities are new to it";
    }
    return fewest->front().kind == Input::Kind::code
               ? "its code has changed"
               : "this launch differs from earlier ones in " + describe(*fewest);
}

std::vector<routing::Audience> History::audiences() const {
    std::vector<routing::Audience> all;
    for (const Entry& entry : entries_) {
        if (entry.is_listed() && std::ranges::find(all, entry.seen.audience) == all.end()) {
            all.push_back(entry.seen.audience);
        }
    }
    return all;
}

std::optional<History::FailedCheck> History::failed_check(const Asker& asker) const {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.seen.outcome == Outcome::check_failed &&
               entry.seen.audience == asker.audience && entry.differences_from(asker).empty();
    });
    return found == entries_.end() ? std::nullopt
                                   : std::optional(FailedCheck{found->age, found->seen.failure});
}

bool History::was_check_cut_short(const Asker& asker) const {
    const auto latest = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.seen.audience == asker.audience; });
    return latest != entries_.end() && latest->seen.outcome == Outcome::check_cut_short;
}

std::vector<Digest> History::learn(Observation& observation) const {
    Lessons& lessons = observation.lessons = lessons_;
    observation.refuses_probe |= refuses_probe();
    if (observation.outcome == Outcome::changed_by_call) {
        return profiles_with_lists(observation.answers);
    }
    if (observation.outcome != Outcome::listed) {
        return {};
    }
    const Asker asker{observation.audience, observation.roots};
    const Entry* const expected = believed(asker);
    if (expected == nullptr || expected->seen.answers.agrees_with(observation.answers)) {
        add_proofs(observation);
        return profiles_before_edit(asker);
    }
    const auto suspects = expected->differences_from(asker);
    if (suspects.empty()) {
        ++lessons.surprises;
        return profiles_with_lists(expected->seen.answers);
    }
    ++lessons.epoch;
    for (const Input& input : suspects) {
        lessons.proofs.erase(input);
    }
    return {};
}

/// What differs from any launch with the same answers has had no effect. But one start is one
/// proof, of what differs from the nearest.
void History::add_proofs(Observation& observation) const {
    auto& proofs = observation.lessons.proofs;
    if (proofs.size() > most_proofs) {
        observation.lessons = {.epoch = lessons_.epoch + 1};
        return;
    }
    std::optional<std::vector<Input>> fewest;
    for (const Entry& entry : entries_) {
        auto differences = entry.differences_from({observation.audience, observation.roots});
        const bool is_witness =
            entry.is_listed() && entry.is_for(observation.audience) &&
            (entry.seen.lessons.epoch == lessons_.epoch || differences.empty()) &&
            std::ranges::none_of(differences, &Input::always_matters);
        if (!is_witness || !entry.seen.answers.agrees_with(observation.answers)) {
            continue;
        }
        observation.lessons.surprises = 0;
        for (const Input& input : differences) {
            proofs.emplace(input, 1);
        }
        if (!fewest || differences.size() < fewest->size()) {
            fewest = std::move(differences);
        }
    }
    for (const Input& input : fewest.value_or(std::vector<Input>{})) {
        proofs[input] = proofs_of(input) + 1;
    }
}

/// An author's edits would otherwise crowd all else out of the store.
std::vector<Digest> History::profiles_before_edit(const Asker& asker) const {
    std::vector<Digest> identities;
    for (const Entry& entry : entries_) {
        if (entry.is_for(asker.audience) &&
            entry.differences_from(asker) == std::vector{watched_code()}) {
            identities.push_back(entry.identity);
        }
    }
    return identities;
}

std::vector<Digest> History::profiles_with_lists(const routing::Fingerprint& refuted) const {
    std::vector<Digest> identities;
    for (const Entry& entry : entries_) {
        if (entry.is_listed() && entry.seen.answers.has_lists_of(refuted)) {
            identities.push_back(entry.identity);
        }
    }
    return identities;
}

}  // namespace mcpvisor::policy
