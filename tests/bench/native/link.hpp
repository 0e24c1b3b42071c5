#pragma once

#include <sys/types.h>

#include <memory>
#include <string_view>
#include <vector>

namespace bench {

constexpr std::string_view protocol_version = "2025-11-25";

/// What carries the driver's messages to a server and back.
class Link {
public:
    virtual ~Link() = default;

    /// It may wait for the next `flush`, to be sent with others.
    virtual void request(std::string_view message) = 0;
    virtual void notify(std::string_view message) = 0;
    virtual void flush() {}
    /// Waits for input, and adds the whole messages in it, which last until the next call.
    virtual void receive(std::vector<std::string_view>& messages) = 0;
    /// Nothing will be sent for a while.
    virtual void rest() {}
    /// The process that it launched, or 0.
    virtual pid_t pid() const { return 0; }
};

/// Launches `command` on a pair of pipes. Its destructor closes them, and waits for the exit.
std::unique_ptr<Link> link_by_pipes(char** command);

/// Streamable HTTP at 127.0.0.1:`port`/mcp, with a kept-alive connection for each call in flight.
std::unique_ptr<Link> link_by_http(int port, std::string_view token);

}  // namespace bench
