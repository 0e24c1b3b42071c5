#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/inspect/arguments.hpp"
#include "mcpvisor/mcp/message.hpp"

namespace mcpvisor::inspect {

/// A JSON-RPC error.
class Rejection : public Error {
public:
    explicit Rejection(std::string_view error);

    const std::string& json() const { return json_; }
    bool has_code(std::string_view code) const;

private:
    std::string json_;
};

/// The MCP client behind `tools`, `call` and the console. It makes one request at a time, in the
/// era that the server takes, and declares no capabilities. Its methods throw `Rejection`.
class Client {
public:
    class Channel {
    public:
        virtual void send(std::string_view line) = 0;
        /// Waits for a line. If it throws instead, the request is cancelled.
        virtual std::string receive() = 0;
        /// Progress or a log message, as printable lines.
        virtual void remark(std::string_view text) = 0;

    protected:
        ~Channel() = default;
    };

    struct Result {
        std::string json;  ///< the result, or {"error": …}
        bool is_error = false;
        std::string advice{};  ///< on an error
    };

    explicit Client(Channel& channel) : channel_(channel) {}

    /// Does nothing once it has succeeded.
    void greet();
    /// Every page.
    Tools list();
    /// The server judges the call. The list is fetched only to type the words or explain a failure.
    Result call(const std::string& tool, Words words);

    /// For a line that comes between requests.
    void take(std::string_view line) { take(mcp::scan(line)); }
    bool is_greeted() const { return era_ != mcp::Era::unknown; }
    /// Whether the server has announced a change since the last `list` began.
    bool is_list_stale() const { return is_list_stale_; }

private:
    std::string ask(mcp::Method method, std::string params);
    std::string await(const std::string& id);
    void take(const mcp::Message& message);
    std::string call_until_complete(std::string params);
    std::string advise(const std::string& tool, std::string_view arguments);

    Channel& channel_;
    mcp::Era era_ = mcp::Era::unknown;
    std::uint64_t last_id_ = 0;
    bool is_list_stale_ = false;
};

}  // namespace mcpvisor::inspect
