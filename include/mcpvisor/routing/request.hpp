#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/trace_context.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/watch/verdict.hpp"

namespace mcpvisor::routing {

/// The id under which the server knows a request, and its progress token. They count from 1,
/// since some servers ignore the cancellation of id 0.
using CallId = Id<struct CallTag>;

/// A transport's own name for a request, if it has a stream for each.
using StreamId = Id<struct StreamTag>;

/// What telemetry keeps of a request, so that it needs no table of its own that could leak.
struct Notes {
    explicit Notes(const mcp::Message& message);

    std::string method;
    std::string subject;  ///< the tool or prompt
    std::string uri;      ///< of the resource, without its query
    std::string version;  ///< of the protocol, if the request names it
    WallTime began{};     ///< of its span
    TraceContext trace;
    TraceContext link;  ///< of the HTTP request that carried it
};

/// A client's request, or one that the server puts to a client, from its arrival to its answer.
struct Request {
    SessionId session{};  ///< none: it is ours, and no client sees the answer
    StreamId stream{};
    std::string id{};  ///< as the client spelt it; empty for a notification that is held
    mcp::Method method = mcp::Method::other;
    mcp::Era era = mcp::Era::legacy;
    Instant arrived{};
    watch::Epoch needs{};
    std::string text{};  ///< while it is held, or may have to be sent again
    std::string note{};  ///< of ours, for the model that reads its result
    std::uint8_t failed_starts = 0;
    bool is_retry = false;
    bool awaits_task = false;      ///< a task is the only result that its client would take
    bool is_continuation = false;  ///< see `Continuations`
    bool is_early = false;         ///< its tool was listed, and is yet to be registered
    bool is_from_server = false;
    bool is_verbatim = false;   ///< no model reads its result, so nothing is added to that
    bool is_unwrapped = false;  ///< it was made of a call to another tool
    /// If set, a failure comes with what the server has printed since; see `Outlet::mark_output`.
    std::optional<std::uint64_t> output_mark{};
    std::unique_ptr<Notes> notes{};  ///< only while spans or a trace are on

    bool is_notification() const { return id.empty(); }
    bool can_be_resent() const { return !text.empty(); }
};

/// How a request ended.
struct Outcome {
    enum class Kind : std::uint8_t {
        ok,
        tool_error,
        error,
        server_failed,  ///< we answered in the server's place
        cancelled,
        connection_closed,
    };
    static constexpr std::size_t kinds = static_cast<std::size_t>(Kind::connection_closed) + 1;

    Kind kind = Kind::ok;
    int code = 0;  ///< of an error

    static Outcome of(const mcp::Message& answer);
};

std::string_view to_string(Outcome::Kind kind);

/// How a request ends that will get no answer from the server.
struct Abort {
    std::string_view why{};  ///< if empty, it is not answered at all
    Outcome::Kind outcome = Outcome::Kind::connection_closed;
};

}  // namespace mcpvisor::routing
