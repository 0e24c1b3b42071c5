#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/policy/profile_store.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::supervisor {

/// Plays the opening of a client that has left too soon, so that a lazy server is listed all the
/// same. Other launches of the command wait for that, and don't start beside it.
class Understudy final : Client, Pinned {
public:
    /// A start that has taken longer is waiting for something, such as a login.
    static constexpr Duration longest_start = 10s;
    /// For a process that was its client's.
    static constexpr Duration longest_stay = 5s;

    /// Whether a client that leaves this instance now would leave it without a profile.
    static bool is_needed(const Instance& instance, Instant now);

    /// `opening` is the client's `initialize` or `server/discover`. It renews `turn`, which may be
    /// null, for as long as it lives.
    Understudy(Server& server, Instance& instance, std::string opening,
               std::unique_ptr<policy::ProfileStore::Turn> turn, io::Callback done);

    bool is_done() const { return !session_.is_open(); }

private:
    void deliver(const routing::Delivery& delivery) override;
    std::size_t queued() const override { return 0; }
    void on_closed(Reason reason) override;

    void look();
    void take(const mcp::Message& message);
    void take_greeting(const mcp::Message& answer);
    void send(const std::string& text) { session_.receive({text}); }

    std::string opening_;
    Instant deadline_;
    std::unique_ptr<policy::ProfileStore::Turn> turn_;
    io::Callback done_;
    Session session_;
    Strings heard_;
    io::Timer next_look_;
    bool has_opened_ = false;
    bool has_listed_ = false;
};

}  // namespace mcpvisor::supervisor
