
#include "mcpvisor/app/connect.hpp"
#include "mcpvisor/control/hub.hpp"
#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/platform/parent.hpp"

namespace mcpvisor::app {
namespace {

/// Copies bytes between stdio and the daemon. What was registered belongs to the connection, so it
/// is released however this process ends.
class Pipe : Pinned {
public:
    Pipe(io::Loop& loop, io::Fd socket)
        : loop_(loop),
          input_(loop, io::standard_input,
                 {.data = [this](auto bytes) { copy(bytes, input_, daemon_); },
                  .end =
                      [this] {
                          has_ended_ = true;
                          daemon_.finish_writing();
                      }}),
          output_(loop, io::standard_output,
                  {.broken = [this] { loop_.stop(); },
                   .drained = [this] { daemon_has_gone_ ? loop_.stop() : daemon_.pause(false); }}),
          daemon_(loop, std::move(socket),
                  {.data = [this](auto bytes) { copy(bytes, daemon_, output_); },
                   .end =
                       [this] {
                           daemon_has_gone_ = true;
                           is_cut_off_ = !has_ended_;
                           output_.write(std::string_view{});  // so that `drained` comes
                       },
                   .drained = [this] { input_.pause(false); }}),
          parent_(loop, [this] { loop_.stop(); }) {}

    /// Returns false if the daemon went first.
    bool run() {
        loop_.run();
        return !is_cut_off_;
    }

private:
    static void copy(std::string_view bytes, io::Stream& from, io::Stream& to) {
        to.write(bytes);
        from.pause(to.queued() > mib);
    }

    io::Loop& loop_;
    io::Stream input_;
    io::Stream output_;
    io::Stream daemon_;
    platform::ParentWatch parent_;
    bool has_ended_ = false;
    bool daemon_has_gone_ = false;
    bool is_cut_off_ = false;
};

/// The same, but through a `Hub`.
class HubOnStdio : Pinned {
public:
    HubOnStdio(io::Loop& loop, const control::Runtime& runtime, control::Caller daemon)
        : loop_(loop),
          input_(loop, io::standard_input,
                 {.data = [this](auto bytes) { take(bytes); },
                  .end =
                      [this] {
                          has_ended_ = true;
                          take("\n");
                          send({});
                      }}),
          output_(loop, io::standard_output,
                  {.broken = [this] { loop_.stop(); }, .drained = [this] { regulate(); }}),
          hub_(loop, runtime, std::move(daemon),
               {.send = [this](auto line) { send(line); },
                .daemon_gone =
                    [this] {
                        is_cut_off_ = true;
                        send({});
                    }}),
          parent_(loop, [this] { loop_.stop(); }) {}

    bool run() {
        loop_.run();
        return !is_cut_off_ || has_ended_;
    }

private:
    void take(std::string_view bytes) {
        while (const auto line = framer_.next(bytes)) {
            hub_.take(*line);
        }
    }

    /// Even with nothing to write, so that `drained` comes.
    void send(std::string_view line) {
        line.empty() ? output_.write(line) : output_.write_line({&line, 1});
        if (output_.queued() > mib) {
            regulate();
        }
    }

    void regulate() {
        const bool is_full = output_.queued() > mib;
        input_.pause(is_full);
        hub_.pause(is_full);
        if (output_.queued() == 0 && (is_cut_off_ || (has_ended_ && hub_.owed() == 0))) {
            loop_.stop();
        }
    }

    io::Loop& loop_;
    mcp::Framer framer_{control::longest_request};
    io::Stream input_;
    io::Stream output_;
    control::Hub hub_;
    platform::ParentWatch parent_;
    bool has_ended_ = false;
    bool is_cut_off_ = false;
};

}  // namespace

ExitStatus relay_control(bool reaches_all) {
    const control::Runtime runtime(io::own_environment());
    auto [caller, result] = runtime.call_daemon("hello", "{}", control::in(15s));
    io::Loop loop;
    if (reaches_all ? !HubOnStdio(loop, runtime, std::move(caller)).run()
                    : !Pipe(loop, caller.release().first).run()) {
        throw Error("the daemon has gone; run mcpvisor rpc again, and register again",
                    ExitStatus::no_supervisor);
    }
    return ExitStatus::done;
}

}  // namespace mcpvisor::app
