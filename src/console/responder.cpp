#include "responder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_cursor.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/telemetry/log.hpp"

namespace mcpvisor::console {
namespace {

using mcp::ErrorCode;
using mcp::Method;

constexpr std::size_t most_questions = 64;

bool is_question(std::string_view method) {
    return method == mcp::name_of(Method::elicit) || method == "sampling/createMessage";
}

}  // namespace

std::string Responder::roots_result() const {
    auto roots = json::Value::array();
    for (const auto& folder : roots_) {
        roots.push_back({{"uri", path::to_uri(folder)}, {"name", printable(path::name(folder))}});
    }
    return json::write({{"roots", roots}});
}

void Responder::take(const mcp::Message& request) {
    Question question{json::unquote(request.method_name), std::string(request.body)};
    if (request.method == Method::list_roots) {
        send_(mcp::result(request.id, roots_result()));
    } else if (mcp::is_task_query(request.method)) {
        take_task_query(request);
    } else if (!is_question(question.method)) {
        send_(mcp::own_error(request.id, "this client has no such method",
                             ErrorCode::no_such_method));
    } else if (queue_.size() >= most_questions) {
        send_(mcp::own_error(request.id, "too many questions await an answer"));
    } else if (!request.task.starts_with('{')) {
        queue_.push_back({std::move(question), std::string(request.id), {}});
    } else {
        tasks_.erase(std::to_string(++last_task_ - (2 * most_questions)));
        const auto id = std::to_string(last_task_);
        tasks_[id] = {telemetry::format_time(std::chrono::system_clock::now())};
        queue_.push_back({std::move(question), {}, id});
        send_(mcp::result(request.id, json::with({}, {"task"}, report_on(id))));
    }
}

std::string Responder::report_on(const std::string& id) const {
    const Task& task = tasks_.at(id);
    return json::write({{"taskId", id},
                        {"status", task.status},
                        {"createdAt", task.created},
                        {"lastUpdatedAt", task.created},
                        {"ttl", nullptr}});
}

void Responder::take_task_query(const mcp::Message& query) {
    const auto id = json::unquote(query.task_id);
    const auto found = tasks_.find(id);
    if (found == tasks_.end()) {
        send_(mcp::own_error(query.id, "no such task", ErrorCode::invalid_params));
        return;
    }
    Task& task = found->second;
    if (query.method == Method::task_result) {
        task.waiters.emplace_back(query.id);
        finish(task, {}, {});
        return;
    }
    if (query.method == Method::cancel_task) {
        std::erase_if(queue_, [&](const Queued& queued) { return queued.task == id; });
        finish(task, "cancelled", mcp::own_error("0", "the task was cancelled"));
    }
    send_(mcp::result(query.id, report_on(id)));
}

/// The first outcome stays, and goes to all who wait for it.
void Responder::finish(Task& task, std::string_view status, std::string outcome) {
    if (task.outcome.empty() && !outcome.empty()) {
        task.status = status;
        task.outcome = std::move(outcome);
    }
    for (const auto& id : task.outcome.empty() ? Strings{} : std::exchange(task.waiters, {})) {
        send_(json::with(task.outcome, {"id"}, id));
    }
}

void Responder::withdraw(std::string_view id) {
    is_moot_ = is_moot_ || (!asking_.empty() && json::same_scalar(asking_, id));
    std::erase_if(queue_, [&](const Queued& queued) { return json::same_scalar(queued.id, id); });
}

void Responder::answer_next(const Answer& answer) {
    const Queued next = std::move(queue_.front());
    queue_.pop_front();
    asking_ = next.id;
    const auto conclude = [&](std::string_view status, std::string text) {
        asking_.clear();
        if (std::exchange(is_moot_, false)) {
            return;
        }
        if (next.task.empty()) {
            send_(json::with(text, {"id"}, next.id));
        } else if (const auto task = tasks_.find(next.task); task != tasks_.end()) {
            finish(task->second, status, std::move(text));
        }
    };
    try {
        conclude("completed", mcp::result("0", answer(next.question)));
    } catch (const Error& error) {
        conclude("failed", mcp::own_error("0", error.what(), ErrorCode::declined));
        if (error.status() == ExitStatus::usage) {
            throw;
        }
    }
}

std::string Responder::answer_all(std::string_view requests, const Answer& answer) const {
    std::vector<std::pair<std::string, std::string>> responses;
    json::Cursor cursor(requests);
    cursor.object([&](std::string_view key) {
        const auto request = cursor.value();
        const Question question{json::unquote(json::member(request, "method")),
                                std::string(json::member(request, "params"))};
        if (question.method != mcp::name_of(Method::list_roots) && !is_question(question.method)) {
            throw Error(printable(
                fmt::format("the server asks for {}, which mcpvisor can't give", question.method)));
        }
        responses.emplace_back(key,
                               is_question(question.method) ? answer(question) : roots_result());
    });
    return json::object_of(responses);
}

}  // namespace mcpvisor::console
