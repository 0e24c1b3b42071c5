#pragma once

#include <optional>
#include <string>
#include <utility>

#include "belief.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Whether a request only sets a session up or keeps it alive, so that a profile could answer it.
bool is_routine(const routing::Request& request);

/// Answers for a server that is asleep or in a check, from the profile that is believed, and says
/// when it must wake.
class Sleeper {
public:
    Sleeper(const config::Settings& settings, const lifecycle::Machine& machine,
            routing::Router& router, Belief& belief, Host& host)
        : settings_(settings), machine_(machine), router_(router), belief_(belief), host_(host) {}

    /// Whether there is no process to ask, and a profile could hold the answer.
    bool may_answer(const routing::Request& request) const;
    /// For such a request, which it moves from. Returns false if that needs the process after all,
    /// or `must_wait`.
    bool answer(routing::Request& request, const mcp::Message& message, Instant now);
    /// For its client's roots, or for the profile that another process is making.
    bool must_wait(const routing::Request& request) const;
    /// Whether a change of roots is news for us, and for no process.
    bool follows_roots() const;

    /// It is wanted, but no client has asked for anything yet.
    void stand_by() { is_standing_by_ = true; }
    bool is_undecided() const { return is_standing_by_; }

    /// Returns true if the server should start now.
    bool settle(Instant now);
    Instant deadline() const { return next_look_; }
    void note_launch();
    /// Returns true if the new definition should start: clients were told of the old one, or it is
    /// no longer lazy.
    bool note_reconfigured();

    /// Its clients, for a look at the store.
    Belief::Asker asker() const;
    const routing::Profile* look_up(const Belief::Asker& asker, Instant now);
    /// Why its last answer should be checked, if so and that is news.
    std::string take_doubt() { return std::exchange(doubt_, {}); }
    /// Why a lazy server was started by no call; empty if it wasn't.
    const std::string& miss() const { return miss_; }

private:
    const routing::Profile* profile_for(const routing::Request& request,
                                        const mcp::Message& message, Instant now);
    bool refuses_probe(const mcp::Message& probe, Instant now);
    std::optional<routing::Answer> answer_in(const routing::Profile& profile,
                                             const mcp::Message& message) const;
    bool waits_for_listing(Instant now);
    bool have_roots_outdated_profile(Instant now);

    const config::Settings& settings_;
    const lifecycle::Machine& machine_;
    routing::Router& router_;
    Belief& belief_;
    Host& host_;
    std::optional<Digest> content_;     ///< of the files, as it fell asleep on them
    watch::Epoch judged_;               ///< when that was
    std::optional<Digest> last_roots_;  ///< of its last process
    std::string doubt_;
    std::string next_miss_;
    std::string miss_;
    Instant next_look_ = never;  ///< while another process lists the server
    Instant waiting_since_ = never;
    bool was_lazy_ = settings_.lazy;
    bool has_ended_listing_ = false;
    bool is_standing_by_ = false;
    bool has_told_of_sleep_ = false;
};

}  // namespace mcpvisor::policy
