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
        if (session.counted != Session::Counted::fully) {
            count(session, !machine_.is_asleep());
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

    void note_list(Session& session, Pieces answer) {
        if (counter_.is_on() && session.role().is_client) {
            add({.list = gauge_of(session).note_answer(concatenate(answer))});
        }
    }

    void note_launch(const SessionsById& sessions) {
        add({.starts = 1});
        for (const auto& [id, session] : sessions) {
            if (session->counted == Session::Counted::as_asleep) {
                count(*session, true);
            }
        }
    }

private:
    void count(Session& session, bool is_awake) {
        using enum Session::Counted;
        const auto role = session.role();
        if (!role.is_client || role.is_stateless) {
            session.counted = fully;
        } else if (session.counted == not_yet || is_awake) {
            add({.sessions = session.counted == not_yet ? 1U : 0U, .awake = is_awake ? 1U : 0U});
            session.counted = is_awake ? fully : as_asleep;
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
