#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>

#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::policy {

/// Messages held for a process that can take them, in order of arrival.
class HoldQueue {
public:
    explicit HoldQueue(std::size_t most_weight) : most_weight_(most_weight) {}

    void add(routing::Request request);
    /// For requests that have been sent once already, and so came before all that wait.
    void add_in_front(routing::Request request);

    /// Removes each request for which `take(request)` is true. It may move from one that it takes.
    template <typename Take>
    void sift(Take take) {
        for (auto held = requests_.begin(); held != requests_.end();) {
            const SessionId session = held->session;
            const auto weight = weight_of(*held);
            if (take(*held)) {
                held = requests_.erase(held);
                lighten(session, weight);
            } else {
                ++held;
            }
        }
    }

    template <typename Test>
    bool has_any(Test test) const {
        return std::ranges::any_of(requests_, test);
    }
    bool empty() const { return requests_.empty(); }
    bool has(SessionId session) const { return weights_.contains(session); }
    /// Not counting notifications.
    bool has_request(SessionId session) const;
    /// Whether to stop reading from this session for now.
    bool is_crowded_by(SessionId session) const;

private:
    static std::size_t weight_of(const routing::Request& request);
    void lighten(SessionId session, std::size_t weight);

    std::size_t most_weight_;
    std::list<routing::Request> requests_;
    std::map<SessionId, std::size_t> weights_;
};

}  // namespace mcpvisor::policy
