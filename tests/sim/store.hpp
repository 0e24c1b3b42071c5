#pragma once

#include <string_view>

#include "../unit/fake_profiles.hpp"
#include "server.hpp"

namespace mcpvisor::sim {

/// The capabilities of a client whose server heeds roots.
inline constexpr std::string_view with_roots = R"({"roots":{}})";

/// One window's view of the stored profiles, and what the user's other windows do there.
class Store : Pinned {
public:
    /// A twin's launch may have another variable, or another token.
    Store(World& world, Files& files, mcp::Era era, Store* twin);

    /// Most often, an earlier supervisor has left a profile. Returns whether one has.
    bool inherit();
    /// Another server's check takes the turn for a while, if it is free.
    void lend_turn();
    void note_report(std::string_view text);
    void check() const;

    testing::FakeProfiles& profiles() { return profiles_; }
    unsigned token() const { return token_; }
    /// What a process would list if it were launched now.
    Edition truth() const;
    /// A profile may list tools that the server never had, as those of code 0.
    bool had_wrong_profile() const { return first_.had_wrong_profile_; }
    /// Nothing gave cause to doubt that profile.
    bool is_fooled() const { return first_.is_fooled_; }
    /// Whether the profile that it inherited was a guess, or old.
    bool is_doubtful() const { return is_doubtful_; }
    bool is_unstable() const { return first_.is_unstable_; }
    bool is_being_listed() const { return profiles_.cache->is_being_listed; }
    bool holds_turn() const { return profiles_.cache->turns > 0 && took_last_turn(); }
    /// `never` if it has had none.
    Instant turn_taken() const { return took_last_turn() ? profiles_.cache->turn_taken : never; }

private:
    bool took_last_turn() const { return profiles_.cache->last_holder == &profiles_; }
    bool has_news_of_its_launch() const;
    policy::Inputs with_code(policy::Inputs inputs) const;
    void leave_profile(policy::Observation observation, bool is_wrong);
    void list_elsewhere();

    World& world_;
    Files& files_;
    mcp::Era era_;
    Store& first_;  ///< of the twins, which keeps the records of both
    testing::FakeProfiles profiles_{world_.now};
    unsigned token_;
    bool had_wrong_profile_ = false;
    bool is_fooled_ = false;
    bool is_doubtful_ = false;
    bool is_unstable_ = false;
};

}  // namespace mcpvisor::sim
