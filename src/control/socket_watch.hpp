#pragma once

#include <optional>
#include <string>

#include "mcpvisor/platform/file_events.hpp"

namespace mcpvisor::control {

/// Tells when a socket may have appeared in the runtime folder.
class SocketWatch final : platform::FileEvents::Listener, Pinned {
public:
    /// `interval` is for a folder that can't be watched.
    SocketWatch(io::Scope scope, std::string folder, Duration interval, io::Callback look);
    ~SocketWatch();

    /// For a socket that turned us away, or whose name a successor may have taken already.
    void look_later() { next_look_.set_by(scope_.now() + interval_); }

private:
    void on_file_event(const platform::FileEvent& event) override;
    void on_events_lost() override { look_.schedule(); }
    void renew();

    io::Scope scope_;
    std::string folder_;
    Duration interval_;
    platform::FileEvents file_events_;
    std::optional<platform::WatchId> watch_;
    io::Task look_;
    io::Timer next_look_;
};

}  // namespace mcpvisor::control
