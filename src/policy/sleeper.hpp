#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Answers for a server that is asleep, from its profile, and says when it must wake. With `lazy`,
/// profiles outlast the supervisor; with `idleStop` alone, only the process.
class Sleeper {
public:
    Sleeper(const config::Settings& settings, const lifecycle::Machine& machine,
            routing::Router& router, Host& host)
        : settings_(settings), machine_(machine), router_(router), host_(host) {}

    /// Whether it is asleep, and a profile could hold the answer.
    bool may_answer(const routing::Request& request) const;
    /// For such a request, which it moves from. Returns false if that needs the process after all.
    bool answer(routing::Request& request, const mcp::Message& message, Instant now);

    /// It is wanted, but no client has asked for anything yet.
    void stand_by() { is_standing_by_ = true; }
    bool is_undecided() const { return is_standing_by_; }
    /// Stores what has been learnt. Returns true if the server should start now.
    bool settle();

    void note_launch();
    void note_failed_start();
    /// Returns true if clients were told of the old definition, so that the new one should start.
    bool note_reconfigured();

    /// Why a lazy server was started by no call; empty if it wasn't.
    const std::string& miss() const { return miss_; }

private:
    using Profile = routing::Profile;

    bool may_sleep() const { return settings_.lazy || settings_.idle_stop; }
    std::vector<Profile> load_fitting();
    const Profile* profile_for(const routing::Request& request, const mcp::Message& message);
    bool refuses_probe(const mcp::Message& probe);
    std::optional<routing::Answer> answer_in(const Profile& profile,
                                             const mcp::Message& message) const;
    void note_miss(std::string why);
    void save();
    void warn_once(std::string text);

    const config::Settings& settings_;
    const lifecycle::Machine& machine_;
    routing::Router& router_;
    Host& host_;
    std::optional<Digest> content_;  ///< of the files, as it fell asleep on them
    std::string miss_;
    std::string warning_;
    bool is_standing_by_ = false;
    bool has_told_of_sleep_ = false;
};

}  // namespace mcpvisor::policy
