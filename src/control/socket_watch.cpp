#include "socket_watch.hpp"

#include <utility>

#include "mcpvisor/control/runtime.hpp"

namespace mcpvisor::control {

SocketWatch::SocketWatch(io::Scope scope, std::string folder, Duration interval, io::Callback look)
    : scope_(scope),
      folder_(std::move(folder)),
      interval_(interval),
      file_events_(scope.loop()),
      look_(scope,
            [this, look = std::move(look)] {
                renew();
                look();
            }),
      next_look_(scope, [this] { look_.schedule(); }) {
    renew();
}

SocketWatch::~SocketWatch() {
    if (watch_) {
        file_events_.unsubscribe(*watch_, *this);
    }
}

/// A folder that is removed tells of its own end only when the last socket in it has closed, so
/// each change to a socket is followed by a second look.
void SocketWatch::on_file_event(const platform::FileEvent& event) {
    if (event.name.empty() || event.name.ends_with(Runtime::socket_suffix)) {
        look_.schedule();
        look_later();
    }
}

/// The folder may have been made anew.
void SocketWatch::renew() {
    const auto added = file_events_.queue()->add(folder_, watch::Interest::names);
    const auto current = added.error ? std::nullopt : std::optional(added.id);
    if (watch_ && watch_ != current) {
        file_events_.unsubscribe(*watch_, *this);
    }
    if (current && watch_ != current) {
        file_events_.subscribe(*current, *this);
    }
    watch_ = current;
    if (!watch_) {
        look_later();
    }
}

}  // namespace mcpvisor::control
