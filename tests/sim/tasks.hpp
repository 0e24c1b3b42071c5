#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include "world.hpp"

namespace mcpvisor::sim {

/// The tasks that a relay must remember, and no others: when there are too many, the oldest is
/// forgotten, finished ones first. An `id` is a number in a JSON string, and rises with time.
class Tasks {
public:
    explicit Tasks(std::size_t most) : most_(most) {}

    void add(std::string_view id, const Errand& cause);
    void finish(std::string_view id);
    void finish_all();
    void abandon(SessionId owner);

    bool has(const Errand& cause) const;
    bool any_running() const { return !running_.empty(); }
    std::size_t size() const { return running_.size() + finished_.size(); }

private:
    using ByAge = std::map<std::uint64_t, const Errand*>;

    std::size_t most_;
    ByAge running_;
    ByAge finished_;
};

}  // namespace mcpvisor::sim
