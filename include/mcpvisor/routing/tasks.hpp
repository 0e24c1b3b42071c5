#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/clients.hpp"
#include "mcpvisor/routing/handshake.hpp"

namespace mcpvisor::routing {

/// Work that outlives the request that began it, and who may see it. Ids are JSON strings.
/// Nobody need ask how a task ended, so it counts as running only until its ttl has passed.
class Tasks {
public:
    /// A task with no ttl runs until it has not been heard of for this long.
    static constexpr Duration longest_silence = 1h;

    struct Task {
        SessionId owner;
        CallId call;  ///< whose progress token it goes on using
        std::string progress_token;
        Instant began;
        Instant heard_at = began;
        std::optional<Duration> ttl{};
        bool is_running = true;

        Instant expiry() const { return ttl ? began + *ttl : heard_at + longest_silence; }
    };

    Tasks(const Clients& clients, const Handshake& handshake, std::size_t most)
        : clients_(clients), handshake_(handshake), most_(most) {}

    /// Takes in an answer that begins a task, or tells of one.
    void note_answer(const Call& call, const mcp::Message& answer, Instant now);
    /// Takes in a report with a `status` member.
    void update(std::string_view id, std::string_view report, Instant now);
    void note_progress(CallId call, Instant now);
    /// The process is gone. Owners are kept, since a server may store its tasks.
    void finish_all();
    /// Its tasks stay on record, so that no other session gets to see them.
    void abandon(SessionId session);

    const Task* find(std::string_view id) const;
    const Task* find(CallId call) const;
    bool any_running() const { return running_ > 0; }
    /// Whether the request names a task that is not this session's to see.
    bool names_foreign_task(SessionId session, const mcp::Message& request) const;
    /// A result of `tasks/list`, with only the tasks that the session may see.
    std::string own_list(SessionId session, std::string_view result) const;

    Instant deadline() const { return any_running() ? deadline_ : never; }
    void tick(Instant now);

private:
    void add(std::string_view id, Task task);
    void finish(std::string_view id);
    void finish(Task& task) { running_ -= std::exchange(task.is_running, false) ? 1 : 0; }
    bool is_foreign(SessionId session, std::string_view id) const;

    const Clients& clients_;
    const Handshake& handshake_;
    std::size_t most_;
    std::map<std::string, Task> tasks_;
    std::size_t running_ = 0;
    Instant deadline_ = never;  ///< none expires before it
};

}  // namespace mcpvisor::routing
