#pragma once

#include <optional>
#include <string>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/start_judge.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "mcpvisor/telemetry/failures.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::supervisor {

/// Keeps the file of an instance's failed start, as a `policy::StartJudge` rules. A server with no
/// log has no such file either: it is a proxy, or runs for one command.
class StartRecord final : policy::StartJudge::Ledger, Pinned {
public:
    /// Its instance's, which outlive it.
    struct Subject {
        const std::string& id;
        const config::Definition& definition;
        const Environment& own_environment;
        const Journal& journal;
        const policy::Relay& relay;
        const SessionsById& sessions;
        const telemetry::Transcript& transcript;
    };

    StartRecord(io::Scope scope, Subject subject)
        : scope_(scope), subject_(subject), timer_(scope, [this] { follow(); }) {}

    policy::StartJudge& judge() { return judge_; }
    /// Call it before the client has the message. `obstacle` is why its files can't be run, if so.
    void note_delivery(const routing::Delivery& delivery, std::string_view obstacle);
    /// Call it once the relay has settled.
    void follow();

private:
    void record(Reason reason, Failure failure) override;
    void strike_out() override;
    policy::StartJudge::Progress progress() const;
    bool learn_client();
    void store();

    io::Scope scope_;
    Subject subject_;
    policy::StartJudge judge_{*this};
    std::optional<telemetry::FailedStart> failed_;
    std::string client_;
    io::Timer timer_;
    Instant due_ = never;
};

}  // namespace mcpvisor::supervisor
