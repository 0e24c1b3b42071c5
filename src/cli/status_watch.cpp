#include "status_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "mcpvisor/base/last_words.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/io/terminal.hpp"
#include "status_table.hpp"

namespace mcpvisor::cli {
namespace {

using control::Fields;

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
            clients_of(fields),
            shorten(printable(path::name(row.listing.workspace)), 24),
            notes_of(fields)};
}

Strings live_cells_of(const telemetry::FailedStart& failed, std::size_t longest_name) {
    const auto why = LastWords(join(failed.output, "\n")).why();
    return {
        shorten(printable(failed.name), longest_name),
        "failed",
        "-",
        "-",
        "-",
        "-",
        failed.client.empty() ? "-" : shorten(printable(failed.client), 24),
        shorten(printable(path::name(failed.workspace)), 24),
        printable(fmt::format("at launch {} ago: {}", failed.age(std::chrono::system_clock::now()),
                              why.empty() ? failed.failure.cause : why))};
}

Strings screen_of(const StatusRows& rows, const control::FailedStarts& failures,
                  const std::string& trouble, bool colour) {
    const auto [height, width] = io::terminal_size();
    std::vector<Strings> table{
        {"NAME", "STATE", "PSS", "SESSIONS", "CALLS", "LAST CALL", "CLIENT", "WORKSPACE", "NOTES"}};
    if (width < 60) {
        table = {{"NAME", "STATE", "PSS", "SE", "IN", "LAST", "CLIENT", "WORKSPACE", "NOTES"}};
    }
    const std::size_t room = std::max<std::size_t>(height, 5) - 4;
    const auto longest_name = std::clamp<std::size_t>(width / 5, 7, 24);
    const auto add = [&](const auto& all) {
        for (const auto& one :
             std::span(all).first(std::min(all.size(), room + 1 - table.size()))) {
            table.push_back(live_cells_of(one, longest_name));
        }
    };
    add(rows);
    add(failures);
    const auto count = rows.size() + failures.size();
    const auto hidden = count > room ? fmt::format("; {} not shown", count - room) : "";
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
        auto failures = control::failures_beside(texts_of(rows), io::own_environment());
        std::erase_if(failures, [&](const auto& failed) {
            return !target_.empty() && failed.name != target_ && failed.id != target_;
        });
        screen_->draw(screen_of(rows, failures, trouble, has_colour_));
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

}  // namespace

void watch_status(std::string target) {
    StatusWatch(std::move(target)).run();
}

}  // namespace mcpvisor::cli
