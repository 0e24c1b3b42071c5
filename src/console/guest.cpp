#include "mcpvisor/console/guest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/control/daemon_call.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "questions.hpp"

namespace mcpvisor::console {
namespace {

using control::Survey;

/// The ready one among a name's processes, if there is one.
std::optional<Survey::Row> find_live(const Survey& survey, const std::string& name, bool has_files,
                                     std::optional<Error>& why_not) {
    try {
        auto rows = survey.choose(name);
        // Files say that the server meant is this workspace's.
        std::erase_if(rows, [&](const Survey::Row& row) {
            return has_files && row.listing.workspace != io::working_folder();
        });
        const auto best = std::ranges::max_element(rows, {}, [](const Survey::Row& row) {
            return json::member(row.json, "state") == R"("ready")";
        });
        return best == rows.end() ? std::nullopt : std::optional(*best);
    } catch (const Error& error) {
        if (error.status() == ExitStatus::usage && !has_files) {
            throw;
        }
        why_not = error;
        return std::nullopt;
    }
}

Error with_hint(const Error& error) {
    auto failure = error.failure();
    (failure.fix.empty() ? failure.cause : failure.fix) += ", or name its config file with -c";
    return Error(failure, error.status());
}

/// Returns what the server's supervisor said.
control::Answer attach(control::Client& client, const std::string& name, const Strings& files) {
    std::optional<Error> not_running;
    const auto row = find_live(control::survey(client, name), name, !files.empty(), not_running);
    if (row) {
        const auto params = json::write({{"guest", true}, {"id", row->listing.id}});
        return client.ask({"server/attach", {{row->socket, params}}, 10s}).front();
    }
    try {
        return control::call_daemon_about(client, name, files,
                                          {"server/attach", json::write({{"guest", true}})});
    } catch (const Error& error) {
        throw error.status() == ExitStatus::no_such_server && files.empty()
            ? with_hint(not_running.value_or(error))
            : error;
    }
}

}  // namespace

Guest::Guest(const std::string& name, const Strings& files, std::optional<Duration> timeout,
             control::Warn warn)
    : timeout_(timeout),
      supervisors_({.warn = std::move(warn)}),
      deadline_(timeout ? loop_.now() + *timeout : never) {
    const auto attached = attach(supervisors_, name, files);
    attached.result();
    pid_ = attached.pid;
    line_ = supervisors_.release(attached.socket);
    // It would keep an idle daemon alive for as long as a call to a `run` takes.
    supervisors_.hang_up(supervisors_.runtime().daemon_socket());
    supervisors_.hang_up_idle();
    const auto take = [this](std::string_view bytes) {
        while (const auto line = framer_.next(bytes)) {
            inbox_.emplace_back(line->text);
            loop_.stop();
        }
    };
    line_.open(loop_, {.data = take, .end = [this] {
                           has_ended_ = true;
                           loop_.stop();
                       }});
}

ManualClient& Guest::client(const Strings& answers, const Strings& roots) {
    answers_.assign(answers.begin(), answers.end());
    client_.declare(!answers.empty(), roots);
    return client_;
}

std::string Guest::answer(const Question& question) {
    if (answers_.empty()) {
        show(describe(question));
        throw Error("the server asks its client for input", "give an --answer for each question");
    }
    const auto text = std::move(answers_.front());
    answers_.pop_front();
    return answer_with(question, text);
}

void Guest::show(std::string_view text) {
    io::try_write(io::standard_error, text);
}

std::string Guest::receive() {
    io::Timer late(loop_, [this] { loop_.stop(); });
    late.set(deadline_);
    const auto is_late = [&] { return loop_.now() >= deadline_; };
    while (inbox_.empty() && !has_ended_ && !is_late()) {
        loop_.run();
    }
    if (inbox_.empty() && has_ended_) {
        throw control::HungUp(pid_);
    }
    if (is_late()) {
        throw Error(fmt::format("no answer within {}, so the request is cancelled",
                                format_duration(timeout_.value_or(0s))),
                    "raise --timeout", ExitStatus::timed_out);
    }
    auto line = std::move(inbox_.front());
    inbox_.pop_front();
    return line;
}

}  // namespace mcpvisor::console
