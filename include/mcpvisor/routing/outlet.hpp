#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/routing/request.hpp"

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

/// One message for a client.
struct Delivery {
    Pieces pieces;                      ///< none, when a cancelled request ends without an answer
    StreamId stream{};                  ///< of the request that it belongs to
    bool is_final = false;              ///< nothing more will come for that request
    const Request* answered = nullptr;  ///< that request, if it got as far as being one
    Outcome outcome{};
};

/// Sees each request begin and end, a client's or the server's. This one does nothing.
class RequestObserver {
public:
    virtual ~RequestObserver() = default;
    /// For a client's request it may return text to use in its place.
    virtual std::string began(Request& /*request*/, const mcp::Message& /*message*/) { return {}; }
    /// A profile is about to give it a result.
    virtual void found_in_profile(const Request& /*request*/) {}
    /// Called once for each that `began`.
    virtual void ended(const Request& /*request*/, Outcome /*outcome*/) {}
};

/// Where routing's output goes. Nothing here may call back into routing.
class Outlet {
public:
    virtual void to_server(Pieces pieces) = 0;
    /// Our own reply to a request of the server's. It may be dropped: no client can be held back to
    /// bound these.
    virtual void reply_to_server(std::string_view text) { to_server({&text, 1}); }
    virtual void to_client(SessionId session, const Delivery& delivery) = 0;
    /// Text on the server's stdout that is no message.
    virtual void log_stray(std::string_view line) = 0;
    /// A place in what the server has printed, and the last lines since such a place, masked.
    virtual std::uint64_t mark_output() { return 0; }
    virtual std::string output_since(std::uint64_t /*mark*/) { return {}; }
    virtual void report(Event event) = 0;
    virtual RequestObserver& observer() = 0;

    void warn(Reason reason, std::string text) {
        report(notice(Severity::warning, reason, std::move(text)));
    }

protected:
    ~Outlet() = default;
};

}  // namespace mcpvisor::routing
