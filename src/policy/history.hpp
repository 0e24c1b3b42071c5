#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/policy/profile_store.hpp"

namespace mcpvisor::policy {

/// The earlier starts of a command, as they bear on one launch: whose profile it may be given, and
/// what its own answers teach. mcpvisor(7) has the rules, under SLEEP.
class History {
public:
    /// A variable that has differed without effect this often is no reason for a check.
    static constexpr unsigned enough_proofs = 3;

    /// Who asks. While its roots are unknown, any will do.
    struct Asker {
        routing::Audience audience;
        std::optional<Digest> roots{};
    };

    struct Match {
        std::optional<Digest> profile{};  ///< its identity in the store
        Duration age{};
        bool is_guess = false;
        /// With a profile, why it should be checked, if it should. Without, why there is none.
        std::string why{};
    };

    struct FailedCheck {
        Duration age{};
        std::string failure{};
    };

    History(ProfileStore& store, const Inputs& inputs);

    bool is_empty() const { return entries_.empty(); }
    bool is_unstable() const { return lessons_.is_unstable(); }
    /// That of the latest start which was listed.
    Duration lateness() const;
    /// Whether this code has been probed with `server/discover`, and gave no result.
    bool refuses_probe() const;
    Match match(const Asker& asker, Duration recheck) const;
    /// Newest first.
    std::vector<routing::Audience> audiences() const;
    /// Of this very launch.
    std::optional<FailedCheck> failed_check(const Asker& asker) const;
    /// Whether the latest start for this client was a check that it didn't stay for.
    bool was_check_cut_short(const Asker& asker) const;

    /// Gives an observation of this launch its lessons. Returns the profiles that it outdates.
    std::vector<Digest> learn(Observation& observation) const;

private:
    struct Entry {
        Observation seen;  ///< less its inputs, package and proofs
        std::vector<Input> differences;
        std::vector<Input> lacked;  ///< among those: it had no such input
        Digest identity;
        Duration age;

        bool is_listed() const { return seen.outcome == Observation::Outcome::listed; }
        bool is_for(const routing::Audience& audience) const;
        std::vector<Input> differences_from(const Asker& asker) const;
    };

    unsigned proofs_of(const Input& input) const;
    std::vector<const Entry*> nearest(const Asker& asker) const;
    const Entry* believed(const Asker& asker) const;
    std::string explain_miss(const Asker& asker) const;
    void add_proofs(Observation& observation) const;
    std::vector<Digest> profiles_before_edit(const Asker& asker) const;
    std::vector<Digest> profiles_with_lists(const routing::Fingerprint& refuted) const;

    std::vector<Entry> entries_;  ///< newest first
    Lessons lessons_;
};

/// Why a start with this outcome left no profile, as in "it has listed no tools".
std::string_view explain(Observation::Outcome outcome);

inline constexpr std::string_view unstable_words = "its answers differ from one start to the next";

}  // namespace mcpvisor::policy
