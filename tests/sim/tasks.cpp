#include "tasks.hpp"

#include <algorithm>
#include <string>

namespace mcpvisor::sim {
namespace {

std::uint64_t number_of_task(std::string_view id) {
    return std::stoull(json::unquote(id));
}

}  // namespace

void Tasks::add(std::string_view id, const Errand& cause) {
    if (size() == most_) {
        ByAge& tasks = finished_.empty() ? running_ : finished_;
        tasks.erase(tasks.begin());
    }
    running_.emplace(number_of_task(id), &cause);
}

void Tasks::finish(std::string_view id) {
    finished_.insert(running_.extract(number_of_task(id)));
}

void Tasks::finish_all() {
    finished_.merge(running_);
}

void Tasks::abandon(SessionId owner) {
    for (auto task = running_.begin(); task != running_.end();) {
        const auto current = task++;
        if (current->second->session == owner) {
            finished_.insert(running_.extract(current));
        }
    }
}

bool Tasks::has(const Errand& cause) const {
    const auto is_it = [&](const auto& task) { return task.second == &cause; };
    return std::ranges::any_of(running_, is_it) || std::ranges::any_of(finished_, is_it);
}

}  // namespace mcpvisor::sim
