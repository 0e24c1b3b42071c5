#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/routing/call_table.hpp"
#include "mcpvisor/routing/clients.hpp"

namespace mcpvisor::routing {

/// Whose roots the process has, and which sessions have the same. A server may keep the roots that
/// it is given, so once it has asked, it serves only those sessions.
///
/// The holder is the session that answers the server. We ask any other ourselves, when it next
/// needs the process. A server that never asks causes no question, and nor does a lone session
/// unless a sleeper's lists depend on it.
class SharedRoots {
public:
    /// A client that takes longer counts as having roots that no other has.
    static constexpr Duration time_to_answer = 2s;

    enum class Match : std::uint8_t { same, unknown, other };

    SharedRoots(Clients& clients, const CallTable& calls) : clients_(clients), calls_(calls) {}

    /// Whether the request may go to the process. The rest of a session's setting up, and of work
    /// that it has begun, always may.
    Match match(const Request& request) const {
        return claim_ && depends_on_roots(request) ? match(request.session) : Match::same;
    }
    Match match(SessionId session) const;
    /// Whether any client has the process's roots.
    bool is_in_use(SessionId except = {}) const;
    std::optional<Digest> of_process() const { return claim_ ? claim_->roots : std::nullopt; }
    /// The same, once the process has been given them.
    std::optional<Digest> given() const {
        return stage_ == Stage::given ? of_process() : std::nullopt;
    }
    std::optional<Digest> of(SessionId session) const;

    // From clients

    /// Whether the server is known to ask for roots, and they bear on this request.
    bool matter_to(const Request& request) const {
        return is_expected_ && depends_on_roots(request);
    }
    /// For such a request: begins to learn what `match` needs to know.
    void find_out(const Request& request, Instant now);
    /// For a sleeper, which has no process to ask: begins to learn `of_process`.
    void ask_holder(StreamId stream, Instant now);
    /// Returns false if the response is to a question that wasn't ours.
    bool take_answer(SessionId session, const mcp::Message& response);
    /// Its roots have changed. Returns whether the server should be told.
    bool note_change(SessionId session);
    /// It comes from another process, which had other roots.
    void adopt(SessionId session, std::optional<Digest> roots);
    void forget(SessionId session);

    // The server's own `roots/list`

    /// It is known to ask, though this process may not have yet.
    void expect() { is_expected_ = true; }
    /// The client to ask.
    SessionId choose() const;
    void note_question(SessionId session);
    void note_answer(SessionId session, const mcp::Message& response);
    /// Whether the process may be given that answer now: no call of a session with other roots
    /// would go on under it.
    bool try_to_give(Instant now);
    /// It got an error of ours, in the stead of this session or of none.
    void note_refusal(SessionId session);
    void launched();
    void lost();

    Instant deadline() const { return deadline_; }
    void tick(Instant now);

private:
    struct Claim {
        SessionId holder{};             ///< none, once it has left
        std::optional<Digest> roots{};  ///< unset until the holder has answered
    };
    struct Session {
        std::optional<Digest> roots{};
        std::uint64_t question = 0;  ///< ours, until it is answered
        Instant due = never;
    };
    enum class Stage : std::uint8_t { unasked, asking, given };

    static bool depends_on_roots(const Request& request);
    void ask(SessionId session, StreamId stream, Instant now);
    void learn(SessionId session, Digest roots);
    void review_deadline() { deadline_ = earliest(sessions_, &Session::due); }

    Clients& clients_;
    const CallTable& calls_;
    std::optional<Claim> claim_;
    std::map<SessionId, Session> sessions_;
    Stage stage_ = Stage::unasked;  ///< of this process
    bool is_expected_ = false;
    std::uint64_t last_question_ = 0;
    Instant deadline_ = never;
};

}  // namespace mcpvisor::routing
