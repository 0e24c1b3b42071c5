#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "status_table.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;

Strings cells_of(const control::Supervisors::Row& row, std::string_view home) {
    const Fields fields(row.json);
    const auto count = [&](std::string_view key) {
        return fields.number(key) ? std::to_string(*fields.number(key)) : "-";
    };
    const auto uptime = fields.number("uptimeMs");
    const auto memory = memory_of(fields);
    auto workspace = row.listing.workspace;
    if (home.size() > 1 && path::is_within(workspace, home)) {
        workspace.replace(0, home.size(), "~");
    }
    return {printable(row.listing.name),
            printable(state_of(fields)),
            count("pid"),
            uptime ? format_duration(std::chrono::milliseconds(*uptime)) : "-",
            count("restarts"),
            count("sessions"),
            memory ? format_size(*memory) : "-",
            printable(row.listing.id),
            printable(workspace),
            notes_of(fields)};
}

/// What doesn't fit the table, for one server that was asked for by name.
std::string details_of(const control::Supervisors::Row& row) {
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

ExitStatus status(const Arguments& arguments) {
    if (arguments.has("--watch")) {
        if (arguments.has(json_option.flag) || !io::is_terminal(io::standard_output)) {
            throw Error("--watch draws on a terminal; a script can follow mcpvisor events --json",
                        ExitStatus::usage);
        }
        watch_status(arguments.operands.empty() ? "" : arguments.operands.front());
        return ExitStatus::done;
    }
    const auto environment = io::own_environment();
    control::Supervisors supervisors(control::Runtime(environment), complain);
    const bool is_named = !arguments.operands.empty();
    auto rows = is_named && !supervisors.members().empty()
                    ? supervisors.choose(arguments.operands.front())
                    : supervisors.rows();
    sort_rows(rows);
    if (arguments.has(json_option.flag)) {
        Strings members;
        Strings servers;
        std::ranges::transform(supervisors.members(), std::back_inserter(members),
                               &control::Supervisors::Member::description);
        std::ranges::transform(rows, std::back_inserter(servers), &control::Supervisors::Row::json);
        print(json::object(
                  {{"supervisors", json::array(members)}, {"servers", json::array(servers)}}) +
              "\n");
        return ExitStatus::done;
    }
    if (is_named && rows.empty()) {
        supervisors.choose(arguments.operands.front());  // to say that nothing runs
    }
    std::vector<Strings> table{{"NAME", "STATE", "PID", "UPTIME", "RESTARTS", "SESSIONS", "PSS",
                                "ID", "WORKSPACE", "NOTES"}};
    auto footer = rows.size() > 1 ? total_of(rows) + "\n" : "";
    for (const auto& row : rows) {
        table.push_back(cells_of(row, variable(environment, "HOME")));
        footer += is_named ? details_of(row) : "";
    }
    for (const auto& member : supervisors.members()) {
        footer += describe_supervisor(Fields(member.description));
    }
    const auto* const none = supervisors.is_whole()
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
