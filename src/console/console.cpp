#include "mcpvisor/console/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "explorer.hpp"
#include "line.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/console/manual_client.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/terminal.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "responder.hpp"
#include "terminal.hpp"

namespace mcpvisor::console {
namespace {

constexpr std::string_view console_help =
    R"(TOOL key=value...     Call a tool; Tab completes, and Ctrl-C cancels
TOOL {"key": "value"} The same, in JSON
:again, !!            Repeat the last call
:tools [TOOL]         List the tools, or describe one
:info                 Show the server's version, capabilities and instructions
:restart              Restart the server
:quit, Ctrl-D         Stop it and leave
)";

std::string history_path(supervisor::Server& server) {
    const auto& log = server.journal().log_path();
    return log.empty() ? "" : log + ".history";
}

std::string in_columns(const Strings& words, std::size_t width) {
    constexpr std::size_t most_shown = 200;
    const auto shown = std::span(words).first(std::min(words.size(), most_shown));
    const auto cell = std::ranges::max(shown, {}, &std::string::size).size() + 2;
    const auto across = std::max<std::size_t>(width / cell, 1);
    std::string text;
    for (std::size_t at = 0; at < shown.size(); ++at) {
        const bool ends_row = (at + 1) % across == 0 || at + 1 == shown.size();
        text += ends_row ? shown[at] + "\n" : fmt::format("{:{}}", shown[at], cell);
    }
    return text + (words.size() > most_shown
                       ? fmt::format("and {} more\n", words.size() - most_shown)
                       : "");
}

class Console final : supervisor::Client, supervisor::Observer, ManualClient::Channel {
public:
    Console(app::Foreground& foreground, supervisor::Server& server, mcp::Era era)
        : Observer(foreground.supervisor().observers()),
          foreground_(foreground),
          server_(server),
          instance_(server.add_instance()),
          terminal_(foreground, history_path(server),
                    {.idle = [this] { keep_up(); },
                     .complete = [this](std::string_view text) { return complete(text); }}),
          session_(server, *this, server.workspace()),
          client_(*this, era),
          slow_start_(foreground.loop(), [this] {
              terminal_.print("Waiting for it to answer; Ctrl-C to leave.\n", Colour::faint);
          }) {
        session_.client_name = "console";
        client_.declare(/*answers=*/true, {server.workspace()});
        session_.attach(instance_);
        server.launcher().on_unrunnable = [this](const Error& error) {
            server_.journal().report(notice(Severity::error, Reason::spawn_failed, error.what()));
            status_ = error.status();
            terminal_.wake();
            return true;
        };
    }

    ExitStatus serve() {
        instance_.command(lifecycle::Start{});
        converse();
        if (status_ == ExitStatus::done) {
            foreground_.shut_down(Reason::end_of_input, "the console was left", false);
        }
        while (status_ == ExitStatus::done && !foreground_.is_done()) {
            terminal_.print({});
            foreground_.run();
        }
        return status_;
    }

private:
    void deliver(const routing::Delivery& delivery) override {
        if (!delivery.pieces.empty()) {
            queued_ += inbox_.emplace_back(concatenate(delivery.pieces)).size();
            terminal_.wake();
        }
    }

    std::size_t queued() const override { return queued_; }
    void pause(bool /*paused*/) override {}
    void on_closed(Reason /*reason*/) override { terminal_.wake(); }
    void on_change() override { terminal_.wake(); }

    void send(std::string_view line) override { session_.receive({line}); }

    std::string receive() override {
        terminal_.wait_until([&] { return !inbox_.empty() || !goes_on(); });
        if (inbox_.empty()) {
            throw Terminal::Interrupted();
        }
        std::string line = std::move(inbox_.front());
        inbox_.pop_front();
        queued_ -= line.size();
        session_.drained();
        return line;
    }

    void show(std::string_view text) override {
        terminal_.print(server_.redactor().redact(text), Colour::faint);
    }

    std::string answer(const Question& question) override {
        const auto ask = [this](const std::string& prompt, const Strings& choices) {
            choices_ = choices;
            const auto [kind, text] = terminal_.read(prompt);
            choices_.reset();
            const bool is_line = kind == io::LineEditor::Reading::Kind::line;
            terminal_.print(is_line ? "" : "\n");
            return is_line ? std::optional<std::string>(trim(text)) : std::nullopt;
        };
        has_told_of_question_ = false;
        return interview(question, {[this](std::string_view text) { terminal_.print(text); }, ask});
    }

    bool goes_on() const { return session_.is_open() && status_ == ExitStatus::done; }

