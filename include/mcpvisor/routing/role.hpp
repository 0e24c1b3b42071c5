#pragma once

#include <string_view>

namespace mcpvisor::routing {

/// What a session is owed, and what it has a say in. As it stands here, it is an editor's.
struct Role {
    /// The process is set up for it: its handshake and its roots hold there, and it hears what the
    /// server says unasked. Only clients count as sharing a process.
    bool is_client = true;
    /// It keeps the lists, and is told when they change. So an old list is better than none.
    bool keeps_lists = true;
    /// A model reads its results, so we may add to them. A script needs the server's own.
    bool has_model = true;
    /// It lasts for one request, and the next may come from the same sender.
    bool is_stateless = false;
    /// It prints the log messages and progress that come during its calls, maybe into a log.
    bool prints_logs = false;
    /// If set, it answers questions only if it declares a capability. Else the server is told this.
    std::string_view why_mute{};
};

}  // namespace mcpvisor::routing
