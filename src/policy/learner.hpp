#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "belief.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Stores what each process shows, and makes its profile the one that is believed.
class Learner {
public:
    Learner(const config::Settings& settings, routing::Router& router, Belief& belief, Host& host)
        : settings_(settings),
          server_(router.server),
          handshake_(router.handshake),
          recorder_(router.recorder),
          belief_(belief),
          host_(host) {}

    /// Without `lazy` or `idleStop`, nothing is recorded.
    bool is_wanted() const { return settings_.lazy || settings_.idle_stop; }

    void note_launch();
    void settle(Instant now);
    Instant deadline() const;
    void note_failed_start();
    /// Some clients probe in one launch, and fall back on the handshake in the next.
    void note_stop();
    /// It is stopped while it lacks tools of its profile. Unless it is known to be late, they may
    /// be gone for good.
    void note_lack_of_tools(const Belief::Asker& asker);
    /// For the windows that wait for the same check. With no `failure`, its client has left.
    void note_failed_check(const Belief::Asker& asker, std::string failure);

    /// When this process last told us something new of itself; `never` until it is listed.
    Instant listed_at() const { return process_.listed_at; }
    /// It has been listed, but its last start went on changing its lists for longer.
    bool awaits_late_changes() const { return process_.has_news; }
    bool had_profile() const { return process_.expected.has_value(); }
    /// Whether it has given the answers that were believed at its launch.
    bool has_confirmed() const { return process_.has_confirmed; }
    /// Why no profile could stand in for it; empty if one could.
    std::string_view why_irreplaceable() const { return process_.why_irreplaceable; }

private:
    struct Process {
        Inputs inputs{};  ///< as they were before it could read them
        watch::Epoch files{};
        std::optional<routing::Fingerprint> expected{};
        Package package{};
        /// From before its own observation, which it may yet amend.
        std::optional<History> history{};
        std::optional<Digest> stored{};
        routing::Fingerprint answers{};  ///< the latest
        Instant gives_up_at = never;     ///< on all lists but the tools
        Instant first_answered_at = never;
        Instant learns_at{};
        Instant listed_at = never;
        Duration lateness{};
        bool was_guessed = false;
        bool has_news = false;
        bool has_confirmed = false;
        std::string_view why_irreplaceable{};
    };

    bool can_learn() const;
    void note_news(Instant now);
    void learn(Instant now);
    Observation::Outcome judge() const;
    bool has_failed_probe() const;
    void withdraw();
    bool store(Observation observation);
    void store_failure(Observation observation);
    void warn_once(std::string text);

    const config::Settings& settings_;
    const routing::ServerLink& server_;
    const routing::Handshake& handshake_;
    routing::ProfileRecorder& recorder_;
    Belief& belief_;
    Host& host_;
    Process process_;
    std::string warning_;
    bool was_probed_ = false;
};

}  // namespace mcpvisor::policy
