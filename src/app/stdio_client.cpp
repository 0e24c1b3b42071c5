#include <fmt/core.h>

#include <optional>
#include <utility>

#include "lister.hpp"
#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/supervisor/stream_client.hpp"

namespace mcpvisor::app {
namespace {

/// Many clients hide stderr, so before giving up we wait this long for a request to answer.
constexpr Duration last_call_wait = 200ms;

std::string_view describe_leaving(Reason reason) {
    switch (reason) {
    case Reason::parent_died: return "the client's process has ended";
    case Reason::end_of_input: return "the client closed stdin";
    default: return "the client closed stdout";
    }
}

class StdioClient : Pinned {
public:
    StdioClient(Foreground& foreground, supervisor::Server& server, Strings argv)
        : foreground_(foreground),
          server_(server),
          argv_(std::move(argv)),
          input_(foreground.loop(), io::standard_input, {}),
          output_(foreground.loop(), io::standard_output, {}),
          client_(server, server.workspace(), input_, output_,
                  {.closed = [this](Reason reason) { on_closed(reason); },
                   .flushed = [this] { foreground_.hold(false); }}),
          parent_(foreground.loop(), [this] { on_parent_died(); }),
          last_call_(foreground.loop(), [this] {
              client_.session().close(Reason::spawn_failed,
                                      fmt::format("can't start: {}", fatal_->what()));
          }) {
        foreground.hold(true);
        foreground.on_signals({io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up},
                              [this](io::Signal signal, auto why) { on_signal(signal, why); });
        client_.session().client_pid = io::parent_pid();
        server.launcher().on_unrunnable = [this](const Error& error) { return give_up(error); };
    }

    /// Starts the server, and returns when all is over.
    ExitStatus serve() {
        auto& instance = server_.add_instance();
        client_.session().attach(instance);
        try {
            if (!server_.is_proxy()) {
                server_.launcher().check();
            }
        } catch (const Error& error) {
            server_.launcher().gives_up_on(error);
        }
        if (!fatal_) {
            check_input();
            instance.begin();
        }
        foreground_.run();
        output_.close();
        if (lister_) {
            lister_->start();
        }
        return fatal_ ? fatal_->status() : ExitStatus::done;
    }

private:
    void check_input() {
        const auto kind = io::standard_input_kind();
        if (kind == io::InputKind::nothing) {
            server_.journal().report(
                notice(Severity::warning, Reason::end_of_input,
                       "stdin is closed or /dev/null, so no client can talk to it; have an MCP "
                       "client launch this command, or pipe requests in"));
        } else if (kind == io::InputKind::terminal) {
            server_.journal().report(
                notice(Severity::info, Reason::protocol,
                       "stdin is a terminal: type one JSON-RPC message a line, and Ctrl-D to end"));
        }
    }

    void on_signal(io::Signal signal, std::string_view why) {
        const bool is_first = !std::exchange(is_signalled_, true);
        if (!argv_.empty() && !foreground_.is_shutting_down()) {
            lister_.emplace(server_, argv_);
        }
        if (is_first) {
            for (auto& instance : server_.instances()) {
                instance.pass_signal(signal);
            }
        }
        foreground_.shut_down(Reason::signal, why, signal == io::Signal::terminate || !is_first);
        output_.close();
        foreground_.hold(false);
    }

    void on_parent_died() {
        if (foreground_.is_shutting_down() || server_.has_understudy()) {
            return;
        }
        if (server_.unlisted_instance() != nullptr) {
            client_.session().close(Reason::parent_died);
        } else {
            end(Reason::parent_died);
        }
    }

    void on_closed(Reason reason) {
        if (fatal_) {
            foreground_.loop().stop();
        } else if (server_.has_understudy()) {
            server_.on_understudy_done = [this, reason] { end(reason, server_.is_booting()); };
        } else {
            end(reason);
        }
    }

    void end(Reason reason, bool urgent = false) {
        if (!foreground_.is_shutting_down()) {
            foreground_.shut_down(reason, describe_leaving(reason), urgent);
        }
    }

    bool give_up(const Error& error) {
        if (!fatal_) {
            fatal_ = error;
            server_.journal().report(notice(Severity::error, Reason::spawn_failed, error.what()));
            const auto [cause, fix] = error.failure();
            for (auto& instance : server_.instances()) {
                instance.note_failed_start(Reason::spawn_failed, {"can't start: " + cause, fix});
            }
            if (client_.session().is_open()) {
                last_call_.set_after(last_call_wait);
            } else {
                foreground_.loop().stop();
            }
        }
        return true;
    }

    Foreground& foreground_;
    supervisor::Server& server_;
    Strings argv_;
    std::optional<Lister> lister_;
    io::Stream input_;
    io::Stream output_;
    supervisor::StreamClient client_;
    platform::ParentWatch parent_;
    std::optional<Error> fatal_;
    io::Timer last_call_;
    bool is_signalled_ = false;
};

}  // namespace

ExitStatus serve_stdio(Foreground& foreground, supervisor::Server& server, Strings argv) {
    return StdioClient(foreground, server, std::move(argv)).serve();
}

}  // namespace mcpvisor::app
