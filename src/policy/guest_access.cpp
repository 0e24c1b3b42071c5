#include "guest_access.hpp"

namespace mcpvisor::policy {

/// A client that is waiting gets to greet the process first.
bool GuestAccess::must_guest_wait(SessionId guest, const HoldQueue& held) const {
    const auto is_clients = [&](const routing::Request& request) {
        return !request.is_notification() && !is_guest(request.session);
    };
    return evicted_.contains(guest) || (is_ungreeted() && held.has_any(is_clients));
}

void GuestAccess::note_sender(SessionId session) {
    if (is_ungreeted() && is_guest(session)) {
        state_ = State::greeted_by_guest;
    }
}

void GuestAccess::note_launch() {
    if (state_ != State::replacing) {
        return;
    }
    state_ = State::open;
    router_.greeter.forget_handshake();
    for (const auto& [session, known] : router_.clients.all()) {
        if (is_guest(session)) {
            evicted_.insert(session);
            host_.finished(session, "was started anew for a client that has just come; try again");
        }
    }
}

}  // namespace mcpvisor::policy
