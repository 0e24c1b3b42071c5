#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/routing/profile.hpp"

namespace mcpvisor::policy {

/// Something that a server's answers may depend on.
struct Input {
    enum class Kind : std::uint8_t { code, secret, variable, folder, file, roots };

    Kind kind{};
    std::string name{};  ///< of a variable or a file

    /// A launch that differs in it never gets another's profile.
    bool always_matters() const { return kind <= Kind::secret; }
    auto operator<=>(const Input&) const = default;
};

/// The content of its watched files.
inline Input watched_code() {
    return {Input::Kind::code, "watched"};
}

using Inputs = std::map<Input, Digest>;

/// The code that a process was seen to run, by its paths.
using Package = std::map<std::string, Digest>;

/// What the starts of one command have taught so far. Each observation carries all of it, so that
/// windows can learn at once without a lock, and an old observation can go.
struct Lessons {
    /// How often each input has differed without effect.
    std::map<Input, unsigned> proofs{};
    /// Counts the wrong guesses. Nothing from before the last is guessed from.
    unsigned epoch = 0;
    /// How many starts running have contradicted their own profile.
    unsigned surprises = 0;

    bool is_unstable() const { return surprises >= 2; }
};

/// What one start of a command showed.
struct Observation {
    /// All but the first are stored without a profile.
    enum class Outcome : std::uint8_t {
        listed,
        changed_by_call,
        no_tools,
        pushes_unasked,
        unstorable,
        lacked_tools,  ///< and was stopped before they could come
        failed,        ///< for any client
        // These say nothing of the profile:
        check_failed,
        check_cut_short,  ///< its client left first
        probe_failed,     ///< and its client left
    };

    Outcome outcome{};
    routing::Audience audience{};
    Inputs inputs{};
    std::optional<Digest> roots{};  ///< if it asked for them before any call
    Package package{};
    routing::Fingerprint answers{};
    Lessons lessons{};
    /// How long its lists went on changing after they were first given.
    Duration lateness{};
    bool refuses_probe = false;
    std::string failure{};  ///< of a check, in words

    bool is_inconclusive() const { return outcome >= Outcome::check_failed; }
    /// A new observation replaces the one that has the same.
    Digest identity() const;

    /// As JSON, on one line.
    std::string serialize() const;
    static std::optional<Observation> parse(std::string_view text);
};

}  // namespace mcpvisor::policy
