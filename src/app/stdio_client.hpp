#pragma once

#include <optional>

#include "mcpvisor/app/foreground.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/supervisor/stream_client.hpp"

namespace mcpvisor::app {

/// Serves one server to the client on stdio, and shuts down when that client is gone, whichever
/// way it goes.
class StdioClient : Pinned {
public:
    StdioClient(Foreground& foreground, supervisor::Server& server);

    /// Starts the server, and returns when all is over.
    ExitStatus serve();

private:
    void check_input();
    void on_closed(Reason reason);
    bool give_up(const Error& error);

    Foreground& foreground_;
    supervisor::Server& server_;
    io::Stream input_;
    io::Stream output_;
    supervisor::StreamClient client_;
    platform::ParentWatch parent_;
    std::optional<Error> fatal_;
    io::Timer last_call_;
    bool is_signalled_ = false;
};

}  // namespace mcpvisor::app
