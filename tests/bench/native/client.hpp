#pragma once

#include <string>

#include "link.hpp"

namespace bench {

/// One MCP session. It throws on an answer that isn't owed, or isn't from the expected build.
class Client {
public:
    explicit Client(std::unique_ptr<Link> link) : link_(std::move(link)) {}

    /// Returns at the answer; `confirm` completes the handshake.
    void initialize();
    void confirm();

    /// Queues a call, for `flush` or `collect` to send.
    void call(std::string_view tool);
    /// Waits for at least one answer, and returns the size of those that came.
    std::size_t collect(std::string_view stamp);

    std::size_t in_flight() const { return in_flight_; }
    Link& link() { return *link_; }

private:
    void settle(std::string_view id, std::string_view answer);

    std::unique_ptr<Link> link_;
    std::vector<bool> is_owed_{false};  ///< by id; 0 is that of `initialize`
    std::size_t in_flight_ = 0;
    std::string request_;
    std::vector<std::string_view> messages_;
};

}  // namespace bench
