#pragma once

#include <deque>
#include <optional>
#include <string>

#include "mcpvisor/console/manual_client.hpp"
#include "mcpvisor/control/client.hpp"

namespace mcpvisor::console {

/// The session of a command such as `call` with a server in another mcpvisor.
class Guest final : ManualClient::Channel, Pinned {
public:
    /// Attaches to any process of that name, or else to one that the daemon starts from a config.
    Guest(const std::string& name, const Strings& files, std::optional<Duration> timeout,
          control::Warn warn);
    /// A last cancellation still goes out.
    ~Guest() { line_.stream->close(); }

    /// `answers` are for the server's questions, in order.
    ManualClient& client(const Strings& answers = {}, const Strings& roots = {});

private:
    void send(std::string_view line) override { line_.stream->write_line({&line, 1}); }
    void show(std::string_view text) override;
    std::string receive() override;
    std::string answer(const Question& question) override;

    std::optional<Duration> timeout_;
    control::Client supervisors_;
    io::Loop& loop_ = supervisors_.scope().loop();
    Instant deadline_;
    Pid pid_ = 0;  ///< of the server's supervisor
    control::Line line_;
    mcp::Framer framer_{SIZE_MAX};  ///< the supervisor bounds a message
    std::deque<std::string> inbox_;
    bool has_ended_ = false;
    ManualClient client_{*this};
    std::deque<std::string> answers_;
};

}  // namespace mcpvisor::console
