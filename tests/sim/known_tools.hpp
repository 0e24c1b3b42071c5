#pragma once

#include <map>
#include <optional>
#include <string>

#include "instance.hpp"

namespace mcpvisor::sim {

/// The tools that one client has been led to believe in, and which lists it may be given.
class KnownTools {
public:
    KnownTools(World& world, Files& files, Instance& instance, bool is_guest)
        : world_(world), files_(files), instance_(instance), is_guest_(is_guest) {}

    /// Whether it would be told of a change.
    void set_hearing(bool hears) { hears_changes_ = hears; }
    /// The errand with this index asks for the list.
    void note_listing(std::size_t index) {
        listing_ = hears_changes_ ? std::optional(index) : std::nullopt;
    }
    void note_request(const Errand& errand);
    void take(std::size_t index, const mcp::Message& message);
    /// It has cause to look again.
    void forget() {
        tools_.clear();
        listing_.reset();
    }

    /// Of the result of `mcpvisor_tools`.
    void check_latest(const Errand& errand, const mcp::Message& message) const;
    /// The server says that it has no such tool.
    void check_refusal(const Errand& errand) const;

    std::optional<Edition> edition() const { return Edition::of(tools_); }
    bool has_late_one() const { return contains(tools_, R"("late")"); }

private:
    World& world_;
    Files& files_;
    Instance& instance_;
    bool is_guest_;
    bool hears_changes_ = false;
    std::optional<std::size_t> listing_;  ///< sent since the last announcement
    std::string tools_;
    /// The calls that came to a sleeper, with the number of its launches by then.
    std::map<const Errand*, std::size_t> waking_calls_;
};

}  // namespace mcpvisor::sim
