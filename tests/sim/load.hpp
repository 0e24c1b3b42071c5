#pragma once

#include <set>
#include <string>
#include <string_view>

#include "instance.hpp"

namespace mcpvisor::sim {

/// What one client's open requests take up now, by the world's records, against its bounds.
class Load {
public:
    Load(const World& world, const Instance& instance, const std::set<std::size_t>& open,
         const std::set<std::string>& subscriptions);

    /// `is_crowding`: the relay has stopped reading it.
    void check(bool is_crowding) const;
    /// The relay has refused this request as one too many.
    void check_refusal(const Errand& errand, std::string_view error) const;

private:
    const routing::Bounds& bounds_;
    const std::set<std::string>& subscriptions_;
    std::size_t in_flight_ = 0;
    std::size_t listens_ = 0;
    std::size_t subscribing_ = 0;
    std::size_t surely_held_ = 0;  ///< in bytes, as is the next
    std::size_t maybe_held_ = 0;
};

}  // namespace mcpvisor::sim
