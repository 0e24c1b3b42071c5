#include <fmt/core.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "status_table.hpp"

namespace mcpvisor::cli {
namespace {

/// The terminal's other screen, with no cursor, echo or wrapping, for as long as this lives.
class FullScreen : Pinned {
public:
    FullScreen() : has_keys_(tcgetattr(io::standard_input, &before_) == 0) {
        termios raw = before_;
        raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        raw.c_cc[VSUSP] = _POSIX_VDISABLE;  // which would leave the shell on this screen
        set_modes(raw);
        io::write_all(io::standard_output, "\x1b[?1049h\x1b[?25l\x1b[?7l");
    }
    ~FullScreen() {
        io::write_all(io::standard_output, "\x1b[?7h\x1b[?25h\x1b[?1049l");
        set_modes(before_);
    }

    bool has_keys() const { return has_keys_; }
    static winsize size() {
        winsize size{};
        ioctl(io::standard_output, TIOCGWINSZ, &size);
        return size.ws_col == 0 || size.ws_row == 0 ? winsize{24, 80, 0, 0} : size;
    }
    static void draw(const Strings& lines) {
        io::write_all(io::standard_output,
                      "\x1b[H\x1b[2K" + join(lines, "\r\n\x1b[2K") + "\x1b[0m\r\n\x1b[J");
    }

private:
    void set_modes(const termios& modes) const {
        if (has_keys_) {
            tcsetattr(io::standard_input, TCSANOW, &modes);
        }
    }

    termios before_{};
    bool has_keys_;
};

Strings live_cells_of(const control::Supervisors::Row& row, std::size_t longest_name) {
    const control::Fields fields(row.json);
    const auto count = [&](std::string_view key) {
        return fields.number(key) ? std::to_string(*fields.number(key)) : "-";
    };
    const auto age = [&](std::string_view key) {
        const auto seconds = std::chrono::seconds(fields.number(key).value_or(0) / 1000);
        return seconds == 0s ? "<1 s" : format_duration(seconds);
    };
    const auto memory = memory_of(fields);
    return {shorten(printable(row.listing.name), longest_name),
            printable(state_of(fields)),
            memory ? format_size(*memory) : "-",
            count("sessions"),
            count("inFlight") +
                (fields.number("oldestCallMs") >= 1000 ? ", " + age("oldestCallMs") : ""),
            fields.number("lastCallAgoMs") ? age("lastCallAgoMs") + " ago" : "-",
            shorten(printable(path::name(row.listing.workspace)), 24),
            notes_of(fields)};
}

Strings screen_of(const StatusRows& rows, const std::string& trouble, bool colour) {
    const winsize size = FullScreen::size();
    std::vector<Strings> table{
        {"NAME", "STATE", "PSS", "CLIENTS", "CALLS", "LAST CALL", "WORKSPACE", "NOTES"}};
    if (size.ws_col < 60) {
        table = {{"NAME", "STATE", "PSS", "CL", "IN", "LAST", "WORKSPACE", "NOTES"}};
    }
    const std::size_t room = std::max(size.ws_row - 4, 1);
    for (const auto& row : std::span(rows).first(std::min(rows.size(), room))) {
        table.push_back(live_cells_of(row, std::clamp(size.ws_col / 5, 7, 24)));
    }
    const auto hidden = rows.size() > room ? fmt::format("; {} not shown", rows.size() - room) : "";
    const auto footer =
        trouble.empty() ? total_of(rows) + hidden + "; q quits" : printable(trouble);
    const auto text = lay_out(table, colour, size.ws_col);
    const auto lines = split(text, "\n");
    Strings screen(lines.begin(), lines.end());
    screen.insert(screen.end(), {"", std::string(trim(lay_out({{footer}}, false, size.ws_col)))});
    return screen;
}

class StatusWatch : Pinned {
public:
    explicit StatusWatch(std::string target) : target_(std::move(target)) {
        for (const auto signal : {io::Signal::interrupt, io::Signal::terminate, io::Signal::hang_up,
                                  io::Signal::quit}) {
            signals_.emplace_back(loop_, signal, [this] { loop_.stop(); });
        }
        signals_.emplace_back(loop_, io::Signal::resize, [this] { refresh_.set_after(0s); });
        if (screen_.has_keys()) {
            keys_.emplace(loop_, io::standard_input, [this](unsigned) { read_key(); });
            keys_->watch(io::Poll::readable);
        }
    }

    void run() {
        refresh();
        loop_.run();
    }

private:
    /// Each refresh dials anew, and so finds supervisors that have started since.
    void refresh() {
        events_.clear();
        std::string trouble;
        supervisors_.emplace(runtime_, [&](std::string_view text) { trouble = text; }, true, 1s);
        auto rows = supervisors_->rows();
        std::erase_if(rows, [&](const auto& row) {
            return !target_.empty() && row.listing.name != target_ && row.listing.id != target_;
        });
        sort_rows(rows);
        FullScreen::draw(
            screen_of(rows, trouble, io::wants_colour(io::standard_output, environment_)));
        // Memory and calls change with no event.
        refresh_.set_after(1s);
        for (auto& member : supervisors_->members()) {
            listen_to(member.caller);
        }
    }

    void listen_to(control::Caller& caller) {
        try {
            caller.call("events/subscribe", "{}", control::in(1s));
        } catch (const Error&) {
            return;  // the next refresh shows what has become of it
        }
        const auto on_event = [this](unsigned) {
            std::ranges::for_each(events_, [](io::Poll& poll) { poll.watch(0); });
            refresh_.set_after(50ms);
        };
        events_.emplace_back(loop_, caller.descriptor(), on_event).watch(io::Poll::readable);
    }

    void read_key() {
        constexpr char end_of_input = 4;
        char key = 0;
        if (read(io::standard_input, &key, 1) != 1 || key == 'q' || key == end_of_input) {
            loop_.stop();
        }
    }

    std::string target_;
    Environment environment_ = io::own_environment();
    control::Runtime runtime_{environment_};
    io::Loop loop_;
    std::list<io::SignalHandler> signals_;
    FullScreen screen_;
    std::optional<io::Poll> keys_;
    std::optional<control::Supervisors> supervisors_;
    std::list<io::Poll> events_;
    io::Timer refresh_{loop_, [this] { refresh(); }};
};

}  // namespace

void watch_status(const std::string& target) {
    StatusWatch(target).run();
}

}  // namespace mcpvisor::cli
