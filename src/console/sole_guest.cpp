#include <fmt/core.h>

#include <utility>

#include "mcpvisor/app/one_off.hpp"
#include "mcpvisor/console/guest.hpp"
#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::console {
namespace {

/// The guest of a server that runs only for it.
class SoleGuest final : public Guest, app::OneOff, supervisor::Client, supervisor::Observer {
public:
    SoleGuest(config::Definition definition, Wishes wishes)
        : Guest(std::move(wishes)),
          OneOff(io::own_environment()),
          Observer(supervisor().observers()),
          server_(add(std::move(definition))),
          session_(server_, *this, server_.workspace(), supervisor::Session::Kind::guest) {
        begin(server_.loop());
        server_.launcher().on_unrunnable = [this](const Error& error) {
            end(error);  // for its exit status
            is_unrunnable_ = true;
            return false;
        };
        session_.attach(server_.add_instance());
    }

    std::optional<io::Signal> signal() const override { return OneOff::signal(); }

private:
    void part() override {
        if (session_.is_open()) {
            // One that is stuck, or has never answered, would only sit out its `eofTimeout`.
            const bool is_sound = session_.instance()->status().state == lifecycle::State::ready;
            server_.retire(Reason::requested, {}, is_late() || !is_sound);
        }
        finish();
    }

    void send(std::string_view line) override { session_.receive({line}); }

    void deliver(const routing::Delivery& delivery) override {
        if (!delivery.pieces.empty() && !signal() && !is_unrunnable_) {
            take_message(concatenate(delivery.pieces));
        }
    }

    std::size_t queued() const override { return 0; }
    void on_closed(Reason /*reason*/) override { end(Error("the request was interrupted")); }

    /// Those that no answer will tell of.
    void on_event(const Event& event) override {
        const bool is_trouble =
            event.reason == Reason::protocol && event.severity >= Severity::warning;
        if (is_trouble || event.kind == Event::Kind::cleanup_failed) {
            show(render_text(fmt::format("{}: {}", event.server, event.text)));
        }
    }

    void on_output(const supervisor::Journal& /*server*/, std::string_view line) override {
        take_output(line);
    }

    supervisor::Server& server_;  ///< gone some time after the session has closed
    supervisor::Session session_;
    bool is_unrunnable_ = false;
};

}  // namespace

std::unique_ptr<Guest> Guest::of(config::Definition definition, Wishes wishes) {
    definition.settings.keep_launcher = true;  // so that no release is remembered
    return std::make_unique<SoleGuest>(std::move(definition), std::move(wishes));
}

}  // namespace mcpvisor::console
