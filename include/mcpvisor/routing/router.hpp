#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/routing/greeter.hpp"
#include "mcpvisor/routing/parts.hpp"

namespace mcpvisor::routing {

/// Hands each message to the parts that it concerns, so that each session seems to have a server of
/// its own that never restarts. Whether a request may go yet is `policy::Admission`'s concern.
///
/// Ids are rewritten even for a single session, as our own requests need ids that no client can
/// choose.
class Router : public Parts {
public:
    using Parts::Parts;

    // From clients

    void forward(Request&& request, const mcp::Message& message, Instant now);
    /// The same, but with no process: the recorder's profile has `answer`, or acknowledges a
    /// listen.
    void answer_asleep(Request&& request, const mcp::Message& message, const Answer& answer,
                       Instant now);
    /// A notification or a response.
    void pass_on(SessionId session, const mcp::Message& message, Instant now);

    // From the server

    void from_server(const mcp::Message& message, Instant now);
    /// Fails the request that an unusable message answers or makes.
    void drop_from_server(const mcp::Message& message, std::string_view why, Instant now);
    /// The process is gone. Returns the requests that it will never answer.
    std::vector<Request> write_off(Instant now);

    Instant deadline() const;
    void tick(Instant now);

    Greeter greeter{*this};

private:
    Call* open(Request&& request, const mcp::Message& message);
    std::optional<std::string> answer_locally(const Request& request, const mcp::Message& message);
    bool shares_handshake(const Request& request) const;
    void take_answer(const Call& call, const mcp::Message& answer, Instant now);
    void learn_from(const Call& call, const mcp::Message& answer, Instant now);
};

}  // namespace mcpvisor::routing
