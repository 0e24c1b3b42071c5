#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "command.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/telemetry/log.hpp"
#include "status_table.hpp"
#include "status_watch.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;

std::string from_home(std::string folder, std::string_view home) {
    if (!home.empty() && !path::is_root(home) && path::is_within(folder, home)) {
        folder.replace(0, home.size(), "~");
    }
    return printable(folder);
}

Strings cells_of(const control::Survey::Row& row, std::string_view home) {
    const Fields fields(row.json);
    const auto uptime = fields.number("uptimeMs");
    return {printable(row.listing.name),
            printable(state_of(fields)),
            count_of(fields, "pid"),
            uptime ? format_duration(std::chrono::milliseconds(*uptime)) : "-",
            count_of(fields, "restarts"),
            count_of(fields, "sessions"),
            memory_of(fields),
            printable(row.listing.id),
            clients_of(fields),
            from_home(row.listing.workspace, home),
            notes_of(fields)};
}

/// "notes-mcp 1.2.0, checked 3 h ago; ", or nothing.
std::string describe_release(const Fields& release) {
    const auto version = release.text("version");
    if (!version) {
        return {};
    }
    const auto age = release.number("checkedAgoMs");
    const auto checked =
        age ? fmt::format("checked {} ago", format_duration(*age * 1ms)) : "not checked yet";
    return fmt::format("{} {}, {}; ", release.text("package").value_or(""), *version,
                       release.flag("pinned").value_or(false) ? "pinned" : checked);
}

/// What doesn't fit the table, for one server that was asked for by name.
std::string details_of(const control::Survey::Row& row) {
    const Fields fields(row.json);
    Strings clients;
    for (const auto client : json::elements(fields.raw("clients"))) {
        const auto name = Fields(client).text("name").value_or("");
        const auto pid = Fields(client).number("pid");
        clients.push_back((name.empty() ? "a client" : name) +
                          (pid ? fmt::format(" (pid {})", *pid) : ""));
    }
    return printable(fmt::format("{}: {}watching {}; used by {}", row.listing.id,
                                 describe_release(Fields(fields.raw("release"))),
                                 fields.text("watching").value_or("nothing"),
                                 clients.empty() ? "nobody" : list_some(clients, 10))) +
           "\n";
}

std::string describe_supervisor(const Fields& supervisor) {
    std::string text;
    if (supervisor.text("kind") == "daemon") {
        text +=
            fmt::format("daemon: pid {}, version {}{}\n", supervisor.number("pid").value_or(0),
                        printable(supervisor.text("version").value_or("unknown")),
                        supervisor.flag("onDemand").value_or(false) ? ", started on demand" : "");
    }
    const auto pid = static_cast<int>(supervisor.number("pid").value_or(0));
    if (supervisor.flag("outdated").value_or(false)) {
        text += fmt::format(
            "outdated: pid {} runs a binary that has since been replaced; {}\n", pid,
            supervisor.text("kind") == "daemon" ? "run mcpvisor shutdown" : "restart its client");
    }
    if (const auto url = supervisor.text("http")) {
        const auto source = supervisor.text("tokenFile").value_or("its $MCPVISOR_TOKEN");
        text += printable(supervisor.flag("needsToken").value_or(true)
                              ? fmt::format("{}: the bearer token is in {}", *url, source)
                              : fmt::format("{}: needs no token", *url)) +
                "\n";
    }
    for (const auto& problem : supervisor.texts("problems")) {
        text +=
            fmt::format("broken, so its last good version is in force: {}\n", printable(problem));
    }
    return text;
}

/// Each one's entry, and whether its binary has been replaced.
Strings supervisors_of(const control::Survey& survey) {
    Strings entries;
    for (const auto& [pid, entry] : survey.supervisors) {
        entries.push_back(
            json::with(entry, {"outdated"}, json::write(platform::is_program_replaced(pid))));
    }
    return entries;
}

std::string describe_failure(telemetry::FailureGroup group, std::string_view home) {
    const auto& failed = group.newest;
    for (auto& workspace : group.workspaces) {
        workspace = from_home(workspace, home);
    }
    auto text = printable(fmt::format("{} failed at launch {}, in {}: it {}", failed.name,
                                      failed.occasion(std::chrono::system_clock::now()),
                                      list_some(group.workspaces, 3), failed.failure.text()));
    for (const auto& line : failed.output) {
        text += "\n  | " + printable(line);
    }
    return text + "\n";
}

