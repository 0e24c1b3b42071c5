#include "mcpvisor/routing/clients.hpp"

#include <array>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::routing {

void Clients::add(SessionId session, const Role& role) {
    const bool is_mute = role.is_stateless || !role.why_mute.empty();
    ensure(sessions_.emplace(session, Session{role, is_mute}).second);
    if (role.is_client) {
        ++count_;
        early_.try_emplace(session);
    }
}

void Clients::note_capabilities(SessionId session, std::string_view capabilities) {
    Session& known = at(session);
    known.has_roots = json::member(capabilities, "roots").starts_with('{');
    if (!known.role.why_mute.empty()) {
        known.is_mute = capabilities.find(':') == std::string_view::npos;
    }
}

void Clients::remove(SessionId session) {
    count_ -= role_of(session).is_client ? 1 : 0;
    sessions_.erase(session);
    early_.erase(session);
}

SessionId Clients::only() const {
    return count_ == 1 ? each().front().first : SessionId{};
}

void Clients::welcome(SessionId session) {
    if (const auto early = early_.extract(session)) {
        for (const auto& text : early.mapped()) {
            send(session, text);
        }
    }
}

void Clients::send(SessionId session, Pieces pieces, StreamId stream) {
    constexpr std::size_t most_early = 64;
    constexpr std::size_t longest_early = 16 * kib;
    if (const auto early = early_.find(session); early != early_.end()) {
        if (early->second.size() < most_early && size_of(pieces) <= longest_early) {
            early->second.push_back(concatenate(pieces));
        } else {
            outlet_.log_stray(concatenate(pieces));
        }
    } else if (contains(session)) {
        outlet_.to_client(session, {pieces, stream});
    }
}

void Clients::ask(SessionId session, Pieces pieces, StreamId stream) {
    outlet_.to_client(session, {pieces, stream});
}

void Clients::conclude(const Request& request, Pieces pieces, Outcome outcome) {
    if (request.session) {
        outlet_.to_client(request.session, {pieces, request.stream, true, &request, outcome});
        outlet_.observer().ended(request, outcome);
        if (mcp::is_greeting(request.method) && outcome.kind == Outcome::Kind::ok) {
            welcome(request.session);
        }
    }
}

void Clients::answer(const Request& request, std::string_view text) {
    conclude(request, {&text, 1}, Outcome::of(mcp::scan(text)));
}

void Clients::fail(const Request& request, std::string_view why) {
    if (!request.is_notification()) {
        abort(request, {why, Outcome::Kind::server_failed});
    }
}

void Clients::abort(const Request& request, Abort abort) {
    if (abort.why.empty()) {
        conclude(request, {}, {abort.outcome});
        return;
    }
    const auto text =
        mcp::failure(request.id, request.awaits_task ? mcp::Method::other : request.method,
                     request.era, std::string(mcp::signature).append(abort.why));
    conclude(request, std::array{std::string_view(text)},
             {abort.outcome, Outcome::of(mcp::scan(text)).code});
}

}  // namespace mcpvisor::routing
