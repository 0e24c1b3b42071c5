#include "mcpvisor/control/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/stream.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"

namespace mcpvisor::control {
namespace {

/// The daemon answers at once, unless it is waiting for what a dead one left.
constexpr Duration attach_timeout = 15s;

/// One connection to the daemon.
class Attachment final : public io::Upstream {
public:
    /// `nonce` is set to that of this connection, before any line comes.
    Attachment(io::Scope scope, Observer& observer, std::string& nonce)
        : scope_(scope),
          observer_(observer),
          nonce_(nonce),
          begin_(scope, [this] { begin(); }),
          end_(scope, [this] { end(); }) {}
    ~Attachment() override { attempt_->is_cancelled = true; }

    void adopt(Runtime::Answered answered) {
        attempt_->answered = std::move(answered);
        begin_.schedule();
    }

    void attach(const Runtime& runtime, const std::string& params, const Runtime::Vet& vet,
                std::function<void(std::string_view)> do_without) {
        do_without_ = std::move(do_without);
        const auto work = [attempt = attempt_, runtime, params, vet] {
            attempt->run(runtime, params, vet);
        };
        scope_.offload(work, [this, attempt = attempt_] {
            if (!attempt->is_cancelled) {
                begin();
            }
        });
    }

    void write_line(Pieces pieces) override {
        if (stream_) {
            stream_->write_line(pieces);
            return;
        }
        for (const auto piece : pieces) {
            early_ += piece;
        }
        early_ += '\n';
    }
    std::size_t queued() const override { return stream_ ? stream_->queued() : early_.size(); }
    void pause_output(bool paused) override {
        if (stream_) {
            stream_->pause(paused);
        }
    }
    bool has_read_input() const override { return stream_ && stream_->queued() == 0; }
    void close_input() override { end_.schedule(); }
    void terminate() override { end_.schedule(); }
    void kill() override { end_.schedule(); }

private:
    struct Attempt {
        std::atomic<bool> is_cancelled = false;
        std::optional<Runtime::Answered> answered;
        std::optional<Error> error;
        bool is_unfit = false;  ///< waiting for the daemon would not help

        void run(const Runtime& runtime, const std::string& params, const Runtime::Vet& vet) {
            // An error is kept without its status, which would end the client.
            try {
                answered = runtime.call_daemon("server/attach", params, in(attach_timeout),
                                               &is_cancelled, vet);
            } catch (const Denied& failure) {
                error = Error(failure.what());
            } catch (const HungUp& failure) {
                error = Error(failure.what());  // it may still be running the server
            } catch (const Error& failure) {
                error = Error(failure.what());
                is_unfit = failure.status() != ExitStatus::timed_out;
            }
        }
    };

    void fail(const Error& error) {
        try {
            attempt_->is_unfit ? do_without_(error.what()) : observer_.on_unreachable(error);
        } catch (const Error& failure) {
            observer_.on_unreachable(Error(failure.what()));
        }
        end();
    }

    void begin() {
        if (attempt_->error) {
            fail(*attempt_->error);
            return;
        }
        nonce_ = json::member(attempt_->answered->result, "nonce");
        auto [socket, unread] = attempt_->answered->caller.release();
        stream_.emplace(
            scope_, std::move(socket),
            io::Stream::Handlers{.data = [this](auto bytes) { observer_.on_output(bytes); },
                                 .end = [this] { end_.schedule(); },
                                 .drained = [this] { observer_.on_input_drained(); }});
        stream_->write(std::exchange(early_, {}));
        observer_.on_output(unread);
    }

    void end() {
        if (attempt_->is_cancelled.exchange(true)) {
            return;
        }
        if (stream_) {
            stream_->close();
        }
        observer_.on_output_closed();
        observer_.on_gone();
    }

    io::Scope scope_;
    Observer& observer_;
    std::string& nonce_;
    std::function<void(std::string_view)> do_without_;
    std::shared_ptr<Attempt> attempt_ = std::make_shared<Attempt>();
    std::optional<io::Stream> stream_;
    std::string early_;
    io::Task begin_;
    io::Task end_;
};

void refuse_older(std::string_view hello, const std::function<config::Settings()>& source) {
    const auto known = Fields(hello).texts("settings");
    std::optional<config::Settings> settings;
    for (const config::Key& key : config::keys()) {
        if (key.is_set == nullptr || includes(known, key.name)) {
            continue;
        }
        if (key.is_set(settings ? *settings : settings.emplace(source()))) {
            throw Error(
                fmt::format("the running daemon is too old to know {} ({}); after mcpvisor "
                            "shutdown, the next one will",
                            key.name, key.flag));
        }
    }
}

}  // namespace

Runtime::Vet require_known_settings(config::Settings settings) {
    return [settings = std::move(settings)](std::string_view hello) {
        refuse_older(hello, [&] { return settings; });
    };
}

Runtime::Vet require_known_settings(std::string name, Strings files, config::Context context) {
    return [name = std::move(name), files = std::move(files),
            context = std::move(context)](std::string_view hello) {
        refuse_older(hello, [&] {
            // A name that we lack may be one that an editor has registered with the daemon.
            auto settings =
                config::load(files, context, io::real_disk()).servers[name].definition.settings;
            settings.pass_env.clear();  // every daemon knows it for a named server
            return settings;
        });
    };
}

DaemonLink::DaemonLink(Runtime runtime, std::string_view params, Runtime::Vet vet)
    : runtime_(std::move(runtime)),
      params_(json::with(json::with(params, {"asides"}, "true"), {"nonce"}, "true")),
      vet_(std::move(vet)),
      first_(runtime_.call_daemon("server/attach", params_, in(attach_timeout), nullptr, vet_)) {}

supervisor::Server& DaemonLink::add_proxy(supervisor::Supervisor& supervisor,
                                          const std::string& workspace) {
    const Fields told(first_->result);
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
    auto attachment = std::make_unique<Attachment>(scope, observer, nonce_);
    if (first_) {
        attachment->adopt(*std::exchange(first_, {}));
    } else {
        attachment->attach(runtime_, params_, vet_, do_without);
    }
    return attachment;
}

bool DaemonLink::take_own_line(std::string_view line) {
    if (!line.starts_with(R"({"jsonrpc":"2.0","method":"mcpvisor/)") ||
        json::member(line, "nonce") != nonce_) {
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
