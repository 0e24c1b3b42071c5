#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/compose.hpp"

// mcpvisor's own MCP client, behind the console, `tools`, `call` and `doctor --probe`. It does no
// I/O and never waits: its owner carries lines in and out.
namespace mcpvisor::client {

/// A JSON-RPC error.
class Rejection : public Error {
public:
    explicit Rejection(std::string_view error);

    const std::string& json() const { return json_; }
    bool has_code(mcp::ErrorCode code) const { return mcp::has_code(json_, code); }

private:
    std::string json_;
};

/// The text of an error or a tool result that a supervisor gave in the server's place; else empty.
std::string supervisors_words(std::string_view answer);
inline bool is_from_supervisor(std::string_view answer) {
    return !supervisors_words(answer).empty();
}

/// Until it `declare`s capabilities, of a server's requests it answers only `ping`.
class Client {
public:
    /// The message is valid only during the call, which may make further requests.
    using Take = std::function<void(const mcp::Message&)>;

    Client(std::function<void(std::string_view line)> send, Take on_notification)
        : send_(std::move(send)), on_notification_(std::move(on_notification)) {}

    /// Before the greeting. `on_request` gets the server's requests, and must see that each is
    /// answered.
    void declare(std::string capabilities, Take on_request) {
        capabilities_ = std::move(capabilities);
        on_request_ = std::move(on_request);
    }
    /// For each later request in the modern era.
    void set_log_level(std::string level) { log_level_ = std::move(level); }

    /// `initialize`, or `server/discover`. If that succeeds, later requests are of that era.
    std::string greet(mcp::Era era, Take on_answer);
    /// For a modern server that isn't discoverable.
    void assume(mcp::Era era) { era_ = era; }
    mcp::Era era() const { return era_; }

    /// Returns its id.
    std::string request(std::string_view method, std::string params, Take on_answer);
    /// Does nothing if it has been answered.
    void cancel(const std::string& id, std::string_view why);
    void take(std::string_view line);

private:
    std::string with_meta(std::string params) const;

    std::function<void(std::string_view)> send_;
    Take on_notification_;
    Take on_request_;
    std::string capabilities_ = "{}";
    std::string log_level_;
    mcp::Era era_ = mcp::Era::unknown;
    std::uint64_t last_id_ = 0;
    std::map<std::string, Take, std::less<>> pending_;
};

/// Fetches every page of a list of tools, prompts or resources.
class Listing : Pinned {
public:
    /// `key` is the member of each page that has its entries. `on_page` sees each answer, once it
    /// has been taken in.
    Listing(Client& client, mcp::Method method, std::string_view key, Client::Take on_page = {});

    bool is_done() const { return awaited_.empty(); }
    /// One that isn't done must be cancelled before it is destroyed.
    void cancel(std::string_view why) { client_.cancel(awaited_, why); }
    /// Each as JSON. Throws if the server refused, or its list has no end.
    const Strings& entries() const;

private:
    void request_page(std::string_view cursor);
    void take_page(const mcp::Message& page);

    Client& client_;
    mcp::Method method_;
    std::string_view key_;
    Client::Take on_page_;
    std::string awaited_;
    std::set<std::string> cursors_;
    Strings entries_;
    std::optional<Rejection> rejection_;
    bool is_endless_ = false;
};

}  // namespace mcpvisor::client
