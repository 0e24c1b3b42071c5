#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <tuple>
#include <utility>

#include "command.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/control/survey.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/io/terminal.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process_table.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;
using StatusRows = control::Survey::Rows;

constexpr std::size_t state_column = 1;

Colour colour_of(std::string_view state) {
    if (state == "ready" || state == "asleep") {
        return Colour::green;
    }
    if (state == "failed" || state == "backoff" || state == "unresponsive") {
        return Colour::red;
    }
    return state == "stopped" ? Colour::faint : Colour::yellow;
}

/// In a terminal's cells, of which a CJK character takes two. fmt tells that only by its padding.
std::size_t width_of(std::string_view text) {
    const auto padding = fmt::format("{:{}}", text, text.size()).size() - text.size();
    return text.size() - padding;
}

std::string cut_to(std::string_view text, std::size_t width) {
    constexpr std::size_t longest_character = 4;
    std::size_t bytes = std::min(text.size(), width) * longest_character;
    while (width_of(shorten(text, bytes)) > width) {
        --bytes;
    }
    return shorten(text, bytes);
}

/// The first row is the heading, and the second column the state. A line is cut at `widest`.
std::string lay_out(const std::vector<Strings>& table, bool colour, std::size_t widest = SIZE_MAX) {
    std::vector<std::size_t> widths(table.front().size());
    for (const auto& row : table) {
        std::ranges::transform(
            row, widths, widths.begin(),
            [](const auto& cell, std::size_t width) { return std::max(width_of(cell), width); });
    }
    std::string text;
    for (const auto& row : table) {
        std::string line;
        std::size_t left = widest;
        for (std::size_t column = 0; column < row.size() && left > 0; ++column) {
            if (widths[column] > left && column + 1 < row.size()) {
                break;  // half a number is worse than none
            }
            const auto cell = cut_to(row[column], left);
            const bool is_painted = colour && column == state_column && &row != &table.front();
            line += is_painted ? paint(cell, colour_of(cell)) : cell;
            line.append(widths[column] - width_of(cell) + 2, ' ');
            left -= std::min(left, widths[column] + 2);
        }
        text.append(trim(line)).append("\n");
    }
    return text;
}

std::string notes_of(const Fields& row) {
    Strings notes;
    if (const auto url = row.text("url")) {
        notes.push_back(*url);
    }
    if (const auto problem = row.text("problem")) {
        notes.push_back(problem->substr(0, problem->find('\n')));
    }
    if (row.flag("debugged").value_or(false)) {
        notes.emplace_back("under a debugger: it may be at a breakpoint, and no timeout ends it");
    }
    if (const auto why = row.text("checkFailure")) {
        notes.push_back("last check failed: it " + shorten(*why, 100));
    } else if (const Fields stop(row.raw("lastStop"));
               stop.text("reason").value_or("idle") != "idle") {
        notes.push_back("last stop: " + shorten(stop.text("text").value_or(""), 100));
    }
    if (const Fields release(row.raw("release")); const auto why = release.text("problem")) {
        notes.push_back(fmt::format("stays with {}, as {}", release.text("version").value_or(""),
                                    shorten(*why, 100)));
    }
    if (const auto wait = row.number("nextTryMs")) {
        notes.push_back("next try in " + format_duration(std::chrono::milliseconds(*wait)));
    }
    if (const auto why = row.text("notShared")) {
        notes.push_back("not shared: " + *why);
    }
    if (const auto why = row.text("notAsleep")) {
        notes.push_back("not asleep: " + *why);
    }
    return printable(join(notes, "; "));
}

/// These say more than its state.
std::string state_of(const Fields& row) {
    for (const auto* condition : {"building", "unresponsive", "asleep"}) {
        if (row.flag(condition).value_or(false)) {
            return condition;
        }
    }
    return row.text("state").value_or("");
}

std::string memory_of(const Fields& row) {
    const auto bytes = row.number("pssBytes");
    return bytes ? format_size(*bytes) : "-";
}

std::string count_of(const Fields& row, std::string_view key) {
    const auto count = row.number(key);
    return count ? std::to_string(*count) : "-";
}

/// "3 servers, 120 MiB in all"
std::string total_of(const StatusRows& rows) {
    std::uint64_t total = 0;
    for (const auto& row : rows) {
        total += Fields(row.json).number("pssBytes").value_or(0);
    }
    return fmt::format("{}, {} in all", counted(rows.size(), "server"), format_size(total));
}

void sort_rows(StatusRows& rows) {
    std::ranges::sort(rows, {}, [](const control::Survey::Row& row) {
        return std::tie(row.listing.workspace, row.listing.name, row.listing.id);
    });
}

// The table that is printed once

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

// --watch

