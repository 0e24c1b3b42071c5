#pragma once

#include <deque>
#include <functional>
#include <map>

#include "mcpvisor/mcp/message.hpp"
#include "questions.hpp"

namespace mcpvisor::console {

/// Takes a server's requests. It answers those that need no person, and queues the questions.
class Responder {
public:
    using Answer = std::function<std::string(const Question&)>;

    explicit Responder(std::function<void(std::string_view line)> send) : send_(std::move(send)) {}

    /// Absolute paths.
    void set_roots(Strings folders) { roots_ = std::move(folders); }
    const Strings& roots() const { return roots_; }

    void take(const mcp::Message& request);
    /// The server has cancelled it.
    void withdraw(std::string_view id);
    bool has_question() const { return !queue_.empty(); }
    /// Whether the question that is being answered has been withdrawn meanwhile.
    bool is_moot() const { return is_moot_; }
    /// An `Error` from `answer` goes to the server, and is thrown again if it is one of usage.
    void answer_next(const Answer& answer);
    /// A modern result's `inputRequests` to the `inputResponses` of the next try.
    std::string answer_all(std::string_view requests, const Answer& answer) const;

private:
    struct Queued {
        Question question;
        std::string id;    ///< of its request, if that is still open
        std::string task;  ///< or else of the task that the server asked for
    };
    struct Task {
        std::string created;
        std::string status = "working";
        std::string outcome{};  ///< a whole answer
        Strings waiters{};      ///< the ids of `tasks/result`
    };

    std::string roots_result() const;
    void take_task_query(const mcp::Message& query);
    void finish(Task& task, std::string_view status, std::string outcome);
    std::string report_on(const std::string& id) const;

    std::function<void(std::string_view)> send_;
    Strings roots_;
    std::deque<Queued> queue_;
    std::map<std::string, Task> tasks_;
    std::uint64_t last_task_ = 0;
    std::string asking_;  ///< the id of the question that is being answered
    bool is_moot_ = false;
};

}  // namespace mcpvisor::console
