#include <algorithm>
#include <utility>

#include "mcpvisor/console/guest.hpp"
#include "mcpvisor/control/daemon_call.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/json_value.hpp"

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
    const auto params = json::write({{"guest", true}, {"asides", true}});
    std::optional<Error> not_running;
    const auto row = find_live(control::survey(client, name), name, !files.empty(), not_running);
    if (row) {
        const auto with_id = json::with(params, {"id"}, json::quote(row->listing.id));
        return client.ask({"server/attach", {{row->socket, with_id}}, 10s}).front();
    }
    try {
        return control::call_daemon_about(client, name, files, {"server/attach", params});
    } catch (const Error& error) {
        throw error.status() == ExitStatus::no_such_server && files.empty()
            ? with_hint(not_running.value_or(error))
            : error;
    }
}

/// The guest of a server in another mcpvisor.
class NamedGuest final : public Guest {
public:
    NamedGuest(const std::string& name, const Strings& files, Wishes wishes, control::Warn warn)
        : Guest(std::move(wishes)), supervisors_({.warn = std::move(warn)}) {
        io::Loop& loop = supervisors_.scope().loop();
        begin(loop);
        const auto attached = attach(supervisors_, name, files);
        attached.result();
        line_ = supervisors_.release(attached.socket);
        // It would keep an idle daemon alive for as long as a call to a `run` takes.
        supervisors_.hang_up(supervisors_.runtime().daemon_socket());
        supervisors_.hang_up_idle();
        line_.open(loop, {.data = [this](std::string_view bytes) { take(bytes); },
                          .end = [this, pid = attached.pid] { end(control::HungUp(pid)); }});
    }

private:
    /// A last cancellation still goes out.
    void part() override { line_.stream->close(); }
    bool is_shared() const override { return true; }
    void send(std::string_view line) override { line_.stream->write_line({&line, 1}); }

    void take(std::string_view bytes) {
        while (const auto line = framer_.next(bytes)) {
            if (const auto message = mcp::scan(line->text);
                message.method_name == R"("mcpvisor/output")") {
                take_output(json::unquote(json::member(message.body, "line")));
            } else {
                take_message(std::string(line->text));
            }
        }
    }

    control::Client supervisors_;
    control::Line line_;
    mcp::Framer framer_{SIZE_MAX};  ///< the supervisor bounds a message
};

}  // namespace

std::unique_ptr<Guest> Guest::of(const std::string& name, const Strings& files, Wishes wishes,
                                 control::Warn warn) {
    return std::make_unique<NamedGuest>(name, files, std::move(wishes), std::move(warn));
}

}  // namespace mcpvisor::console
