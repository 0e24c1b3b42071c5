#include "mcpvisor/routing/greeter.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::routing {

using Discovery = ServerLink::Discovery;

void Greeter::launched(bool is_reload) {
    is_reload_ |= is_reload;
    owes_replay_ = router_.handshake.era() != mcp::Era::unknown;
    router_.server.launched();
    router_.lists.launched();
    router_.list_changes.launched(owes_replay_);
    router_.roots_wait.launched();
    router_.shared_roots.launched();
    router_.holdings.launched();
    router_.losses.launched();
    if (owes_replay_) {
        router_.server.greet();
    }
}

void Greeter::assume_modern(const mcp::Message& request) {
    router_.handshake.assume_modern(request);
    if (router_.server.stage() != ServerLink::Stage::answered) {
        router_.server.greet();  // or a long first call would look like a start that hangs
    }
}

void Greeter::note_answer(const Request& request, const mcp::Message& answer) {
    const bool is_replay = request.text.empty();
    const bool is_handshake = request.method == mcp::Method::initialize;
    if (!is_handshake) {
        router_.server.note_discovery(answer.is_error ? Discovery::refused : Discovery::answered);
    }
    if (answer.is_error) {
        if (is_replay && is_handshake) {
            router_.server.refused(json::unquote(json::member(answer.body, "message")));
        }
    } else if (!is_replay) {
        router_.handshake.accept(mcp::scan(request.text), answer.body);
        if (is_handshake) {
            router_.server.shook_hands();
        }
    } else if (const auto news = router_.handshake.accept_replay(request.method, answer.body);
               !news.empty() && router_.clients.count() > 0) {
        router_.outlet.warn(Reason::protocol,
                            fmt::format("now has {}, which a client learns of only when it "
                                        "connects; reconnect it once",
                                        join(news, " and ")));
    }
}

void Greeter::replay(Instant now) {
    if (router_.handshake.is_legacy() && router_.handshake.is_settled()) {
        router_.server.confirm(mcp::notification(mcp::Method::initialized));
        router_.roots_wait.note_initialized(now);
    }
    router_.recorder.begin();
    const bool is_reload = std::exchange(is_reload_, false);
    if (!std::exchange(owes_replay_, false)) {
        return;
    }
    router_.roots_wait.begin(now);
    // Nothing may be asked of it ahead of its client's `initialized`.
    const bool is_unconfirmed = router_.handshake.is_legacy() && !router_.handshake.is_settled();
    is_unconfirmed ? router_.warm_up.end() : router_.warm_up.begin(now);
    router_.logging.replay();
    router_.subscriptions.replay();
    router_.listens.replay();
    router_.list_changes.review(is_reload, router_.lists_may_change, now);
    if (is_reload) {
        router_.subscriptions.announce_all();
        router_.listens.announce_resources();
    }
}

std::string Greeter::opening() const {
    const Handshake& handshake = router_.handshake;
    if (handshake.era() == mcp::Era::unknown) {
        const CallId greeting = router_.server.greeting();
        return greeting ? router_.calls.at(greeting).request.text : "";
    }
    return handshake.is_legacy()
               ? mcp::request("0", mcp::Method::initialize, handshake.params())
               : mcp::request("0", mcp::Method::discover, handshake.as_client("{}"));
}

void Greeter::refuse_discoveries(SessionId session) {
    const auto is_its = [&](const Call& call) {
        return call.request.method == mcp::Method::discover && call.request.session &&
               (!session || call.request.session == session);
    };
    for (const CallId id : router_.calls.select(is_its)) {
        const Request request = router_.calls.disown(id);
        router_.clients.answer(request, mcp::refuse_discovery(request.id));
        router_.server.note_discovery(Discovery::ignored);
    }
}

void Greeter::give_up_discovery() {
    refuse_discoveries({});
    router_.server.note_discovery(Discovery::ignored);
    router_.server.await_greeting({});
    if (router_.handshake.era() == mcp::Era::modern) {
        router_.server.greet();
    }
}

void Greeter::forget_handshake() {
    router_.handshake = {};
    router_.roots_wait = {};
}

}  // namespace mcpvisor::routing
