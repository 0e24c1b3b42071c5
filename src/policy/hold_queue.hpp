#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::policy {

/// Messages held for a process that can take them, in order of arrival.
class HoldQueue {
public:
    explicit HoldQueue(std::size_t most_weight) : most_weight_(most_weight) {}

    void add(routing::Request request) {
        weights_[request.session] += weight_of(request);
        requests_.push_back(std::move(request));
    }

    /// For requests that have been sent once already, and so came before all that wait.
    void add_in_front(routing::Request request) {
        weights_[request.session] += weight_of(request);
        requests_.push_front(std::move(request));
    }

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

    std::vector<routing::Request> take_all(SessionId session) {
        std::vector<routing::Request> taken;
        if (has(session)) {
            sift([&](routing::Request& request) {
                const bool is_its = request.session == session;
                if (is_its) {
                    taken.push_back(std::move(request));
                }
                return is_its;
            });
        }
        return taken;
    }

    template <typename Test>
    bool has_any(Test test) const {
        return std::ranges::any_of(requests_, test);
    }
    bool empty() const { return requests_.empty(); }
    bool has(SessionId session) const { return weights_.contains(session); }

    /// Not counting notifications.
    bool has_request(SessionId session) const {
        return has(session) && has_any([&](const routing::Request& request) {
                   return request.session == session && !request.is_notification();
               });
    }

    /// Whether to stop reading from this session for now.
    bool is_crowded_by(SessionId session) const {
        const auto found = weights_.find(session);
        return found != weights_.end() && found->second > most_weight_;
    }

private:
    /// The surcharge bounds their number as well as their size.
    static std::size_t weight_of(const routing::Request& request) {
        return request.text.size() + (2 * kib);
    }

    void lighten(SessionId session, std::size_t weight) {
        ensure(weights_.at(session) >= weight);  // a request doesn't grow while it is held
        auto& left = weights_[session];
        left -= weight;
        if (left == 0) {
            weights_.erase(session);
        }
    }

    std::size_t most_weight_;
    std::list<routing::Request> requests_;
    std::map<SessionId, std::size_t> weights_;
};

}  // namespace mcpvisor::policy
