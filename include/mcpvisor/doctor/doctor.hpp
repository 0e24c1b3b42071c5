#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/mcp/method.hpp"

namespace mcpvisor::doctor {

struct Request {
    Strings files;  ///< none means every client's
    bool probes = false;
    mcp::Era era = mcp::Era::unknown;  ///< the only one to probe in, if known
    bool fixes = false;
    bool is_in_colour = false;
    void (*notify)(std::string_view) = nullptr;  ///< of what can't wait for the report
};

/// A report in both its forms. Each ends in a newline.
struct Verdict {
    bool has_passed;
    std::string text;
    std::string json;
};

/// Gathers the facts, which the rest of this module judges.
Verdict examine(const Request& request, const config::Context& context);

/// Probes a server that is in no file, and looks at nothing else.
Verdict examine_command(config::Definition definition, const Request& request);

/// Puts this binary in front of the test server, in a scratch folder. `folder` is where the
/// user's own servers are.
Verdict test_self(const std::string& folder);

}  // namespace mcpvisor::doctor