    void converse() {
        using Kind = io::LineEditor::Reading::Kind;
        bool was_warned = false;
        try {
            slow_start_.set_after(3s);
            asked_ = {Generation{1}, 0};
            update_tools([&] { return client_.list(); });
            slow_start_.set(never);
        } catch (const Terminal::Interrupted&) {
            slow_start_.set(never);
            return;
        }
        while (goes_on()) {
            const auto [kind, text] = read_whole();
            const bool is_bare_interrupt = kind == Kind::abandoned && text.empty();
            if (kind == Kind::line) {
                execute(std::string(trim(text)));
            } else {
                terminal_.print(kind == Kind::abandoned && goes_on() ? "^C\n" : "\n");
            }
            if (kind == Kind::end ||
                (std::exchange(was_warned, is_bare_interrupt) && is_bare_interrupt)) {
                return;
            }
            terminal_.print(
                is_bare_interrupt && goes_on() ? "Ctrl-C again, or Ctrl-D, to leave\n" : "",
                Colour::faint);
        }
    }

    void keep_up() {
        while (!inbox_.empty()) {
            client_.take(receive());
        }
        if (!goes_on() || client_.responder().is_moot()) {
            throw Terminal::Interrupted();
        }
        if (choices_) {
            return;  // a request is under way
        }
        if (client_.responder().has_question() && !std::exchange(has_told_of_question_, true)) {
            terminal_.print("The server has a question; press Enter to see it.\n", Colour::yellow);
        }
        // In the background, so that a slow list doesn't hold up the keys.
        update_tools([&] {
            auto tools = client_.finish_list();
            if (!tools && !client_.is_listing() && is_list_due()) {
                asked_ = list_version();
                client_.begin_list();
            }
            return tools;
        });
    }

    /// Never while an edit is pending: the request would hurry a restart, and a server that writes
    /// its own files as it starts would go round at full speed.
    bool is_list_due() {
        if (list_version() == listed_) {
            return false;
        }
        const auto status = instance_.status();
        if (status.state != lifecycle::State::ready && !status.is_unaddressed) {
            return false;
        }
        // Only once: where files are polled, each look leaves the verdict open until its scan.
        if (std::exchange(looked_for_, list_version()) != list_version()) {
            server_.watcher().catch_up();
        }
        const auto& verdict = server_.watcher().verdict();
        return verdict.is_settled() && !status.is_behind(verdict, verdict.seen);
    }

    /// The latest process's own: a client is greeted only once, and told that any list may change.
    std::string introduction() {
        return render_greeting(instance_.relay().router().handshake.result());
    }

    void update_tools(const std::function<std::optional<Tools>()>& fetch) {
        try {
            auto fetched = fetch();
            if (!fetched) {
                return;
            }
            listed_ = asked_;
            const auto before = std::exchange(tools_, std::move(fetched));
            const auto introduced = std::exchange(introduced_, introduction());
            if (before) {
                terminal_.print(
                    compare_lines("changed what it says of itself\n", introduced, introduced_),
                    Colour::green);
                terminal_.print(compare(*before, *tools_), Colour::green);
            } else {
                terminal_.print(introduced_ + summarise(*tools_));
                terminal_.print(tools_->empty() ? "It has no tools yet. Type :help for help.\n"
                                                : "Type a call, or :help. Tab completes.\n",
                                Colour::faint);
            }
        } catch (const Error& error) {
            listed_ = asked_;
            // Of a process that has died, the supervisor has told all that there is.
            const auto state = instance_.status().state;
            const bool is_told =
                state != lifecycle::State::ready && !server_.watcher().verdict().obstacle;
            complain(is_told ? "" : error.what());
        }
    }

    /// JSON that is pasted or typed may go on over several lines.
    io::LineEditor::Reading read_whole() {
        auto whole = terminal_.read(shorten(printable(server_.name()), 30) + "> ");
        std::string_view hint = "A bracket is open; close it, or press Ctrl-C.\n";
        while (whole.kind == io::LineEditor::Reading::Kind::line && is_within_json(whole.text)) {
            terminal_.print(std::exchange(hint, {}), Colour::faint);
            earlier_lines_ = whole.text;
            const auto more = terminal_.read("... ");
            earlier_lines_.clear();
            whole = {more.kind, fmt::format("{} {}", trim(whole.text), trim(more.text))};
        }
        return whole;
    }

    /// The process, and how many changes it had announced.
    using ListVersion = std::pair<Generation, std::uint64_t>;
    ListVersion list_version() const {
        return {instance_.status().generation, client_.announcements()};
    }

    std::string complete(std::string_view before_cursor) {
        if (is_within_json(fmt::format("{}{}", earlier_lines_, before_cursor))) {
            return " ";  // it is indentation
        }
        const auto [addition, candidates] = completion(before_cursor);
        if (addition.empty() && candidates.size() > 1) {
            terminal_.print(in_columns(candidates, io::terminal_size().columns));
        }
        return addition;
    }

