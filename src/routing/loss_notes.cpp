#include "mcpvisor/routing/loss_notes.hpp"

#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {
namespace {

/// Empty for a task's handle or a request for input, which no model reads.
std::string_view tool_result_in(std::string_view result, mcp::Method method) {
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

}  // namespace

void LossNotes::note_loss(const std::string& why) {
    for (const SessionId reader : std::exchange(users_, {})) {
        owed_[reader] = std::string(mcp::signature) + why;
    }
}

std::string LossNotes::note_for_move(SessionId reader, const std::string& why) const {
    if (!why.empty() && users_.contains(reader)) {
        return std::string(mcp::signature) + why;
    }
    return owed_.contains(reader) ? owed_.at(reader) : "";
}

void LossNotes::adopt(SessionId reader, std::string note) {
    if (!note.empty()) {
        owed_[reader] = std::move(note);
    }
}

void LossNotes::forget(SessionId reader) {
    users_.erase(reader);
    owed_.erase(reader);
}

std::optional<std::string> LossNotes::add_to(std::string_view result, mcp::Method method,
                                             SessionId reader) {
    const auto own = owed_.contains(reader) ? tool_result_in(result, method) : std::string_view();
    if (own.empty()) {
        return std::nullopt;
    }
    const auto noted = mcp::with_text(own, owed_.extract(reader).mapped());
    return concatenate(mcp::Splice(result).replace(own, noted).pieces());
}

}  // namespace mcpvisor::routing
