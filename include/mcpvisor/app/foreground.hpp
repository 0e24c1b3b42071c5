#pragma once

#include <functional>
#include <list>

#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/telemetry/stderr.hpp"

namespace mcpvisor::app {

/// A supervisor as a process: its loop, its stderr, its signals and its one shutdown.
class Foreground : Pinned {
public:
    /// `labels_output`: put each server's name in front of what it prints.
    Foreground(Severity least_shown, bool labels_output);

    supervisor::Supervisor& supervisor() { return supervisor_; }
    io::Loop& loop() { return loop_; }

    /// `callback` gets the signal, and words for the log.
    void on_signals(std::initializer_list<io::Signal> signals,
                    const std::function<void(io::Signal, std::string_view why)>& callback);
    /// Stops every server, then the loop. Only the first reason is logged, but a later call may
    /// still make it urgent.
    void shut_down(Reason reason, std::string_view why, bool urgent);
    /// The same, but calls in flight may finish first.
    void wind_down(Reason reason, std::string_view why);
    bool is_shutting_down() const { return is_shutting_down_; }
    /// While held, the loop goes on though the servers are gone.
    void hold(bool held);
    /// Until it is done, or the loop is stopped.
    void run() { loop_.run(); }
    bool is_done() const { return is_done_; }

    /// See `telemetry::Stderr::divert`.
    void divert_stderr(std::function<void(std::string_view)> take) {
        screen_.output().divert(std::move(take));
    }

private:
    class Screen final : supervisor::Observer {
    public:
        Screen(Foreground& owner, telemetry::Stderr::Style style, bool labels_output);
        telemetry::Stderr& output() { return stderr_; }

    private:
        void on_event(const Event& event) override { stderr_.show(event); }
        void on_output(const supervisor::Journal& server, std::string_view line) override;
        void on_change() override { owner_.check_done(); }

        Foreground& owner_;
        telemetry::Stderr stderr_;
        bool labels_output_;
    };

    void announce_end(Reason reason, std::string_view why);
    void check_done();

    io::Loop loop_;
    supervisor::Supervisor supervisor_;
    Screen screen_;
    std::list<io::SignalHandler> signals_;
    io::Timer last_look_;
    Instant done_at_ = never;
    bool is_shutting_down_ = false;
    bool is_held_ = false;
    bool is_done_ = false;
};

}  // namespace mcpvisor::app
