#include "load.hpp"

namespace mcpvisor::sim {

using mcp::Method;

Load::Load(const World& world, const Instance& instance, const std::set<std::size_t>& open,
           const std::set<std::string>& subscriptions)
    : bounds_(world.bounds), subscriptions_(subscriptions) {
    for (const auto index : open) {
        const Errand& errand = world.errands.at(index);
        const auto weight = errand.size + (2 * kib);
        if (errand.is_with_process || errand.is_acknowledged) {
            ++(errand.method == Method::listen ? listens_ : in_flight_);
            subscribing_ += errand.method == Method::subscribe ? 1 : 0;
            maybe_held_ += errand.is_acknowledged || instance.is_process_heeded() ? 0 : weight;
        } else {
            maybe_held_ += weight;
            // No record shows whether a handshake has gone.
            surely_held_ += errand.method == Method::initialize ? 0 : weight;
        }
    }
}

void Load::check(bool is_crowding) const {
    require(in_flight_ <= bounds_.in_flight, "bounds", "too many requests are in flight");
    require(listens_ <= bounds_.streams, "bounds", "too many listens");
    require(subscriptions_.size() <= bounds_.subscriptions, "bounds", "too many subscriptions");
    if (is_crowding) {
        require(maybe_held_ > bounds_.held_bytes, "bounds",
                "a client is not read, with room to spare");
    } else {
        require(surely_held_ <= bounds_.held_bytes, "bounds",
                "a client is read though too much of it is held");
    }
}

void Load::check_refusal(const Errand& errand, std::string_view error) const {
    if (contains(error, "subscriptions")) {
        // It doesn't know what has come of an unsubscribe that failed.
        const auto unsure = subscriptions_.contains("file:///a") ? 0 : 1;
        require(subscriptions_.size() + subscribing_ + unsure >= bounds_.subscriptions, "bounds",
                "a subscription was refused with room to spare");
    } else {
        require(in_flight_ == bounds_.in_flight ||
                    (errand.method == Method::listen && listens_ == bounds_.streams),
                "bounds", "a request was refused with room to spare");
    }
}

}  // namespace mcpvisor::sim
