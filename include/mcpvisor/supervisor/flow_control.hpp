#pragma once

#include <algorithm>
#include <memory>
#include <set>

#include "mcpvisor/io/upstream.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::supervisor {

/// How much may wait for a client that shares its process, or for a process on behalf of a client
/// that can't be paused.
inline std::size_t queue_limit(const config::Settings& settings) {
    return std::max(settings.max_message, 16 * mib);
}

/// Back-pressure between a process and its sessions: whoever runs ahead is no longer read.
class FlowControl {
public:
    FlowControl(const config::Settings& settings, const policy::Relay& relay,
                const std::unique_ptr<io::Upstream>& upstream, const SessionsById& sessions)
        : settings_(settings), relay_(relay), upstream_(upstream), sessions_(sessions) {}

    /// After input from it.
    void pause_if_ahead(SessionId session) {
        if (is_ahead(session) && paused_.insert(session).second) {
            sessions_.at(session)->client().pause(true);
        }
    }

    /// Resumes what it can, and pauses a process whose only client is behind.
    void regulate() {
        std::erase_if(paused_, [&](SessionId session) {
            const bool may_resume = !is_ahead(session);
            if (may_resume) {
                sessions_.at(session)->client().pause(false);
            }
            return may_resume;
        });
        // Later while it starts or stops: it would be blamed for the client's delay.
        const auto& machine = relay_.machine();
        const bool is_at_work = machine.state() == lifecycle::State::ready || machine.is_draining();
        const auto only = sessions_.find(relay_.router().clients.only());
        const auto backlog = only == sessions_.end() ? 0 : only->second->client().queued();
        is_output_paused_ = backlog > high_water + (is_at_work ? 0 : settings_.max_message);
        if (upstream_) {
            upstream_->pause_output(is_output_paused_);
        }
    }

    /// For a session that can't be paused.
    bool has_room_for(SessionId session) const {
        return !relay_.sessions().is_crowded_by(session) && unread() <= queue_limit(settings_);
    }

    void forget(SessionId session) { paused_.erase(session); }

    /// Counts a reply of our own to the process. False if too many of those are unread.
    bool admit_reply(std::size_t size) {
        unread_replies_ = std::min(unread_replies_, unread());
        const bool has_room = unread_replies_ <= high_water;
        unread_replies_ += has_room ? size : 0;
        return has_room;
    }

    bool is_output_paused() const { return is_output_paused_; }

private:
    /// With this much queued for one side, the other is no longer read.
    static constexpr std::size_t high_water = mib;

    bool is_ahead(SessionId session) const {
        return relay_.sessions().is_crowded_by(session) || unread() > high_water ||
               sessions_.at(session)->client().queued() > queue_limit(settings_);
    }

    /// Bytes for the process that it has yet to take.
    std::size_t unread() const { return upstream_ ? upstream_->queued() : 0; }

    const config::Settings& settings_;
    const policy::Relay& relay_;
    const std::unique_ptr<io::Upstream>& upstream_;
    const SessionsById& sessions_;
    std::set<SessionId> paused_;
    std::size_t unread_replies_ = 0;  ///< at most
    bool is_output_paused_ = false;
};

}  // namespace mcpvisor::supervisor
