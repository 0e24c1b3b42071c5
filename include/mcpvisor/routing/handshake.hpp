#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/message.hpp"

namespace mcpvisor::routing {

/// The kind of client that a server's answers were meant for.
struct Audience {
    mcp::Era era = mcp::Era::unknown;
    std::string version{};
    std::string client{};
    std::string capabilities{};  ///< in one spelling for each value

    /// From the params of `initialize`, or a modern request's `_meta`.
    static Audience of(mcp::Era era, std::string_view introduction);
    bool operator==(const Audience&) const = default;

    /// As a JSON object.
    std::string serialize() const;
    static Audience parse(std::string_view text);
};

/// What the clients and the server have told each other of themselves. It outlasts the process, so
/// that the next can be told the same.
class Handshake {
public:
    /// Unknown until a client has shown it.
    mcp::Era era() const { return era_; }
    bool is_legacy() const { return era_ == mcp::Era::legacy; }

    /// The server has accepted this `initialize` or `server/discover`.
    void accept(const mcp::Message& request, std::string_view result);
    /// The same for our own replay of it. Returns what clients can't learn of the new result.
    Strings accept_replay(mcp::Method method, std::string_view result);
    /// A modern client needs no discovery: any request of its shows who it is.
    void assume_modern(const mcp::Message& request);
    /// A client has sent `notifications/initialized`, perhaps ahead of the server's answer.
    void confirm() { is_confirmed_ = true; }
    /// A client has sent more than a probe.
    void fix_era() { is_era_fixed_ = true; }
    /// Whether clients are past their greeting. Until then, a list would come too early for a
    /// legacy server, or fix an era that is still open.
    bool is_settled() const {
        return is_legacy() ? is_confirmed_ : is_era_fixed_ && era() == mcp::Era::modern;
    }

    /// Those of the accepted `initialize`.
    const std::string& params() const { return introduction_; }
    /// The params of a request of our own, as the clients would send them.
    std::string as_client(std::string_view params) const;

    /// The server's latest answer to it; empty if there has been none.
    const std::string& result() const { return result_; }
    const std::string& version() const { return version_; }
    bool offers(const mcp::ListKind& kind) const;
    Audience audience() const { return Audience::of(era_, introduction_); }

private:
    bool take_result(mcp::Method method, std::string_view result);

    mcp::Era era_ = mcp::Era::unknown;
    /// The params of `initialize`, or what a modern request's `_meta` says of its sender.
    std::string introduction_;
    bool is_confirmed_ = false;
    bool is_era_fixed_ = false;
    std::string result_;
    std::string version_;
};

}  // namespace mcpvisor::routing
