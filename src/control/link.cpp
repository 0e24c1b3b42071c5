#include "mcpvisor/control/link.hpp"

#include <utility>

#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"

namespace mcpvisor::control {

/// One connection to the daemon.
class DaemonLink::Attachment final : public io::Upstream {
public:
    Attachment(DaemonLink& link, io::Scope scope, Observer& observer)
        : link_(link),
          scope_(scope),
          observer_(observer),
          begin_(scope, [this] { begin(); }),
          end_(scope, [this] { end(); }) {
        if (link.first_) {
            begin_.schedule();
        } else {
            client_ = std::make_unique<Client>(Client::Options{}, link.runtime_, scope);
            call_ =
                std::make_unique<DaemonCall>(*client_, link.attach_, [this] { begin_.schedule(); });
        }
    }

    void write_line(Pieces pieces) override {
        if (line_.stream) {
            line_.stream->write_line(pieces);
        } else {
            early_.append(concatenate(pieces)) += '\n';
        }
    }
    std::size_t queued() const override {
        return line_.stream ? line_.stream->queued() : early_.size();
    }
    void pause_output(bool paused) override {
        if (line_.stream) {
            line_.stream->pause(paused);
        }
    }
    bool has_read_input() const override { return line_.stream && line_.stream->queued() == 0; }
    void close_input() override { end_.schedule(); }
    void terminate() override { end_.schedule(); }
    void kill() override { end_.schedule(); }

private:
    void begin() {
        if (has_ended_) {
            return;
        }
        auto line = call_ ? take_call() : std::exchange(link_.first_, {});
        drop_call();
        if (!line) {
            end();
            return;
        }
        line_ = std::move(*line);
        line_.stream->write(std::exchange(early_, {}));
        line_.open(scope_, {.data = [this](auto bytes) { observer_.on_output(bytes); },
                            .end = [this] { end_.schedule(); },
                            .drained = [this] { observer_.on_input_drained(); }});
    }

    /// An error is passed on without its status, which would end the client.
    std::optional<Line> take_call() {
        try {
            try {
                link_.result_ = call_->answer().body;
                return client_->release(link_.runtime_.daemon_socket());
            } catch (const Error& error) {
                if (is_worth_waiting(error)) {
                    throw;
                }
                link_.do_without(error.what());
            }
        } catch (const Error& error) {
            observer_.on_unreachable(Error(error.failure()));
        }
        return std::nullopt;
    }

    /// A denial is not to be got round, and a daemon that is slow or leaving may still be running
    /// the server.
    static bool is_worth_waiting(const Error& error) {
        return dynamic_cast<const Denied*>(&error) != nullptr ||
               dynamic_cast<const HungUp*>(&error) != nullptr ||
               error.status() == ExitStatus::timed_out;
    }

    void drop_call() {
        call_.reset();
        client_.reset();
    }

    void end() {
        if (std::exchange(has_ended_, true)) {
            return;
        }
        drop_call();
        link_.first_.reset();
        if (line_.stream) {
            line_.stream->close();
        }
        observer_.on_output_closed();
        observer_.on_gone();
    }

    DaemonLink& link_;
    io::Scope scope_;
    Observer& observer_;
    std::unique_ptr<Client> client_;  ///< these two only until the daemon has answered
    std::unique_ptr<DaemonCall> call_;
    Line line_;
    std::string early_;
    io::Task begin_;
    io::Task end_;
    bool has_ended_ = false;
};

DaemonLink::DaemonLink(io::Loop& loop, Runtime runtime, DaemonCall::Order attach)
    : runtime_(std::move(runtime)), attach_(std::move(attach)) {
    attach_.params = json::with(json::with(attach_.params, {"asides"}, "true"), {"nonce"}, "true");
    Client client({}, runtime_, loop);
    result_ = call_daemon(client, attach_).body;
    first_ = client.release(runtime_.daemon_socket());
}

supervisor::Server& DaemonLink::add_proxy(supervisor::Supervisor& supervisor,
                                          const std::string& workspace) {
    const Fields told(result_);
    config::Definition definition{.name = told.text("name").value_or("server"), .command = {}};
    auto& settings = definition.settings;
    settings.max_message = told.number("maxMessage").value_or(settings.max_message);
    settings.hold_timeout = told.duration("holdTimeout").value_or(settings.hold_timeout);
    settings.drain_timeout = told.duration("drainTimeout").value_or(settings.drain_timeout);
    // The daemon times the server's start and backs off for it. We only have to get back to the
    // daemon.
    settings.start_timeout = 24h;
    settings.backoff = 100ms;
    settings.backoff_max = 5s;
    proxy_ = &supervisor.add(std::move(definition), workspace, this);
    return *proxy_;
}

std::unique_ptr<io::Upstream> DaemonLink::connect(io::Scope scope,
                                                  io::Upstream::Observer& observer) {
    return std::make_unique<Attachment>(*this, scope, observer);
}

/// The nonce tells the daemon's own lines from a server's that look like them.
bool DaemonLink::take_own_line(std::string_view line) {
    if (!line.starts_with(R"({"jsonrpc":"2.0","method":"mcpvisor/)") ||
        json::member(line, "nonce") != json::member(result_, "nonce")) {
        return false;
    }
    const auto message = mcp::scan(line);
    const auto field = [&](std::string_view key) {
        return json::unquote(json::member(message.body, key));
    };
    if (message.method_name == R"("mcpvisor/output")") {
        proxy_->journal().log_output("server", printable(field("line")));
    } else if (message.method_name == R"("mcpvisor/event")") {
        proxy_->journal().report(
            notice(field("severity") == "info" ? Severity::info : Severity::warning, Reason::none,
                   field("text")));
    } else if (message.method_name == R"("mcpvisor/closing")") {
        const bool is_replaced = field("reason") == to_string(Reason::takeover);
        for (auto* instance : proxy_->live_instances()) {
            // Calls in flight finish on this connection, and new ones wait for the next.
            if (instance->status().is_serving) {
                instance->command(is_replaced
                                      ? lifecycle::Input{lifecycle::Restart{Reason::takeover}}
                                      : lifecycle::Sleep{Reason::shutdown});
            }
        }
    }
    return true;
}

}  // namespace mcpvisor::control
