#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

/// Empty for a task's handle or a request for input, which no model reads.
inline std::string_view tool_result_in(std::string_view result, mcp::Method method) {
    using enum mcp::Method;
    if (method == get_task) {
        result = json::member(result, "result");
    } else if (method != call_tool && method != task_result) {
        return {};
    }
    const auto content = json::member(result, "content");
    const bool is_tools = content.empty() ? !json::member(result, "structuredContent").empty()
                                          : content.starts_with('[');
    const bool is_handle =
        !json::member(result, "task").empty() || !json::member(result, "taskId").empty();
    return is_tools && !is_handle ? result : std::string_view();
}

/// The result of this method with one more text; nothing if it is no tool's result.
inline std::optional<std::string> with_note(std::string_view result, mcp::Method method,
                                            std::string_view note) {
    const auto own = tool_result_in(result, method);
    if (own.empty()) {
        return std::nullopt;
    }
    const auto noted = mcp::with_text(own, note);
    return concatenate(mcp::Splice(result).replace(own, noted).pieces());
}

/// Tells each session that had used a lost process of that loss, once, in its next tool result.
/// Otherwise its model goes on in the wrong repository or page.
class LossNotes {
public:
    void launched() { users_.clear(); }
    void note_user(SessionId reader) { users_.insert(reader); }

    /// The current process is lost, with what it held.
    void note_loss(const std::string& why) {
        for (const SessionId reader : std::exchange(users_, {})) {
            owed_[reader] = std::string(mcp::signature) + why;
        }
    }

    /// It has left, or has been told in another way.
    void forget(SessionId reader) {
        users_.erase(reader);
        owed_.erase(reader);
    }

    /// What it is to be told once it has moved to another process: `why`, if it has used this one.
    std::string note_for_move(SessionId reader, const std::string& why) const {
        if (!why.empty() && users_.contains(reader)) {
            return std::string(mcp::signature) + why;
        }
        return owed_.contains(reader) ? owed_.at(reader) : "";
    }

    void adopt(SessionId reader, std::string note) {
        if (!note.empty()) {
            owed_[reader] = std::move(note);
        }
    }

    bool any() const { return !owed_.empty(); }

    /// The result of this method with the note; nothing if none is owed, or it is no tool's result.
    std::optional<std::string> add_to(std::string_view result, mcp::Method method,
                                      SessionId reader) {
        auto noted =
            owed_.contains(reader) ? with_note(result, method, owed_.at(reader)) : std::nullopt;
        if (noted) {
            owed_.erase(reader);
        }
        return noted;
    }

private:
    std::set<SessionId> users_;
    std::map<SessionId, std::string> owed_;
};

}  // namespace mcpvisor::routing
