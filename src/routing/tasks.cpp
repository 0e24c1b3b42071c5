#include "mcpvisor/routing/tasks.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::routing {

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

void Tasks::update(std::string_view id, std::string_view report) {
    const auto status = json::unquote(json::member(report, "status"));
    if (status == "completed" || status == "failed" || status == "cancelled") {
        finish(id);
    }
}

void Tasks::finish(std::string_view id) {
    if (const auto found = tasks_.find(json::unquote(id)); found != tasks_.end()) {
        finish(found->second);
    }
}

void Tasks::finish(Task& task) {
    running_ -= std::exchange(task.is_running, false) ? 1 : 0;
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

}  // namespace mcpvisor::routing
