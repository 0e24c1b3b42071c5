#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/app/processes.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/daemon/notifier.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::app {
namespace {

constexpr Duration longest_idle = 5s;

/// The supervisor that serves many: in the foreground as `serve`, or on demand.
class Daemon final : supervisor::Observer {
public:
    /// The caller holds the daemon's lock. Callers that come from now on wait for `run`.
    Daemon(Foreground& foreground, const control::Runtime& runtime, bool is_on_demand)
        : Observer(foreground.supervisor().observers()),
          foreground_(foreground),
          catalog_(foreground.supervisor()),
          service_(foreground.supervisor(), runtime.daemon_socket(),
                   control::Service::Daemon{catalog_, is_on_demand,
                                            [this](Reason reason) {
                                                end(reason, reason == Reason::takeover
                                                                ? "mcpvisor serve takes over"
                                                                : "asked to");
                                            }}),
          // One on demand has only inherited a client's NOTIFY_SOCKET.
          notifier_(foreground.supervisor(), catalog_,
                    is_on_demand ? Environment{} : foreground.supervisor().environment()),
          is_on_demand_(is_on_demand),
          idle_(foreground.loop(), [this] { on_change(); }) {
        foreground.supervisor().move_in();
        idle_since_ = foreground.loop().now();
        foreground.supervisor().review_soon();
        foreground.on_signals({io::Signal::terminate, io::Signal::interrupt},
                              [this](io::Signal signal, auto why) { on_signal(signal, why); });
        foreground.on_signals({io::Signal::hang_up},
                              [this](io::Signal /*signal*/, auto /*why*/) { reload(); });
    }

    ~Daemon() { catalog_.close(); }

    void run() {
        // Its servers may yet be starting, but a request for one would wait.
        notifier_.ready();
        foreground_.run();
    }

    daemon::Catalog& catalog() { return catalog_; }

    void serve_http(http::Port port, http::Front::Finder find) {
        front_.emplace(foreground_.supervisor(), std::move(port), std::move(find));
        front_->announce("/mcp/NAME");
        service_.set_http(status_of(*front_));
    }

private:
    void reload() {
        notifier_.reloading();
        catalog_.files().reread();
        notifier_.ready();
    }

    void end(Reason reason, std::string_view why) {
        notifier_.stopping();
        catalog_.close();
        service_.stop_listening();
        if (front_) {
            front_->turn_away();
        }
        for (const auto& server : foreground_.supervisor().servers()) {
            time_to_deliver_ =
                std::max(time_to_deliver_, server.definition().settings.drain_timeout);
        }
        foreground_.hold(true);
        foreground_.wind_down(reason, why);
    }

    /// SIGTERM lets calls finish. Ctrl-C, or a second signal, doesn't wait.
    void on_signal(io::Signal signal, std::string_view why) {
        const bool is_urgent = signal == io::Signal::interrupt || foreground_.is_shutting_down();
        end(Reason::signal, why);
        if (is_urgent) {
            leave_at_ = {};
            foreground_.shut_down(Reason::signal, why, true);
        }
    }

    bool has_work() {
        const auto is_wanted = [](const supervisor::Instance& instance) {
            return instance.status().state != lifecycle::State::stopped;
        };
        return service_.are_servers_used() || !catalog_.failures().empty() ||
               std::ranges::any_of(foreground_.supervisor().servers(),
                                   [&](supervisor::Server& server) {
                                       return std::ranges::any_of(server.instances(), is_wanted);
                                   });
    }

    /// Answers that were finished in time still have to reach their clients.
    void await_deliveries() {
        const Instant now = foreground_.loop().now();
        if (foreground_.supervisor().is_empty()) {
            leave_at_ = std::min(leave_at_, now + time_to_deliver_);
            const bool is_sending = service_.has_sessions() || (front_ && front_->is_sending());
            is_sending&& now < leave_at_ ? idle_.set_after(10ms) : foreground_.hold(false);
        }
    }

    /// A mere question doesn't start the wait over, or polling `status` would keep us alive.
    void on_change() override {
        if (foreground_.is_shutting_down()) {
            await_deliveries();
            return;
        }
        if (!is_on_demand_) {
            return;
        }
        const Instant now = foreground_.loop().now();
        idle_since_ = has_work() ? never : std::min(idle_since_, now);
        const Instant due = idle_since_ == never ? never : idle_since_ + longest_idle;
        idle_.set(due > now ? due : never);
        if (due <= now && !service_.is_in_use()) {
            end(Reason::idle, "nothing to do");
        }
    }

    Foreground& foreground_;
    daemon::Catalog catalog_;
    control::Service service_;
    std::optional<http::Front> front_;
    daemon::Notifier notifier_;
    bool is_on_demand_;
    Instant idle_since_ = never;
    Duration time_to_deliver_{};
    Instant leave_at_ = never;
    io::Timer idle_;
};

}  // namespace

void serve(Foreground& foreground, const control::Runtime& runtime, const Strings& files,
           const config::Context& context, config::ParsedFiles parsed,
           std::optional<http::Port> port) {
    Daemon daemon(foreground, runtime, false);
    std::optional<daemon::Catalog::Registration> all;
    if (port) {
        daemon.serve_http(std::move(*port), [&](std::string_view name) { return all->find(name); });
    }
    daemon.catalog().files().remember(std::move(parsed));
    all.emplace(daemon.catalog(), daemon.catalog().files().open(files, context), true);
    foreground.supervisor().report(
        notice(Severity::info, Reason::requested,
               fmt::format("serving as pid {}{}", io::own_pid(),
                           all->source().config.servers.empty()
                               ? "; no server is configured, name a file with -c"
                               : "")));
    daemon.run();
}

ExitStatus serve_on_demand(const Strings& argv) {
    const io::Fd lock(argv.size() == 2 ? parse_integer<int>(argv[1]).value_or(-1) : -1);
    if (!lock) {
        throw Error("to run the daemon by hand, use mcpvisor serve", ExitStatus::usage);
    }
    platform::detach(platform::daemon_name);
    io::sign(lock);
    Foreground foreground(Severity::info, true);
    const control::Runtime runtime(foreground.supervisor().environment());
    const std::string nowhere(path::root(runtime.folder()));  // it has no workspace
    const auto config =
        config::load({}, {nowhere, foreground.supervisor().environment()}, io::real_disk());
    foreground.supervisor().export_spans({config.otlp_file, config.otlp_endpoint});
    Daemon daemon(foreground, runtime, true);
    daemon.run();
    return ExitStatus::done;
}

}  // namespace mcpvisor::app
