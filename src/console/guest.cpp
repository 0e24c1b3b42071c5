#include "mcpvisor/console/guest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/control/supervisors.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::console {
namespace {

using control::Supervisors;

/// The ready one among a name's processes, if there is one.
std::optional<Supervisors::Row> find_live(const Supervisors& supervisors, const std::string& name,
                                          bool has_files, std::optional<Error>& why_not) {
    try {
        auto rows = supervisors.choose(name);
        // Files say that the server meant is this workspace's.
        std::erase_if(rows, [&](const Supervisors::Row& row) {
            return has_files && row.listing.workspace != io::working_folder();
        });
        const auto best = std::ranges::max_element(rows, {}, [](const Supervisors::Row& row) {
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
    return Error(fmt::format("{}, or name its config file with -c", error.what()), error.status());
}

control::Caller attach(const std::string& name, const Strings& files, const control::Warn& warn) {
    const auto as_guest = json::object({{"guest", "true"}});
    const control::Runtime runtime(io::own_environment());
    Supervisors supervisors(runtime, warn);
    std::optional<Error> not_running;
    if (const auto row = find_live(supervisors, name, !files.empty(), not_running)) {
        auto& caller = supervisors.members()[row->member].caller;
        caller.call("server/attach", json::with(as_guest, {"id"}, json::quote(row->listing.id)),
                    control::in(10s));
        return std::move(caller);
    }
    try {
        return control::call_daemon_about(runtime, name, files, "server/attach", as_guest,
                                          control::in(15s))
            .caller;
    } catch (const Error& error) {
        throw error.status() == ExitStatus::no_such_server && files.empty()
            ? with_hint(not_running.value_or(error))
            : error;
    }
}

}  // namespace

Guest::Guest(const std::string& name, const Strings& files, std::optional<Duration> timeout,
             const control::Warn& warn)
    : timeout_(timeout),
      deadline_(timeout ? control::in(*timeout) : never),
      caller_(attach(name, files, warn)) {}

ManualClient& Guest::client(const Strings& answers, Strings roots) {
    answers_.assign(answers.begin(), answers.end());
    client_.declare({!answers.empty(), std::move(roots)});
    return client_;
}

std::string Guest::answer(const Question& question) {
    if (answers_.empty()) {
        show(describe(question));
        throw Error("the server asks its client for input; give an --answer for each question");
    }
    const auto text = std::move(answers_.front());
    answers_.pop_front();
    return answer_with(question, text);
}

void Guest::show(std::string_view text) {
    io::write_all(io::standard_error, text);
}

std::string Guest::receive() {
    auto line = caller_.next_line(deadline_);
    if (!line || control::in(0s) > deadline_) {
        throw Error(fmt::format("no answer within {}, so the request is cancelled; raise --timeout",
                                format_duration(timeout_.value_or(0s))),
                    ExitStatus::timed_out);
    }
    return std::move(*line);
}

}  // namespace mcpvisor::console
