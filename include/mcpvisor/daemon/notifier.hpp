#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "mcpvisor/daemon/catalog.hpp"
#include "mcpvisor/platform/service_manager.hpp"

namespace mcpvisor::daemon {

/// Keeps the service manager, if there is one, told of how `serve` is doing.
class Notifier final : supervisor::Observer {
public:
    Notifier(supervisor::Supervisor& supervisor, Catalog& catalog, const Environment& environment)
        : Observer(supervisor.observers()),
          supervisor_(supervisor),
          catalog_(catalog),
          manager_(environment),
          retry_(supervisor.loop(), [this] { flush(); }),
          watchdog_(supervisor.loop(), [this] { show_life(); }) {
        show_life();
    }

    void ready() {
        if (!is_stopping_) {
            on_change();
            tell(Topic::phase, "READY=1");
        }
    }

    /// To be followed by `ready`.
    void reloading() {
        if (!is_stopping_) {
            // CLOCK_MONOTONIC, which the manager compares with when it sent the signal.
            const auto now = std::chrono::steady_clock::now().time_since_epoch();
            tell(Topic::reload, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now / 1us));
        }
    }

    /// After this, the other two do nothing.
    void stopping() {
        if (!std::exchange(is_stopping_, true)) {
            tell(Topic::phase, "STOPPING=1");
        }
    }

private:
    /// A manager that is behind gets the latest word on each, in this order.
    enum class Topic : std::uint8_t { reload, phase, status, watchdog };

    void on_change() override {
        if (manager_.is_listening()) {
            if (const auto status = describe(); std::exchange(status_, status) != status) {
                tell(Topic::status, "STATUS=" + status);
            }
        }
    }

    /// "2 ready, 1 failed (weather)".
    std::string describe() const {
        using lifecycle::State;
        std::map<State, Strings> names;
        for (supervisor::Server& server : supervisor_.servers()) {
            for (const supervisor::Instance& instance : server.instances()) {
                names[instance.status().state].push_back(server.name());
            }
        }
        for (const auto& failure : catalog_.failures()) {
            names[State::failed].push_back(failure.name);
        }
        Strings parts;
        for (const auto& [state, those] : names) {
            const bool is_down = state == State::backoff || state == State::failed;
            parts.push_back(fmt::format("{} {}{}", those.size(), to_string(state),
                                        is_down ? " (" + list_some(those, 3) + ")" : ""));
        }
        const bool is_broken = !catalog_.files().broken().empty();
        // On one line, or a server's name could make an assignment of its own.
        return shorten(printable(parts.empty() ? "no servers" : join(parts, ", ")), 512) +
               (is_broken ? "; a config file is broken, so its last good version is in force" : "");
    }

    /// From the loop, so that it stops when the loop does.
    void show_life() {
        if (const auto limit = manager_.watchdog(); limit && manager_.is_listening()) {
            tell(Topic::watchdog, "WATCHDOG=1");
            watchdog_.set_after(std::max<Duration>(*limit / 2, 1ms));
        }
    }

    void tell(Topic topic, std::string assignments) {
        if (manager_.is_listening()) {
            unsent_[topic] = std::move(assignments);
            flush();
        }
    }

    void flush() {
        try {
            while (!unsent_.empty() && manager_.tell(unsent_.begin()->second)) {
                unsent_.erase(unsent_.begin());
            }
        } catch (const Error& error) {
            unsent_.clear();
            if (!std::exchange(has_complained_, true)) {
                supervisor_.report(notice(Severity::warning, Reason::system, error.what()));
            }
        }
        if (!unsent_.empty()) {
            retry_.set_after(20ms);
        }
    }

    supervisor::Supervisor& supervisor_;
    Catalog& catalog_;
    platform::ServiceManager manager_;
    std::map<Topic, std::string> unsent_;
    std::string status_;
    io::Timer retry_;
    io::Timer watchdog_;
    bool is_stopping_ = false;
    bool has_complained_ = false;
};

}  // namespace mcpvisor::daemon