    Completion completion(std::string_view before_cursor) {
        if (choices_) {
            auto found = complete_among(std::string(before_cursor), *choices_);
            return {found.candidates.size() == 1 ? found.candidates[0].substr(before_cursor.size())
                                                 : "",
                    std::move(found.candidates)};
        }
        const Tools tools = tools_.value_or(Tools{});
        const auto words = words_before(before_cursor);
        try {
            const bool is_command = !words.empty() && find_tool(tools, words.front()) == nullptr;
            if (auto offered = is_command ? explorer_.candidates(words) : std::nullopt) {
                return complete_among(words.back(), std::move(*offered));
            }
        } catch (const Error&) {
            return {};  // most servers complete nothing
        } catch (const Terminal::Interrupted&) {
            return {};
        }
        auto commands = Explorer::commands();
        commands.insert(commands.end(),
                        {":again", ":help", ":info", ":quit", ":restart", ":tools"});
        return console::complete(before_cursor, tools, commands);
    }

    void execute(const std::string& line) {
        try {
            client_.answer_questions();
            if (line.empty()) {
                return;
            }
            terminal_.remember(line, !holds_secret(line, server_.redactor()));
            const auto words = split_line(line);
            const std::string_view first = words.front();
            const auto rest = std::span(words).subspan(1);
            const bool is_tool = tools_ && find_tool(*tools_, first) != nullptr;
            const bool has_colon = !is_tool && first.starts_with(':');
            if (!is_tool && obey(first.substr(has_colon ? 1 : 0), rest)) {
                return;
            }
            has_colon ? complain(fmt::format("there is no command {}; see :help", first))
                      : call(words);
        } catch (const Terminal::Interrupted&) {
            terminal_.print(session_.is_open() ? "cancelled\n" : "", Colour::faint);
        } catch (const Error& error) {
            complain(error.what());
        }
    }

    /// Returns false if there is no such command.
    bool obey(std::string_view command, Words rest) {
        if (command == "again" || command == "!!") {
            repeat_call(rest);
        } else if (command == "help" || command == "?") {
            terminal_.print(std::string(console_help).append(Explorer::help));
        } else if (command == "quit" || command == "q" || command == "exit") {
            session_.close(Reason::end_of_input);
        } else if (command == "info") {
            terminal_.print(introduction());
        } else if (command == "restart") {
            server_.restart(instance_);
        } else if (command == "tools") {
            tools_ = client_.list();
            terminal_.print(rest.empty() ? summarise(*tools_)
                                         : describe(tool_named(*tools_, rest.front())));
        } else {
            return explorer_.obey(command, rest);
        }
        return true;
    }

    void repeat_call(Words rest) {
        if (last_call_.empty()) {
            complain("there has been no call yet");
        } else if (!rest.empty()) {
            complain("it repeats the last call as it was; to change that call, press Up");
        } else {
            call(Strings(last_call_));
        }
    }

    void call(const Strings& words) {
        needs_schema(std::span(words).subspan(1));  // a slip is no call to repeat
        last_call_ = words;
        const Instant began = std::chrono::steady_clock::now();  // the loop's stops for Ctrl-Z
        const auto result = client_.call(words.front(), std::span(words).subspan(1));
        const auto took = format_duration(std::chrono::steady_clock::now() - began);
        explorer_.show(result.json, result.is_error);
        complain(result.advice);
        terminal_.print(fmt::format("{} in {}\n", result.is_error ? "failed" : "ok", took),
                        Colour::faint);
    }

    void complain(std::string_view text) { terminal_.print(render_text(text), Colour::red); }

    app::Foreground& foreground_;
    supervisor::Server& server_;
    supervisor::Instance& instance_;
    Terminal terminal_;
    supervisor::Session session_;
    ManualClient client_;
    Explorer explorer_{client_, terminal_};
    std::deque<std::string> inbox_;
    std::size_t queued_ = 0;
    std::optional<Tools> tools_;
    std::string introduced_;  ///< as of those tools
    ListVersion listed_;      ///< of those tools
    ListVersion looked_for_;
    ListVersion asked_;  ///< of the list under way
    io::Timer slow_start_;
    std::string earlier_lines_;  ///< of JSON that goes on
    Strings last_call_;
    std::optional<Strings> choices_;  ///< while a question is being answered
    bool has_told_of_question_ = false;
    ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus serve(app::Foreground& foreground, supervisor::Server& server, mcp::Era era) {
    return Console(foreground, server, era).serve();
}

}  // namespace mcpvisor::console
