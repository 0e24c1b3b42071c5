#include "mcpvisor/base/event.hpp"

namespace mcpvisor {

std::string_view to_string(Reason reason) {
    switch (reason) {
    case Reason::none: return "none";
    case Reason::requested: return "requested";
    case Reason::demanded: return "demanded";
    case Reason::file_changed: return "file_changed";
    case Reason::config_changed: return "config_changed";
    case Reason::unhealthy: return "unhealthy";
    case Reason::hung: return "hung";
    case Reason::bloated: return "bloated";
    case Reason::idle: return "idle";
    case Reason::put_to_sleep: return "put_to_sleep";
    case Reason::check: return "check";
    case Reason::unused: return "unused";
    case Reason::shutdown: return "shutdown";
    case Reason::takeover: return "takeover";
    case Reason::exited: return "exited";
    case Reason::crashed: return "crashed";
    case Reason::spawn_failed: return "spawn_failed";
    case Reason::start_timeout: return "start_timeout";
    case Reason::handshake_failed: return "handshake_failed";
    case Reason::unkillable: return "unkillable";
    case Reason::end_of_input: return "end_of_input";
    case Reason::disconnected: return "disconnected";
    case Reason::signal: return "signal";
    case Reason::parent_died: return "parent_died";
    case Reason::overflow: return "overflow";
    case Reason::expired: return "expired";
    case Reason::sigkill: return "sigkill";
    case Reason::escaped: return "escaped";
    case Reason::leftover: return "leftover";
    case Reason::container: return "container";
    case Reason::unresponsive: return "unresponsive";
    case Reason::responsive: return "responsive";
    case Reason::call_timeout: return "call_timeout";
    case Reason::watch: return "watch";
    case Reason::build: return "build";
    case Reason::release: return "release";
    case Reason::upgrade: return "upgrade";
    case Reason::protocol: return "protocol";
    case Reason::config: return "config";
    case Reason::system: return "system";
    }
    return {};
}

std::string_view to_string(Event::Kind kind) {
    switch (kind) {
    case Event::Kind::state: return "state";
    case Event::Kind::session_opened: return "session_opened";
    case Event::Kind::session_closed: return "session_closed";
    case Event::Kind::escapee_killed: return "escapee_killed";
    case Event::Kind::cleanup_failed: return "cleanup_failed";
    case Event::Kind::notice: return "notice";
    }
    return {};
}

}  // namespace mcpvisor
