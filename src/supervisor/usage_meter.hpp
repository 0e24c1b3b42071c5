#pragma once

#include <chrono>

#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "mcpvisor/telemetry/usage.hpp"

namespace mcpvisor::supervisor {

/// Counts what one instance does, for `mcpvisor usage`. Each thing is counted as it begins, since
/// we may be killed before its end.
class UsageMeter {
public:
    UsageMeter(telemetry::UsageCounter& counter, const lifecycle::Machine& machine)
        : counter_(counter), machine_(machine) {}

    void note_request(Session& session, const routing::Request& request,
                      const mcp::Message& message) {
        if (!counter_.is_on()) {
            return;
        }
        if (!session.role().is_client || session.role().is_stateless) {
            session.counted = fully;
        } else if (!machine_.is_asleep()) {
            count(session, fully);
        } else if (session.counted == not_yet) {
            session.counted = awaiting_profile;
        }
        if (message.method == mcp::Method::list_tools) {
            gauge_of(session).note_request(message);
        } else if (policy::is_use(message) && !request.is_continuation) {
            if (request.arrived != arrived_) {  // one look at the clock, for all that came together
                arrived_ = request.arrived;
                time_of_arrival_ = std::chrono::system_clock::now();
            }
            counter_.add_call(time_of_arrival_);
        }
    }

    /// Only this saves a start: a server may also have no process because it is broken.
    void note_profile(Session& session) {
        if (session.counted == awaiting_profile) {
            count(session, as_asleep);
        }
    }

    /// Its opening is over.
    void note_no_profile(Session& session) {
        if (session.counted == awaiting_profile) {
            count(session, fully);
        }
    }

    void note_list(Session& session, Pieces answer) {
        if (counter_.is_on() && session.role().is_client) {
            add({.list = gauge_of(session).note_answer(concatenate(answer))});
        }
    }

    void note_launch(const SessionsById& sessions) {
        add({.starts = 1});
        for (const auto& [id, session] : sessions) {
            if (session->counted != not_yet) {
                count(*session, fully);
            }
        }
    }

private:
    using enum Session::Counted;

    void count(Session& session, Session::Counted how) {
        if (session.counted < how) {
            add({.sessions = session.counted < as_asleep ? 1U : 0U,
                 .awake = how == fully ? 1U : 0U});
            session.counted = how;
        }
    }

    void add(const policy::Tally& more) { counter_.add(more, std::chrono::system_clock::now()); }

    policy::ListGauge& gauge_of(Session& session) {
        return session.role().is_stateless ? stateless_gauge_ : session.list_gauge;
    }

    telemetry::UsageCounter& counter_;
    const lifecycle::Machine& machine_;
    policy::ListGauge stateless_gauge_;  ///< there, each page has a session of its own
    Instant arrived_{};
    WallTime time_of_arrival_{};
};

}  // namespace mcpvisor::supervisor
