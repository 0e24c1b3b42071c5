#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/launcher.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::supervisor {

/// With this much queued for one side, the other is no longer read.
inline constexpr std::size_t high_water = mib;

/// The process of an instance, one launch after another: its pipes, its stderr and its end.
class Process final : io::Upstream::Observer, Pinned {
public:
    /// Called from the loop only.
    class Listener {
    public:
        virtual void on_started(int pid) = 0;
        /// `tree_gone` still follows.
        virtual void on_launch_failed(const Error& error) = 0;
        /// Read them with `next_line`.
        virtual void on_output(std::string_view bytes) = 0;
        virtual void on_input_drained() = 0;
        virtual void on_news(lifecycle::News::What what, ProcessExit exit) = 0;
        virtual void report(Event event) = 0;

    protected:
        ~Listener() = default;
    };

    Process(io::Scope scope, const config::Definition& definition, Launcher& launcher,
            Journal& journal, Listener& listener);

    void perform(lifecycle::Effect effect);
    void expect_no_successor();
    /// Lets the server act on its client's signal as it would without us, before its stdin ends.
    /// SIGTERM is left to the stop that follows.
    void pass_signal(io::Signal signal);
    void write_line(Pieces pieces);
    /// The same, but dropped if too many of its kind are unread.
    void write_reply(std::string_view text);
    /// Takes the next message from `bytes`.
    std::optional<mcp::Line> next_line(std::string_view& bytes);
    void pause_output(bool paused);
    bool is_paused() const { return is_paused_; }
    void log_stray(std::string_view line);

    int pid() const { return pid_; }
    std::size_t memory(io::Upstream::Measure measure) const {
        return upstream_ ? upstream_->memory(measure) : 0;
    }
    std::vector<ProcessUse> processes() const {
        return upstream_ ? upstream_->processes() : std::vector<ProcessUse>{};
    }
    bool is_debugged() const { return upstream_ && upstream_->is_debugged(); }
    /// Bytes for it that it has yet to take.
    std::size_t unread() const { return upstream_ ? upstream_->queued() : 0; }
    bool has_read_input() const { return upstream_ && upstream_->has_read_input(); }
    std::string last_words() const { return transcript_.last_lines(); }

private:
    void on_started(int pid) override;
    void on_spawn_failed(int code) override;
    void on_unreachable(const Error& error) override { listener_.on_launch_failed(error); }
    void on_output(std::string_view bytes) override { listener_.on_output(bytes); }
    void on_output_closed() override;
    void on_errors(std::string_view bytes) override;
    void on_input_drained() override { listener_.on_input_drained(); }
    void on_exit(ProcessExit exit) override;
    void on_event(Event event) override { listener_.report(std::move(event)); }
    void on_containers_left() override {
        listener_.on_news(lifecycle::News::What::containers_left, {});
    }
    void on_gone() override;

    void launch();

    io::Scope scope_;
    const config::Definition& definition_;
    Launcher& launcher_;
    Journal& journal_;
    Listener& listener_;
    telemetry::Transcript transcript_;
    std::unique_ptr<io::Upstream> upstream_;
    std::optional<mcp::Framer> framer_;
    std::optional<Error> launch_error_;
    io::Task launch_failed_;
    io::Timer close_input_;
    io::Timer show_prompt_;
    bool is_signalled_ = false;
    bool is_paused_ = false;
    std::size_t unread_replies_ = 0;  ///< at most
    int pid_ = 0;
    bool has_dropped_replies_ = false;
};

}  // namespace mcpvisor::supervisor