Strings live_cells_of(const control::Survey::Row& row, std::size_t longest_name) {
    const Fields fields(row.json);
    const auto age = [&](std::string_view key) {
        const auto seconds = std::chrono::seconds(fields.number(key).value_or(0) / 1000);
        return seconds == 0s ? "<1 s" : format_duration(seconds);
    };
    return {shorten(printable(row.listing.name), longest_name),
            printable(state_of(fields)),
            memory_of(fields),
            count_of(fields, "sessions"),
            count_of(fields, "inFlight") +
                (fields.number("oldestCallMs") >= 1000 ? ", " + age("oldestCallMs") : ""),
            fields.number("lastCallAgoMs") ? age("lastCallAgoMs") + " ago" : "-",
            shorten(printable(path::name(row.listing.workspace)), 24),
            notes_of(fields)};
}

Strings screen_of(const StatusRows& rows, const std::string& trouble, bool colour) {
    const auto [height, width] = io::terminal_size();
    std::vector<Strings> table{
        {"NAME", "STATE", "PSS", "CLIENTS", "CALLS", "LAST CALL", "WORKSPACE", "NOTES"}};
    if (width < 60) {
        table = {{"NAME", "STATE", "PSS", "CL", "IN", "LAST", "WORKSPACE", "NOTES"}};
    }
    const std::size_t room = std::max<std::size_t>(height, 5) - 4;
    for (const auto& row : std::span(rows).first(std::min(rows.size(), room))) {
        table.push_back(live_cells_of(row, std::clamp<std::size_t>(width / 5, 7, 24)));
    }
    const auto hidden = rows.size() > room ? fmt::format("; {} not shown", rows.size() - room) : "";
    const auto footer =
        trouble.empty() ? total_of(rows) + hidden + "; q quits" : printable(trouble);
    const auto text = lay_out(table, colour, width);
    const auto lines = split(text, "\n");
    Strings screen(lines.begin(), lines.end());
    screen.insert(screen.end(), {"", std::string(trim(lay_out({{footer}}, false, width)))});
    return screen;
}

class StatusWatch : Pinned {
public:
    explicit StatusWatch(std::string target) : target_(std::move(target)) {
        for (const auto signal : {io::Signal::interrupt, io::Signal::terminate, io::Signal::hang_up,
                                  io::Signal::quit}) {
            signals_.emplace_back(loop_, signal, [this] { loop_.stop(); });
        }
        signals_.emplace_back(loop_, io::Signal::resize, [this] { refresh_within(0s); });
        client_.on_notification = [this](const auto&, const auto&) { refresh_within(50ms); };
        client_.on_gone = [this](const auto&) { refresh_within(50ms); };
    }

    /// The signals are caught by now, so the screen is always given back.
    void run() {
        screen_.emplace(loop_, [this](std::optional<char> key) {
            constexpr char end_of_input = 4;
            if (!key || key == 'q' || key == end_of_input) {
                loop_.stop();
            }
        });
        client_.subscribe("events/subscribe", "{}", [](const control::Answers& /*answers*/) {});
        refresh();
        loop_.run();
    }

private:
    void refresh_within(Duration delay) {
        due_ = std::min(due_, loop_.now() + delay);
        refresh_.set(is_asking_ ? never : due_);
    }

    void refresh() {
        is_asking_ = true;
        due_ = never;
        client_.send(client_.question("status"), [this](control::Answers statuses) {
            draw(std::move(statuses));
            is_asking_ = false;
            refresh_within(1s);  // memory and calls change with no event
        });
    }

    void draw(control::Answers statuses) {
        std::string trouble;
        auto rows = control::Survey(std::move(statuses), [&](std::string_view text) {
                        trouble = text;
                    }).rows;
        std::erase_if(rows, [&](const auto& row) {
            return !target_.empty() && row.listing.name != target_ && row.listing.id != target_;
        });
        sort_rows(rows);
        screen_->draw(screen_of(rows, trouble, has_colour_));
    }

    std::string target_;
    bool has_colour_ = io::wants_colour(io::standard_output, io::own_environment());
    control::Client client_{{.is_passive = true, .patience = 1s, .look_interval = 1s}};
    io::Loop& loop_ = client_.scope().loop();
    std::list<io::SignalHandler> signals_;
    std::optional<io::FullScreen> screen_;
    io::Timer refresh_{loop_, [this] { refresh(); }};
    Instant due_ = never;
    bool is_asking_ = false;
};

ExitStatus status(const Arguments& arguments) {
    const auto target = arguments.operands.empty() ? "" : arguments.operands.front();
    if (arguments.has("--watch")) {
        if (wants_json(arguments) || !io::is_terminal(io::standard_output)) {
            throw Error("--watch draws on a terminal", "a script can follow mcpvisor events --json",
                        ExitStatus::usage);
        }
        StatusWatch(target).run();
        return ExitStatus::done;
    }
    const auto environment = io::own_environment();
    control::Client client({.warn = complain});
    const auto survey = control::survey(client, target);
    client.hang_up_idle();
    const auto supervisors = supervisors_of(survey);
    const bool is_named = !arguments.operands.empty();
    const bool is_json = wants_json(arguments);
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
