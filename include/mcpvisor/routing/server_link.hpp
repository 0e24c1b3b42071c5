#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/handshake.hpp"
#include "mcpvisor/routing/outlet.hpp"

namespace mcpvisor::routing {

/// The conversation with the current process: how far it has come, and the one way by which
/// anything is said to it.
class ServerLink {
public:
    enum class Stage : std::uint8_t {
        absent,
        unaddressed,  ///< launched, but nobody knows yet which era to speak
        addressed,
        answered,
        refused,  ///< it wouldn't take the replayed handshake
    };

    /// What the server does with `server/discover`, as far as we have seen.
    enum class Discovery : std::uint8_t { unknown, answered, refused, ignored };

    ServerLink(Outlet& outlet, CallTable& calls, const Handshake& handshake)
        : outlet_(outlet), calls_(calls), handshake_(handshake) {}

    void launched();
    /// Its stdin is closed, so its requests, and the ends of its listens, are not for clients.
    void close() { progress_.is_closed = true; }
    void lost();

    Stage stage() const { return progress_.stage; }
    bool is_closed() const { return progress_.is_closed; }
    /// It is there to be greeted, or has been.
    bool is_open() const;
    bool takes_messages() const;

    void send(Pieces pieces);
    void send(std::string_view text) { send(Pieces{&text, 1}); }
    /// A client's request, under our id and progress token.
    void send_call(CallId id, const mcp::Message& message);
    /// To a request of the server's, in a client's stead.
    void reply(std::string_view text);
    /// A request of our own.
    CallId request(mcp::Method method, std::string_view params = {});
    /// Keeps no record: nothing hangs on the answer, and a server may never give one.
    void tell(mcp::Method method, std::string_view params) {
        calls_.close(request(method, params));
    }

    /// Stops waiting for the answer to one of ours.
    void abandon(CallId id) {
        if (calls_.contains(id)) {
            calls_.close(id);
        }
    }

    /// The first request, until it is answered. Meanwhile nothing else is sent.
    CallId greeting() const { return progress_.greeting; }
    void await_greeting(CallId id) { progress_.greeting = id; }
    /// Greets it as the clients did.
    void greet();
    /// Sends `notifications/initialized`, once for each handshake.
    void confirm(std::string_view text);
    void shook_hands();
    /// Returns true if that was the greeting, and the process now takes messages.
    bool answered(CallId id);
    void refused(std::string why);
    /// Whether it has given a result to more than a ping. An error shows only that it is there.
    bool has_served() const { return progress_.has_served; }
    /// It has given a result to more than a greeting.
    bool has_worked() const { return progress_.has_worked; }
    void note_served(mcp::Method method) {
        progress_.has_served = true;
        progress_.has_worked |= !mcp::is_greeting(method);
    }
    /// Until then, a client's `initialize` that it refuses is kept for the next process.
    void put_on_trial() { progress_.is_on_trial = true; }
    bool is_on_trial() const { return progress_.is_on_trial && !has_served(); }
    const std::string& refusal() const { return progress_.refusal; }

    bool is_greeting_by_discovery() const;
    Discovery discovery() const { return discovery_; }
    bool lacks_discovery() const {
        return discovery_ == Discovery::refused || discovery_ == Discovery::ignored;
    }
    void note_discovery(Discovery discovery) { discovery_ = discovery; }

    /// It has yet to be told `initialized`, and until then takes only pings.
    bool awaits_confirmation() const { return handshake_.is_legacy() && !progress_.is_confirmed; }

    /// Asks for a sign of life.
    void probe();
    bool has_probed() const { return static_cast<bool>(progress_.probes.first); }
    bool is_probe_unanswered() const { return calls_.contains(progress_.probes.last); }
    bool answers_probes() const { return progress_.probes.is_any_answered; }
    /// It has answered what came after a probe, but no probe.
    bool ignores_probes() const { return !answers_probes() && progress_.probes.is_overtaken; }

private:
    struct Probes {
        CallId first{};
        CallId last{};
        bool is_any_answered = false;
        bool is_overtaken = false;
    };
    struct Progress {
        Stage stage = Stage::absent;
        CallId greeting{};
        Probes probes{};
        std::string refusal{};
        bool is_closed = false;
        bool is_confirmed = false;
        bool has_served = false;
        bool has_worked = false;
        bool is_on_trial = false;
    };

    void address();

    Outlet& outlet_;
    CallTable& calls_;
    const Handshake& handshake_;
    Progress progress_;  ///< with the current process
    Discovery discovery_ = Discovery::unknown;
};

}  // namespace mcpvisor::routing
