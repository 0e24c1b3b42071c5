#include "mcpvisor/routing/server_link.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

void ServerLink::launched() {
    progress_ = {.stage = Stage::unaddressed};
    if (handshake_.era() == mcp::Era::unknown) {
        discovery_ = Discovery::unknown;
    }
}

void ServerLink::lost() {
    progress_.stage = Stage::absent;
    progress_.greeting = {};
}

bool ServerLink::is_open() const {
    return stage() != Stage::absent && stage() != Stage::refused && !is_closed();
}

bool ServerLink::takes_messages() const {
    return is_open() && stage() != Stage::unaddressed && !greeting();
}

void ServerLink::address() {
    if (stage() == Stage::unaddressed) {
        progress_.stage = Stage::addressed;
    }
}

void ServerLink::send(Pieces pieces) {
    if (!is_closed()) {
        outlet_.to_server(pieces);
    }
}

void ServerLink::send_call(CallId id, const mcp::Message& message) {
    std::array<char, 20> digits;
    const std::string_view number(digits.data(),
                                  std::to_chars(digits.begin(), digits.end(), id.value).ptr);
    address();
    send(mcp::Splice(message.text)
             .replace(message.id, number)
             .replace(json::member(message.meta, mcp::meta::progress_token), number)
             .pieces());
}

void ServerLink::reply(std::string_view text) {
    if (!is_closed()) {
        outlet_.reply_to_server(text);
    }
}

CallId ServerLink::request(mcp::Method method, std::string_view params) {
    const CallId id = calls_.open({.method = method}).id;
    address();
    send(mcp::request(std::to_string(id.value), method, handshake_.as_client(params)));
    return id;
}

void ServerLink::greet() {
    if (handshake_.is_legacy()) {
        await_greeting(request(mcp::Method::initialize, handshake_.params()));
        return;
    }
    await_greeting(request(mcp::Method::discover));
    if (discovery_ == Discovery::ignored) {
        await_greeting(request(mcp::Method::list_tools));  // any answer shows that it is up
    }
}

bool ServerLink::is_greeting_by_discovery() const {
    return greeting() && calls_.at(greeting()).request.method == mcp::Method::discover;
}

void ServerLink::shook_hands() {
    progress_.is_confirmed = false;
    progress_.probes = {};
}

void ServerLink::confirm(std::string_view text) {
    if (takes_messages() && !std::exchange(progress_.is_confirmed, true)) {
        send(text);
    }
}

bool ServerLink::answered(CallId id) {
    if (stage() == Stage::addressed) {
        progress_.stage = Stage::answered;
    }
    Probes& probes = progress_.probes;
    if (id == probes.first || id == probes.last) {
        probes.is_any_answered = true;
    } else if (has_probed() && id > probes.first) {
        probes.is_overtaken = true;
    }
    if (id != greeting()) {
        return false;
    }
    progress_.greeting = {};
    return takes_messages();
}

void ServerLink::refused(std::string why) {
    progress_.stage = Stage::refused;
    progress_.greeting = {};
    progress_.refusal = std::move(why);
}

void ServerLink::probe() {
    Probes& probes = progress_.probes;
    if (is_probe_unanswered() && probes.last != probes.first) {
        calls_.close(probes.last);
    }
    // A ping would fix an era that is still open, and even an error is a sign of life.
    probes.last = request(handshake_.is_legacy() ? mcp::Method::ping : mcp::Method::discover);
    probes.first = has_probed() ? probes.first : probes.last;
}

}  // namespace mcpvisor::routing
