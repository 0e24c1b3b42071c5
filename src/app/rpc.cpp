#include <utility>

#include "hub.hpp"
#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/control/daemon_call.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::app {
namespace {

/// Copies bytes between stdio and the daemon. What was registered belongs to the connection, so it
/// is released however this process ends.
class Pipe : Pinned {
public:
    Pipe(io::Loop& loop, control::Line daemon)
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
          line_(std::move(daemon)),
          parent_(loop, [this] { loop_.stop(); }) {
        line_.open(loop, {.data = [this](auto bytes) { copy(bytes, daemon_, output_); },
                          .end =
                              [this] {
                                  daemon_has_gone_ = true;
                                  is_cut_off_ = !has_ended_;
                                  output_.write(std::string_view{});  // so that `drained` comes
                              },
                          .drained = [this] { input_.pause(false); }});
    }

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
    control::Line line_;
    io::Stream& daemon_ = *line_.stream;
    platform::ParentWatch parent_;
    bool has_ended_ = false;
    bool daemon_has_gone_ = false;
    bool is_cut_off_ = false;
};

/// The same, but through a `Hub`.
class HubOnStdio : Pinned {
public:
    HubOnStdio(io::Loop& loop, control::Client& client)
        : loop_(loop),
          client_(client),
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
          hub_(client, {.send = [this](auto line) { send(line); },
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
        const auto valid = control::as_utf8(line);
        line = valid ? *valid : line;
        line.empty() ? output_.write(line) : output_.write_line({&line, 1});
        if (output_.queued() > mib) {
            regulate();
        }
    }

    void regulate() {
        const bool is_full = output_.queued() > mib;
        input_.pause(is_full);
        client_.pause(is_full);
        if (output_.queued() == 0 && (is_cut_off_ || (has_ended_ && hub_.owed() == 0))) {
            loop_.stop();
        }
    }

    io::Loop& loop_;
    control::Client& client_;
    mcp::Framer framer_{control::longest_request};
    io::Stream input_;
    io::Stream output_;
    Hub hub_;
    platform::ParentWatch parent_;
    bool has_ended_ = false;
    bool is_cut_off_ = false;
};

}  // namespace

ExitStatus relay_control(bool reaches_all) {
    // The hub has to tell folders apart as a supervisor does, and makes its own output valid.
    control::Client client({.wants_bytes = reaches_all, .look_interval = 1s});
    control::call_daemon(client, {"hello"});
    io::Loop& loop = client.scope().loop();
    const auto daemon = client.runtime().daemon_socket();
    if (reaches_all ? !client.find_daemon(0s) || !HubOnStdio(loop, client).run()
                    : !Pipe(loop, client.release(daemon)).run()) {
        throw Error("the daemon has gone", "run mcpvisor rpc again, and register again",
                    ExitStatus::no_supervisor);
    }
    return ExitStatus::done;
}

}  // namespace mcpvisor::app
