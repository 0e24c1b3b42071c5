#include "mcpvisor/supervisor/flow_control.hpp"

#include <algorithm>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::supervisor {

/// With this much queued for one side, the other is no longer read.
constexpr std::size_t high_water = mib;

std::size_t queue_limit(const config::Settings& settings) {
    return std::max(settings.max_message, 16 * mib);
}

bool FlowControl::is_ahead(SessionId session) const {
    return relay_.sessions().is_crowded_by(session) || unread() > high_water ||
           sessions_.at(session)->client().queued() > queue_limit(settings_);
}

bool FlowControl::has_room_for(SessionId session) const {
    return !relay_.sessions().is_crowded_by(session) && unread() <= queue_limit(settings_);
}

bool FlowControl::admit_reply(std::size_t size) {
    unread_replies_ = std::min(unread_replies_, unread());
    const bool has_room = unread_replies_ <= high_water;
    unread_replies_ += has_room ? size : 0;
    return has_room;
}

void FlowControl::pause_if_ahead(SessionId session) {
    if (is_ahead(session) && paused_.insert(session).second) {
        sessions_.at(session)->client().pause(true);
    }
}

void FlowControl::regulate() {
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

}  // namespace mcpvisor::supervisor
