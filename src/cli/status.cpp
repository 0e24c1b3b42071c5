#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "status_table.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;

Strings cells_of(const control::Survey::Row& row, std::string_view home) {
    const Fields fields(row.json);
    const auto uptime = fields.number("uptimeMs");
    auto workspace = row.listing.workspace;
    if (!home.empty() && !path::is_root(home) && path::is_within(workspace, home)) {
        workspace.replace(0, home.size(), "~");
    }
    return {printable(row.listing.name),
            printable(state_of(fields)),
            count_of(fields, "pid"),
            uptime ? format_duration(std::chrono::milliseconds(*uptime)) : "-",
            count_of(fields, "restarts"),
            count_of(fields, "sessions"),
            memory_of(fields),
            printable(row.listing.id),
            printable(workspace),
            notes_of(fields)};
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
    return printable(fmt::format("{}: watching {}; used by {}", row.listing.id,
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

ExitStatus status(const Arguments& arguments) {
    const auto target = arguments.operands.empty() ? "" : arguments.operands.front();
    if (arguments.has("--watch")) {
        if (arguments.has(json_option.flag) || !io::is_terminal(io::standard_output)) {
            throw Error("--watch draws on a terminal", "a script can follow mcpvisor events --json",
                        ExitStatus::usage);
        }
        watch_status(target);
        return ExitStatus::done;
    }
    const auto environment = io::own_environment();
    control::Client client({.warn = complain});
    const auto survey = control::survey(client, target);
    client.hang_up_idle();
    const auto supervisors = supervisors_of(survey);
    const bool is_named = !arguments.operands.empty();
    const bool is_json = arguments.has(json_option.flag);
    // That nothing runs is an error to a person who named a server, and an empty list to a program.
    auto rows = is_named && !(is_json && supervisors.empty()) ? survey.choose(target) : survey.rows;
    sort_rows(rows);
    if (is_json) {
        Strings servers;
        std::ranges::transform(rows, std::back_inserter(servers), &control::Survey::Row::json);
        print_json(json::object(
            {{"supervisors", json::array(supervisors)}, {"servers", json::array(servers)}}));
        return ExitStatus::done;
    }
    std::vector<Strings> table{{"NAME", "STATE", "PID", "UPTIME", "RESTARTS", "SESSIONS", "PSS",
                                "ID", "WORKSPACE", "NOTES"}};
    auto footer = rows.size() > 1 ? total_of(rows) + "\n" : "";
    for (const auto& row : rows) {
        table.push_back(cells_of(row, variable(environment, "HOME")));
        footer += is_named ? details_of(row) : "";
    }
    for (const auto& supervisor : supervisors) {
        footer += describe_supervisor(Fields(supervisor));
    }
    const auto* const none = survey.is_whole
                                 ? "No server is running.\n"
                                 : "No server is known, but not every supervisor answered.\n";
    print(rows.empty() ? none : lay_out(table, io::wants_colour(io::standard_output, environment)));
    print(footer.empty() ? "" : "\n" + footer);
    return ExitStatus::done;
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
