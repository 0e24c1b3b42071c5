#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/time.hpp"

namespace mcpvisor {

enum class Severity : std::uint8_t { detail, info, warning, error };

/// Why something happened. Programs match on the words, so none is ever renamed.
enum class Reason : std::uint8_t {
    none,
    // Why a server starts or stops
    requested,
    demanded,
    file_changed,
    config_changed,
    unhealthy,
    hung,
    bloated,
    idle,
    put_to_sleep,
    check,
    unused,
    shutdown,
    takeover,
    exited,
    crashed,
    spawn_failed,
    start_timeout,
    handshake_failed,
    unkillable,
    // Why a session ends
    end_of_input,
    disconnected,
    signal,
    parent_died,
    overflow,
    expired,
    // What a notice is about
    sigkill,
    escaped,
    leftover,
    container,
    unresponsive,
    responsive,
    call_timeout,
    watch,
    build,
    release,
    upgrade,
    protocol,
    config,
    system,
};

std::string_view to_string(Reason reason);

/// Something that happened. Consoles, logs and subscribers all read the same stream of these.
struct Event {
    enum class Kind : std::uint8_t {
        state,
        session_opened,
        session_closed,
        escapee_killed,
        cleanup_failed,
        notice,
    };

    Kind kind = Kind::notice;
    Reason reason = Reason::none;
    Severity severity = Severity::info;
    std::string text{};        ///< for a person
    std::string_view state{};  ///< of a `state` event
    SessionId session{};

    // Filled in on the way out of the pure modules.
    WallTime time{};
    std::string server{};
    std::string id{};
    std::string workspace{};
    int pid = 0;
    Generation generation{};
};

std::string_view to_string(Event::Kind kind);

inline Event notice(Severity severity, Reason reason, std::string text) {
    return {.reason = reason, .severity = severity, .text = std::move(text)};
}

}  // namespace mcpvisor
