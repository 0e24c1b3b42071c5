#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::routing {

/// What the server prints that is no message for anyone. It goes to the log, but a faulty answer in
/// it still reaches its call where that is unambiguous.
class StrayOutput {
public:
    StrayOutput(Outlet& outlet, const CallTable& calls) : outlet_(outlet), calls_(calls) {}

    /// Returns the answer in it, fixed, if there is no doubt of it.
    std::optional<std::string> take(const mcp::Message& message, Instant now);
    /// A doubtful answer is kept back for a moment, in case a proper one follows.
    std::optional<std::string> take_due(Instant now);
    Instant deadline() const;

private:
    struct Doubtful {
        std::string text;
        Instant due;
    };

    void take_misaddressed(const mcp::Message& answer, Instant now);
    std::optional<std::string> take_text(std::string_view line, Instant now);
    void keep_back(CallId id, std::string text, Instant due);
    void warn_once(std::string_view text);

    Outlet& outlet_;
    const CallTable& calls_;
    std::map<CallId, Doubtful> doubtful_;
    std::set<std::string_view> warnings_;
    CallId last_closed_;  ///< that the server has answered nonetheless
    bool answers_notifications_ = false;
};

}  // namespace mcpvisor::routing
