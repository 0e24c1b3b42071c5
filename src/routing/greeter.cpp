#include "mcpvisor/routing/greeter.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

using Discovery = ServerLink::Discovery;

void Greeter::launched(bool is_reload) {
    is_reload_ |= is_reload;
    owes_replay_ = parts_.handshake.era() != mcp::Era::unknown;
    parts_.server.launched();
    parts_.lists.launched();
    parts_.list_changes.launched(owes_replay_);
    parts_.shared_roots.launched();
    parts_.holdings.launched();
    parts_.losses.launched();
    if (owes_replay_) {
        parts_.server.greet();
    }
}

void Greeter::assume_modern(const mcp::Message& request) {
    parts_.handshake.assume_modern(request);
    if (parts_.server.stage() != ServerLink::Stage::answered) {
        parts_.server.greet();  // or a long first call would look like a start that hangs
    }
}

void Greeter::note_answer(const Request& request, const mcp::Message& answer) {
    const bool is_replay = request.text.empty();
    const bool is_handshake = request.method == mcp::Method::initialize;
    if (!is_handshake) {
        parts_.server.note_discovery(answer.is_error ? Discovery::refused : Discovery::answered);
    }
    if (answer.is_error) {
        if (is_replay && is_handshake) {
            parts_.server.refused(json::unquote(json::member(answer.body, "message")));
        }
    } else if (!is_replay) {
        parts_.handshake.accept(mcp::scan(request.text), answer.body);
        if (is_handshake) {
            parts_.server.shook_hands();
        }
    } else if (const auto news = parts_.handshake.accept_replay(request.method, answer.body);
               !news.empty() && parts_.clients.count() > 0) {
        parts_.outlet.report(notice(Severity::warning, Reason::protocol,
                                    fmt::format("now has {}, which a client learns of only when it "
                                                "connects; reconnect it once",
                                                join(news, " and "))));
    }
}

void Greeter::replay(Instant now) {
    if (parts_.handshake.is_legacy() && parts_.handshake.is_settled()) {
        parts_.server.confirm(mcp::notification(mcp::Method::initialized));
    }
    parts_.recorder.begin();
    const bool is_reload = std::exchange(is_reload_, false);
    if (!std::exchange(owes_replay_, false)) {
        return;
    }
    parts_.roots_wait.begin(now);
    parts_.logging.replay();
    parts_.subscriptions.replay();
    parts_.listens.replay();
    parts_.list_changes.review(is_reload, parts_.is_watched, now);
    if (is_reload) {
        parts_.subscriptions.announce_all();
        parts_.listens.announce_resources();
    }
}

void Greeter::refuse_discoveries(SessionId session) {
    const auto is_its = [&](const Call& call) {
        return call.request.method == mcp::Method::discover && call.request.session &&
               (!session || call.request.session == session);
    };
    for (const CallId id : parts_.calls.select(is_its)) {
        const Request request = parts_.calls.disown(id);
        parts_.clients.answer(request, mcp::refuse_discovery(request.id));
        parts_.server.note_discovery(Discovery::ignored);
    }
}

void Greeter::give_up_discovery() {
    refuse_discoveries({});
    parts_.server.note_discovery(Discovery::ignored);
    parts_.server.await_greeting({});
    if (parts_.handshake.era() == mcp::Era::modern) {
        parts_.server.greet();
    }
}

void Greeter::forget_handshake() {
    parts_.handshake = {};
    parts_.recorder.adopt({});
}

}  // namespace mcpvisor::routing
