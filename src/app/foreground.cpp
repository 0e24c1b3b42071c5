#include "mcpvisor/app/foreground.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/signal.hpp"

namespace mcpvisor::app {

Foreground::Screen::Screen(Foreground& owner, telemetry::Stderr::Style style, bool labels_output)
    : Observer(owner.supervisor_.observers()),
      owner_(owner),
      stderr_(owner.loop_, style, owner.supervisor_.dropped_lines),
      labels_output_(labels_output) {}

void Foreground::Screen::on_output(const supervisor::Journal& server, std::string_view line) {
    if (labels_output_) {
        stderr_.print(fmt::format("{} | {}", printable(server.name()), line));
    } else {
        stderr_.print(line);
    }
}

Foreground::Foreground(Severity least_shown, bool labels_output)
    : supervisor_(loop_, io::own_environment()),
      screen_(*this, {least_shown, io::wants_colour(io::standard_error, supervisor_.environment())},
              labels_output),
      last_look_(loop_, [this] { check_done(); }) {}

void Foreground::on_signals(std::initializer_list<io::Signal> signals,
                            const std::function<void(io::Signal, std::string_view)>& callback) {
    for (const auto signal : signals) {
        signals_.emplace_back(loop_, signal,
                              [=] { callback(signal, "received " + name_of(signal)); });
    }
}

void Foreground::announce_end(Reason reason, std::string_view why) {
    if (!std::exchange(is_shutting_down_, true)) {
        const auto event = notice(Severity::info, reason, fmt::format("shutting down: {}", why));
        auto& servers = supervisor_.servers();
        servers.size() == 1 ? servers.front().journal().report(event) : supervisor_.report(event);
    }
}

void Foreground::shut_down(Reason reason, std::string_view why, bool urgent) {
    announce_end(reason, why);
    supervisor_.shut_down(reason, urgent);
}

void Foreground::wind_down(Reason reason, std::string_view why) {
    announce_end(reason, why);
    for (auto& server : supervisor_.servers()) {
        server.wind_down(reason);
    }
    supervisor_.review_soon();
}

void Foreground::hold(bool held) {
    is_held_ = held;
    check_done();
}

void Foreground::check_done() {
    if (!is_shutting_down_ || is_held_ || !supervisor_.is_empty()) {
        return;
    }
    // The last lines and spans are often the ones that matter, but nobody may be taking them.
    done_at_ = std::min(done_at_, loop_.now());
    const Duration waited = loop_.now() - done_at_;
    const bool has_spans =
        supervisor_.observers().tracer && !supervisor_.observers().tracer->flush();
    if ((screen_.output().is_flushed() || waited >= 100ms) && (!has_spans || waited >= 1s)) {
        if (!std::exchange(is_done_, true) && has_spans) {
            supervisor_.report(
                notice(Severity::warning, Reason::system,
                       fmt::format("lost {}, not taken in time",
                                   counted(supervisor_.observers().tracer->unsent(), "span"))));
        }
        loop_.stop();
    } else {
        last_look_.set_after(1ms);
    }
}

}  // namespace mcpvisor::app
