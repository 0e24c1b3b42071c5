#pragma once

#include <memory>
#include <set>

#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/policy/relay.hpp"
#include "mcpvisor/supervisor/endpoint.hpp"

namespace mcpvisor::supervisor {

/// How much may wait for a client that shares its process, or for a process on behalf of a client
/// that can't be paused.
std::size_t queue_limit(const config::Settings& settings);

/// Back-pressure between a process and its sessions: whoever runs ahead is no longer read.
class FlowControl {
public:
    FlowControl(const config::Settings& settings, const policy::Relay& relay,
                const std::unique_ptr<io::Upstream>& upstream, const Endpoints& sessions)
        : settings_(settings), relay_(relay), upstream_(upstream), sessions_(sessions) {}

    /// After input from it.
    void pause_if_ahead(SessionId session);
    /// Resumes what it can, and pauses a process whose only client is behind.
    void regulate();
    /// For a session that can't be paused.
    bool has_room_for(SessionId session) const;
    void forget(SessionId session) { paused_.erase(session); }
    /// Counts a reply of our own to the process. False if too many of those are unread.
    bool admit_reply(std::size_t size);
    bool is_output_paused() const { return is_output_paused_; }

private:
    bool is_ahead(SessionId session) const;
    /// Bytes for the process that it has yet to take.
    std::size_t unread() const { return upstream_ ? upstream_->queued() : 0; }

    const config::Settings& settings_;
    const policy::Relay& relay_;
    const std::unique_ptr<io::Upstream>& upstream_;
    const Endpoints& sessions_;
    std::set<SessionId> paused_;
    std::size_t unread_replies_ = 0;  ///< at most
    bool is_output_paused_ = false;
};

}  // namespace mcpvisor::supervisor
