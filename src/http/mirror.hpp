#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/access.hpp"
#include "mcpvisor/mcp/message.hpp"

// A modern request mirrors parts of its body in headers, for proxies to act on. Whoever reads the
// body must see that the two agree, and a server on stdio never sees the headers.
namespace mcpvisor::http {

/// A header's value, with its `=?base64?…?=` undone. Nothing if it is malformed.
std::optional<std::string> decode_header(std::string_view value);

/// `Mcp-Method` and `Mcp-Name`.
std::optional<Refusal> check_standard_headers(const wire::Request& request,
                                              const mcp::Message& message);

/// The arguments that a server's tools want mirrored in `Mcp-Param-*` headers.
class MirroredArguments {
public:
    /// Takes one page of the result of `tools/list`.
    void learn(std::string_view result);
    std::optional<Refusal> check(const wire::Request& request, const mcp::Message& call) const;

private:
    struct Argument {
        std::string header;
        Strings path;
    };

    static void collect(std::string_view schema, Strings& path, std::vector<Argument>& found);

    std::map<std::string, std::vector<Argument>, std::less<>> by_tool_;
};

}  // namespace mcpvisor::http
