#include "hold_queue.hpp"

#include <algorithm>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor::policy {

void HoldQueue::add(routing::Request request) {
    weights_[request.session] += weight_of(request);
    requests_.push_back(std::move(request));
}

void HoldQueue::add_in_front(routing::Request request) {
    weights_[request.session] += weight_of(request);
    requests_.push_front(std::move(request));
}

bool HoldQueue::has_request(SessionId session) const {
    return has(session) && std::ranges::any_of(requests_, [&](const routing::Request& request) {
               return request.session == session && !request.is_notification();
           });
}

bool HoldQueue::is_crowded_by(SessionId session) const {
    const auto found = weights_.find(session);
    return found != weights_.end() && found->second > most_weight_;
}

/// The surcharge bounds their number as well as their size.
std::size_t HoldQueue::weight_of(const routing::Request& request) {
    return request.text.size() + (2 * kib);
}

void HoldQueue::lighten(SessionId session, std::size_t weight) {
    auto& left = weights_[session];
    left -= weight;
    if (left == 0) {
        weights_.erase(session);
    }
}

}  // namespace mcpvisor::policy