std::string json_of_failure(const telemetry::FailedStart& failed) {
    const auto age = std::max<Duration>(std::chrono::system_clock::now() - failed.time, 0s);
    return json::write({{"name", failed.name},
                        {"workspace", failed.workspace},
                        {"client", json::or_null(failed.client)},
                        {"time", telemetry::format_time(failed.time)},
                        {"agoMs", age / 1ms},
                        {"reason", failed.reason},
                        {"text", failed.failure.text()},
                        {"output", failed.output}});
}

/// Those of that name. As with rows, one of this project's hides those of others.
void keep_failures_of(const std::string& target, const StatusRows& rows,
                      control::FailedStarts& failures) {
    std::erase_if(failures,
                  [&](const auto& one) { return one.name != target && one.id != target; });
    const auto folder = io::working_folder();
    const auto is_here = [&](const std::string& workspace) {
        return path::is_root(workspace) ? folder == workspace : path::is_within(folder, workspace);
    };
    if (std::ranges::any_of(failures, is_here, &telemetry::FailedStart::workspace) ||
        (!rows.empty() && is_here(rows.front().listing.workspace))) {
        std::erase_if(failures, [&](const auto& one) { return !is_here(one.workspace); });
    }
}

void print_status(const control::Survey& survey, const StatusRows& rows,
                  const control::FailedStarts& failures, bool is_named) {
    const auto environment = io::own_environment();
    const auto home = variable(environment, "HOME");
    std::vector<Strings> table{{"NAME", "STATE", "PID", "UPTIME", "RESTARTS", "SESSIONS", "PSS",
                                "ID", "CLIENT", "WORKSPACE", "NOTES"}};
    auto footer = rows.size() > 1 ? total_of(rows) + "\n" : "";
    for (const auto& row : rows) {
        table.push_back(cells_of(row, home));
        footer += is_named ? details_of(row) : "";
    }
    for (const auto& supervisor : supervisors_of(survey)) {
        footer += describe_supervisor(Fields(supervisor));
    }
    Strings paragraphs;
    if (!rows.empty()) {
        paragraphs.push_back(lay_out(table, io::wants_colour(io::standard_output, environment)));
    } else if (!is_named) {
        paragraphs.emplace_back(survey.is_whole
                                    ? "No server is running.\n"
                                    : "No server is known, but not every supervisor answered.\n");
    }
    if (!footer.empty()) {
        paragraphs.push_back(footer);
    }
    for (const auto& group : telemetry::group_failures(failures)) {
        paragraphs.push_back(describe_failure(group, home));
    }
    print(join(paragraphs, "\n"));
}

ExitStatus status(const Arguments& arguments) {
    const auto target = arguments.operands.empty() ? "" : arguments.operands.front();
    const bool is_json = wants_json(arguments);
    if (arguments.has("--watch")) {
        if (is_json || !io::is_terminal(io::standard_output)) {
            throw Error("--watch draws on a terminal", "a script can follow mcpvisor events --json",
                        ExitStatus::usage);
        }
        watch_status(target);
        return ExitStatus::done;
    }
    control::Client client({.warn = complain});
    const auto survey = control::survey(client, target);
    client.hang_up_idle();
    const bool is_named = !arguments.operands.empty();
    auto rows = survey.rows;
    auto failures = control::failures_beside(texts_of(rows), io::own_environment());
    auto outcome = ExitStatus::done;
    // That nothing runs is an error to a person who named a server, and an empty list to a program.
    if (is_named && !(is_json && survey.supervisors.empty())) {
        try {
            rows = survey.choose(target);
        } catch (const Error& error) {
            rows.clear();
            keep_failures_of(target, rows, failures);
            if (failures.empty() || error.status() == ExitStatus::usage) {
                throw;
            }
            complain(fmt::format("'{}' is not running", printable(target)));
            outcome = error.status();
        }
    }
    if (is_named) {
        keep_failures_of(target, rows, failures);
    }
    sort_rows(rows);
    if (is_json) {
        Strings failed;
        std::ranges::transform(failures, std::back_inserter(failed), json_of_failure);
        print_json(json::object({{"supervisors", json::array(supervisors_of(survey))},
                                 {"servers", json::array(texts_of(rows))},
                                 {"failures", json::array(failed)}}));
    } else {
        print_status(survey, rows, failures, is_named);
    }
    return outcome;
}

}  // namespace

Command status_command() {
    return {
        .name = "status",
        .summary = "Show every server of the daemon and of each run",
        .usages = {"[NAME] [--json | --watch]"},
        .options = {json_option, {"--watch", "", "Redraw the table as things change; q ends it"}},
        .examples = {{"One server, with what it watches and who uses it",
                      "mcpvisor status weather"}},
        .operands = {0, 1},
        .run = status};
}

}  // namespace mcpvisor::cli
