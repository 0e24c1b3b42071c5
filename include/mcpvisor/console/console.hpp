#pragma once

#include <deque>
#include <optional>
#include <string>

#include "mcpvisor/console/explorer.hpp"
#include "mcpvisor/console/line.hpp"
#include "mcpvisor/console/manual_client.hpp"
#include "mcpvisor/console/terminal.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::console {

/// `run` on a terminal: a person at a prompt is the server's client.
class Console final : supervisor::Client, supervisor::Observer, ManualClient::Channel {
public:
    Console(app::Foreground& foreground, supervisor::Server& server);

    /// Starts the server, and returns when the person has left and the server is gone.
    ExitStatus serve();

private:
    void deliver(const routing::Delivery& delivery) override;
    std::size_t queued() const override { return queued_; }
    void pause(bool /*paused*/) override {}
    void on_closed(Reason /*reason*/) override { terminal_.wake(); }
    void on_change() override { terminal_.wake(); }

    void send(std::string_view line) override { session_.receive({line}); }
    std::string receive() override;
    void show(std::string_view text) override;
    std::string answer(const Question& question) override;

    void converse();
    void keep_up();
    bool is_list_due();
    void update_tools(const std::function<std::optional<Tools>()>& fetch);
    io::LineEditor::Reading read_whole();
    /// The process, and how many changes it had announced.
    using ListVersion = std::pair<Generation, std::uint64_t>;
    ListVersion list_version() const {
        return {instance_.status().generation, client_.announcements()};
    }
    std::string complete(std::string_view before_cursor);
    Completion completion(std::string_view before_cursor);
    void execute(const std::string& line);
    bool obey(std::string_view command, Words rest);
    void repeat_call(Words rest);
    void call(const Strings& words);
    void complain(std::string_view text);

    app::Foreground& foreground_;
    supervisor::Server& server_;
    supervisor::Instance& instance_;
    Terminal terminal_;
    supervisor::Session session_;
    ManualClient client_{*this};
    Explorer explorer_{client_, terminal_};
    std::deque<std::string> inbox_;
    std::size_t queued_ = 0;
    std::optional<Tools> tools_;
    ListVersion listed_;  ///< of those tools
    ListVersion looked_for_;
    ListVersion asked_;  ///< of the list under way
    io::Timer slow_start_;
    std::string earlier_lines_;  ///< of JSON that goes on
    Strings last_call_;
    std::optional<Strings> choices_;  ///< while a question is being answered
    bool has_told_of_question_ = false;
    ExitStatus status_ = ExitStatus::done;
};

}  // namespace mcpvisor::console
