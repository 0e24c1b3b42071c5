#include "mcpvisor/app/one_off.hpp"

#include <utility>

namespace mcpvisor::app {
namespace {

/// Unless the server has a `startTimeout` of its own: a person or a script is waiting.
constexpr Duration one_off_patience = 30s;

class EndWatch final : supervisor::Observer {
public:
    explicit EndWatch(supervisor::Supervisor& supervisor)
        : Observer(supervisor.observers()), supervisor_(supervisor) {}

private:
    void on_change() override {
        if (supervisor_.is_empty()) {
            supervisor_.loop().stop();
        }
    }

    supervisor::Supervisor& supervisor_;
};

}  // namespace

OneOff::OneOff(Environment environment) : supervisor_(loop_, std::move(environment)) {
    for (const auto signal : {io::Signal::terminate, io::Signal::interrupt, io::Signal::hang_up}) {
        handlers_.emplace_back(loop_, signal, [this, signal] {
            signal_ = signal;
            supervisor_.shut_down(Reason::signal, true);
        });
    }
}

supervisor::Server& OneOff::add(config::Definition definition) {
    auto& settings = definition.settings;
    settings.watch.emplace();
    settings.build.clear();
    settings.lazy = false;
    settings.dev = false;
    settings.max_failures = 1;
    settings.drain_timeout = 0s;
    if (settings.start_timeout == config::Settings{}.start_timeout) {
        settings.start_timeout = one_off_patience;
    }
    settings.hold_timeout = 24h;  // it may wait for its turn to start
    auto workspace = definition.cwd;
    return supervisor_.add(std::move(definition), std::move(workspace));
}

void OneOff::finish() {
    const EndWatch watch(supervisor_);
    while (!supervisor_.is_empty()) {
        loop_.run();
    }
    handlers_.clear();
}

}  // namespace mcpvisor::app
