#pragma once

#include <functional>
#include <map>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/control/caller.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/mcp/message.hpp"

namespace mcpvisor::control {

/// The calling end of a control connection, on the loop.
class Peer : Pinned {
public:
    using Take = std::function<void(const mcp::Message&)>;

    /// After `on_end`, destroy it with `Loop::dispose`.
    Peer(io::Loop& loop, Caller caller, Take on_notification, io::Callback on_end);

    /// `on_answer` is called once, from the loop: with an error if the supervisor ends, or if
    /// `deadline` passes.
    void call(std::string_view method, std::string_view params, Take on_answer,
              Instant deadline = never);
    void pause(bool paused) { stream_.pause(paused); }
    Pid pid() const { return pid_; }

private:
    struct Pending {
        Take on_answer;
        Instant deadline;
    };

    void take(std::string_view bytes);
    void give_up(Instant due, const Error& why);
    void set_timer();

    io::Loop& loop_;
    Pid pid_;
    Take on_notification_;
    io::Callback on_end_;
    mcp::Framer framer_{256 * mib};
    std::map<std::uint64_t, Pending> pending_;
    std::uint64_t last_id_ = 100;  ///< clear of those that the `Caller` has used
    io::Timer timer_;
    io::Stream stream_;
    bool has_ended_ = false;
};

}  // namespace mcpvisor::control
