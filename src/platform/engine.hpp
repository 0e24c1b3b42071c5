#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "containers.hpp"

namespace mcpvisor::platform {

/// A container engine, by way of its own client program. Every call blocks.
class Engine {
public:
    /// The argv of `client` ends with the global options.
    explicit Engine(Command client, Containers::OnWait on_wait = {});

    /// The ids of those that run, or of all. Nothing if it fails to say.
    std::optional<Strings> list(const std::string& filter, bool all);
    /// Negative for none. Nothing if it is the engine's default.
    std::optional<std::chrono::seconds> stop_timeout(const std::string& id);
    /// Returns false if it is still at work when `timeout` is well past.
    bool stop(const Strings& ids, std::chrono::seconds timeout);
    void remove(const Strings& ids);

private:
    std::optional<std::string> run(Strings words, const Strings& ids, Instant deadline);
    void note_waiting();

    Command client_;
    Containers::OnWait on_wait_;
    Instant next_notice_;
    bool has_answered_ = false;
};

}  // namespace mcpvisor::platform
