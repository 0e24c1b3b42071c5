#include "mcpvisor/routing/tasks.hpp"

#include <algorithm>

namespace mcpvisor::routing {
namespace {

/// Nothing for null, which stands for no limit, nor for a time that is as good as none.
std::optional<Duration> read_ttl(std::string_view text) {
    constexpr std::chrono::milliseconds longest = 7 * 24h;
    const auto whole = text.substr(0, text.find('.'));
    const auto count = text.find_first_of("eE") == std::string_view::npos
                           ? parse_integer<std::int64_t>(whole)
                           : std::nullopt;
    if (!count || *count < 0 || *count > longest.count()) {
        return std::nullopt;
    }
    return std::chrono::milliseconds(*count);
}

}  // namespace

void Tasks::note_answer(const Call& call, const mcp::Message& answer, Instant now) {
    const mcp::Method method = call.request.method;
    if (mcp::is_task_query(method)) {
        answer.is_error || method == mcp::Method::task_result
            ? finish(call.subject)
            : update(call.subject, answer.body, now);
    } else if (!answer.is_error && (!answer.task.empty() || !answer.task_id.empty())) {
        const auto task = answer.task.empty() ? answer.body : answer.task;
        const auto id = json::member(task, "taskId");
        if (id.starts_with('"') && !json::member(task, "status").empty()) {
            add(id, {call.request.session, call.id, call.progress_token, now});
            update(id, task, now);
        }
    }
}

/// The oldest task makes room when the table is full.
void Tasks::add(std::string_view id, Task task) {
    if (tasks_.size() >= most_) {
        const auto oldest = std::ranges::min_element(tasks_, {}, [](const auto& entry) {
            return std::pair(entry.second.is_running, entry.second.call);
        });
        finish(oldest->second);
        tasks_.erase(oldest);
    }
    finish(id);
    tasks_[json::unquote(id)] = std::move(task);
    ++running_;
}

void Tasks::update(std::string_view id, std::string_view report, Instant now) {
    const auto found = tasks_.find(json::unquote(id));
    if (found == tasks_.end()) {
        return;
    }
    Task& task = found->second;
    task.heard_at = now;
    for (const auto ttl : {json::member(report, "ttl"), json::member(report, "ttlMs")}) {
        task.ttl = ttl.empty() ? task.ttl : read_ttl(ttl);
    }
    deadline_ = std::min(deadline_, task.expiry());
    const auto status = json::unquote(json::member(report, "status"));
    if (status == "completed" || status == "failed" || status == "cancelled") {
        finish(task);
    }
}

void Tasks::note_progress(CallId call, Instant now) {
    for (auto& [id, task] : tasks_) {
        task.heard_at = task.call == call ? now : task.heard_at;
    }
}

void Tasks::tick(Instant now) {
    if (now < deadline()) {
        return;
    }
    deadline_ = never;
    for (auto& [id, task] : tasks_) {
        if (now >= task.expiry()) {
            finish(task);
        } else if (task.is_running) {
            deadline_ = std::min(deadline_, task.expiry());
        }
    }
}

void Tasks::finish(std::string_view id) {
    if (const auto found = tasks_.find(json::unquote(id)); found != tasks_.end()) {
        finish(found->second);
    }
}

void Tasks::finish_all() {
    for (auto& [id, task] : tasks_) {
        finish(task);
    }
}

void Tasks::abandon(SessionId session) {
    for (auto& [id, task] : tasks_) {
        if (task.owner == session) {
            finish(task);
        }
    }
}

const Tasks::Task* Tasks::find(std::string_view id) const {
    const auto found = tasks_.find(json::unquote(id));
    return found == tasks_.end() ? nullptr : &found->second;
}

const Tasks::Task* Tasks::find(CallId call) const {
    const auto found =
        std::ranges::find(tasks_, call, [](const auto& entry) { return entry.second.call; });
    return found == tasks_.end() ? nullptr : &found->second;
}

/// A modern task outlives the connection that made it, and its id is the proof of ownership.
bool Tasks::is_foreign(SessionId session, std::string_view id) const {
    const Task* task = find(id);
    return task != nullptr && task->owner != session &&
           (clients_.contains(task->owner) || handshake_.is_legacy());
}

bool Tasks::names_foreign_task(SessionId session, const mcp::Message& request) const {
    if (request.method == mcp::Method::listen) {
        return std::ranges::any_of(
            json::elements(json::find(request.body, {"notifications", "taskIds"})),
            [&](std::string_view id) { return is_foreign(session, id); });
    }
    return mcp::is_task_query(request.method) && is_foreign(session, request.task_id);
}

std::string Tasks::own_list(SessionId session, std::string_view result) const {
    Strings own;
    const auto all = json::elements(json::member(result, "tasks"));
    for (const auto task : all) {
        const auto id = json::member(task, "taskId");
        if (find(id) != nullptr ? !is_foreign(session, id) : clients_.only() == session) {
            own.emplace_back(task);
        }
    }
    return own.size() == all.size() ? std::string(result)
                                    : json::with(result, {"tasks"}, json::array(own));
}

}  // namespace mcpvisor::routing
