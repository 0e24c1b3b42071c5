#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/routing/request.hpp"

namespace mcpvisor::routing {

/// Work that outlives the request that began it, and who may see it.
class Tasks {
public:
    struct Task {
        SessionId owner;
        CallId call;  ///< whose progress token it goes on using
        std::string progress_token;
        bool is_running = true;
    };

    explicit Tasks(std::size_t most) : most_(most) {}

    /// `id` is a JSON string, as throughout. The oldest task makes room when the table is full.
    void add(std::string_view id, Task task);
    /// Takes in a report with a `status` member.
    void update(std::string_view id, std::string_view report);
    void finish(std::string_view id);
    /// The process is gone. Owners are kept, since a server may store its tasks.
    void finish_all();
    /// Its tasks stay on record, so that no other session gets to see them.
    void abandon(SessionId session);

    const Task* find(std::string_view id) const;
    const Task* find(CallId call) const;
    bool any_running() const { return running_ > 0; }

private:
    void finish(Task& task);

    std::size_t most_;
    std::map<std::string, Task> tasks_;
    std::size_t running_ = 0;
};

}  // namespace mcpvisor::routing
