#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "mcpvisor/control/client.hpp"

namespace mcpvisor::app {

/// `rpc --all`: makes the daemon and every `run`, also those that start later, look like one
/// supervisor. What only the daemon can do goes to the daemon.
class Hub : Pinned {
public:
    struct Handlers {
        /// An empty line stands for the answer that a notification doesn't get.
        std::function<void(std::string_view line)> send;
        io::Callback daemon_gone;
    };

    Hub(control::Client& client, Handlers handlers);

    void take(const mcp::Line& line);
    /// Requests that it has yet to answer.
    std::size_t owed() const { return owed_; }

private:
    struct Asked {
        std::string id;
        std::string method;
        std::string params;
    };

    void pass_on(const std::string& socket, const mcp::Message& notification);
    void part_with(const std::string& socket);

    void dispatch(const Asked& asked);
    void aim(const Asked& asked);
    void relay(const Asked& asked, std::map<std::string, std::string> params);
    void merge(const Asked& asked, const control::Answers& answers, bool is_question);
    void answer(const Asked& asked, std::string_view reply);

    control::Client& client_;
    Handlers handlers_;
    /// The params of each `server/added` that still holds, by socket.
    std::map<std::string, std::set<std::string>> servers_;
    std::size_t owed_ = 0;
};

}  // namespace mcpvisor::app
