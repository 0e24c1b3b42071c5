#pragma once

#include <functional>
#include <map>
#include <string>

#include "mcpvisor/control/runtime.hpp"

namespace mcpvisor::cli {

/// Takes the notifications of several supervisors, for a command that prints them as they come.
/// It also ends when nobody reads our stdout any more.
class Follower {
public:
    using Take = std::function<void(const mcp::Message&)>;
    /// `is_late`: the supervisor wasn't there when we began.
    using Subscribe = std::function<void(control::Caller&, bool is_late)>;

    explicit Follower(Take take) : take_(std::move(take)) {}

    void add(control::Caller caller);
    void until_all_are_gone();
    /// Subscribes to every supervisor that there is or comes to be. `notice` goes to stderr once
    /// the first have been joined.
    void join_all(const control::Runtime& runtime, const Subscribe& subscribe,
                  std::string_view notice = {});

private:
    /// Returns true if there may be more, which waits so that a busy supervisor hides no other.
    bool take_turn(control::Caller& caller);
    /// Returns false once stdout is closed.
    bool take_some(int timeout_ms);

    Take take_;
    std::map<std::string, control::Caller> callers_;  ///< by socket, or any other distinct name
};

}  // namespace mcpvisor::cli
