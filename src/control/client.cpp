#include "mcpvisor/control/client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/socket.hpp"
#include "mcpvisor/platform/peer_identity.hpp"
#include "peer.hpp"
#include "subscriber.hpp"

namespace mcpvisor::control {
namespace {

using Outcome = Answer::Outcome;

/// A process that is throttled or traced is suspended too, but only for moments.
constexpr Duration usual_grace = 100ms;
/// Long enough for most that aren't suspended to answer, so that few are looked up.
constexpr Duration shortest_grace = 1ms;

template <typename Thrown>
Answer no_answer(const std::string& socket, Outcome outcome, const Thrown& error) {
    return {socket, 0, outcome, "", std::make_exception_ptr(error)};
}

Answer unreached(const std::string& socket, std::error_code error) {
    using enum std::errc;
    const auto cause = fmt::format("can't reach the socket {}: {}", socket, error.message());
    if (error == operation_not_permitted || error == permission_denied) {
        return no_answer(socket, Outcome::barred,
                         Error(cause,
                               "if this is a sandbox, as an agent's shell often is, run the "
                               "command outside it or allow Unix sockets",
                               ExitStatus::no_supervisor));
    }
    if (error == too_many_files_open || error == too_many_files_open_in_system) {
        return no_answer(socket, Outcome::error, Error(cause, "raise the limit with ulimit -n"));
    }
    if (error == resource_unavailable_try_again) {
        return no_answer(socket, Outcome::busy,
                         Error(fmt::format("the supervisor at {} takes no more calls", socket),
                               "is it stopped?", ExitStatus::timed_out));
    }
    return no_answer(socket, error == connection_refused ? Outcome::stale : Outcome::absent,
                     HungUp("its supervisor has ended", ExitStatus::no_supervisor));
}

}  // namespace

const std::string& Answer::result() const {
    if (failure) {
        std::rethrow_exception(failure);
    }
    return body;
}

void Line::open(io::Scope scope, const io::Stream::Handlers& handlers) {
    stream->set_scope(scope);
    stream->set_handlers(handlers);
    stream->pause(false);
    handlers.data(std::exchange(unread, {}));
    if (has_ended) {
        handlers.end();
    }
}

struct Client::Round {
    Request request;  ///< its params are those that have yet to be sent
    Then then;
    std::map<std::string, Instant> awaited{};  ///< when each was sent, by socket
    Answers answers{};
    Instant next_look = never;  ///< for suspended ones
    bool has_enough = false;

    Instant deadline_after(Instant sent) const {
        return request.timeout ? sent + *request.timeout : never;
    }
    Instant next_due() const {
        Instant first = never;
        for (const auto& [socket, sent] : awaited) {
            first = std::min(first, deadline_after(sent));
        }
        return std::min(first, next_look);
    }
    bool is_complete() const { return request.params.empty() && awaited.empty(); }
};

Client::Client(Options options, Runtime runtime, std::optional<io::Scope> scope)
    : own_loop_(scope ? nullptr : std::make_unique<io::Loop>()),
      scope_(scope ? *scope : io::Scope(*own_loop_)),
      options_(std::move(options)),
      runtime_(std::move(runtime)) {}

Client::~Client() = default;

// Connections

/// Returns why it couldn't.
std::optional<Answer> Client::dial(const std::string& socket) {
    auto [connected, error] = io::connect_to_path(socket);
    const bool is_daemons = socket == runtime_.daemon_socket();
    if (error == std::errc::connection_refused && !is_daemons && options_.removes_stale_sockets) {
        io::remove_file(socket);
    }
    if (error) {
        return unreached(socket, error);
    }
    const auto [pid, is_our_user] = platform::peer_of(connected);
    if (!is_our_user) {
        return no_answer(socket, Outcome::foreign,
                         Error("a socket in the runtime folder is another user's", "remove it"));
    }
    // Listing the sockets and looking at a process take files too.
    if (constexpr int reserve = 3; io::is_near_file_limit(connected, reserve)) {
        most_connections_ = std::min(most_connections_, connections_.size() + 1);
    }
    const auto pass_on = [this, socket](const mcp::Message& message) {
        on_notification(socket, message);
    };
    const auto part = [this, socket] {
        hang_up(socket);
        on_gone(socket);
    };
    auto peer = std::make_unique<Peer>(scope_, socket, std::move(connected), pid, options_,
                                       Peer::Handlers{pass_on, part});
    peer->pause(is_paused_);
    connections_.emplace(socket, Connection{.peer = std::move(peer), .stays = is_daemons});
    return std::nullopt;
}

std::optional<Pid> Client::find_daemon(Duration patience) {
    const auto socket = runtime_.daemon_socket();
    const auto is_settled = [&] {
        const auto failure = connections_.contains(socket) ? std::nullopt : dial(socket);
        if (failure && !failure->is_worth_retrying()) {
            failure->result();
        }
        return !failure || !runtime_.expects_daemon();
    };
    poll_until(is_settled, patience);
    const auto found = connections_.find(socket);
    return found == connections_.end() ? std::nullopt : std::optional(found->second.peer->pid());
}

bool Client::is_idle(const std::string& socket) const {
    const auto awaits_it = [&](const auto& round) { return round->awaited.contains(socket); };
    return !connections_.at(socket).stays && std::ranges::none_of(rounds_, awaits_it);
}

/// Whether there may be one more connection, if need be in place of an idle one.
bool Client::make_room() {
    if (connections_.size() < most_connections_) {
        return true;
    }
    const auto idle =
        std::ranges::find_if(connections_, [&](const auto& entry) { return is_idle(entry.first); });
    if (idle == connections_.end()) {
        return false;
    }
    hang_up(std::string(idle->first));
    return connections_.size() < most_connections_;
}

void Client::hang_up(const std::string& socket) {
    if (auto entry = connections_.extract(socket)) {
        entry.mapped().peer->close();
        scope_.loop().dispose(std::move(entry.mapped().peer));
        advance_.schedule();
    }
    if (subscriber_) {
        subscriber_->forget(socket);
    }
}

void Client::hang_up_idle() {
    std::erase_if(connections_, [&](const auto& entry) { return is_idle(entry.first); });
}

void Client::pause(bool paused) {
    is_paused_ = paused;
    for (const auto& [socket, connection] : connections_) {
        connection.peer->pause(paused);
    }
}

Line Client::release(const std::string& socket) {
    const auto entry = connections_.extract(socket);
    if (!entry) {
        throw HungUp("the supervisor has gone", "try again", ExitStatus::no_supervisor);
    }
    return entry.mapped().peer->release();
}

// Requests

Request Client::question(std::string method, const std::string& params) {
    Request request{.method = std::move(method), .timeout = options_.patience, .is_question = true};
    const auto sockets = runtime_.sockets();
    if (subscriber_) {
        subscriber_->catch_up(sockets);
    }
    for (const auto& socket : sockets) {
        request.params.emplace(socket, params);
    }
    for (const auto& [socket, connection] : connections_) {
        request.params.emplace(socket, params);  // its socket may have been removed
    }
    return request;
}

void Client::send(Request request, Then then) {
    rounds_.push_back(std::make_shared<Round>(Round{std::move(request), std::move(then)}));
    advance_.schedule();
}

Answers Client::ask(Request request) {
    std::optional<Answers> answers;
    send(std::move(request), [&](Answers given) {
        answers = std::move(given);
        scope_.loop().stop();
    });
    while (!answers) {
        scope_.loop().run();
    }
    return std::move(*answers);
}

Answers Client::ask_all(std::string method, Request::IsEnough is_enough) {
    find_daemon(options_.patience / 8);  // too short for one that is draining
    auto request = question(std::move(method));
    request.is_enough = std::move(is_enough);
    return ask(std::move(request));
}

void Client::subscribe(std::string method, const std::string& params, Then then) {
    if (!subscriber_) {
        subscriber_ = std::make_unique<Subscriber>(*this);
    }
    subscriber_->add(std::move(method), params, std::move(then));
}

/// Returns false if it has to wait for an open file.
bool Client::try_send(const RoundPtr& round, const std::string& socket, Instant now) {
    const Request& request = round->request;
    if (!connections_.contains(socket)) {
        const bool has_room = make_room();
        const auto stays = [](const auto& entry) { return entry.second.stays; };
        if (!has_room && !std::ranges::all_of(connections_, stays)) {
            return false;
        }
        // No turn will come. One request at a time may use the reserve, but not for good.
        auto failure = !has_room && request.subscribes
                           ? unreached(socket, make_error_code(std::errc::too_many_files_open))
                           : dial(socket);
        if (failure) {
            round->answers.push_back(std::move(*failure));
            return true;
        }
    }
    auto& [peer, stays, is_overdue] = connections_.at(socket);
    const bool has_had_grace = request.is_question && is_overdue && peer->is_suspended();
    // A subscription holds once the supervisor goes on. Other questions would only pile up.
    if (!has_had_grace || request.subscribes) {
        peer->call(request.method, request.params.at(socket),
                   [this, round](Answer answer) { take(round, std::move(answer)); });
    }
    stays |= request.subscribes;
    if (has_had_grace) {
        round->answers.push_back(peer->silence());
    } else {
        round->awaited.emplace(socket, now);
    }
    return true;
}

void Client::take(const RoundPtr& round, Answer answer) {
    if (const auto from = connections_.find(answer.socket); from != connections_.end()) {
        from->second.is_overdue = false;
    }
    if (round->awaited.erase(answer.socket) == 0) {
        return;  // we have given up on it
    }
    const auto& is_enough = round->request.is_enough;
    const bool goes_on = !round->is_complete();
    if (goes_on && is_enough && !round->has_enough && !answer.failure && is_enough(answer.body)) {
        round->has_enough = true;
        round->next_look = std::min(round->next_look, scope_.now() + shortest_grace);
    }
    round->answers.push_back(std::move(answer));
    advance_.schedule();
    if (!goes_on) {
        conclude(round);  // before any notification that follows this answer
    }
}

/// On those that are late or suspended.
void Client::give_up(Round& round, Instant now) {
    const bool looks = now >= round.next_look;
    round.next_look = looks ? now + usual_grace : round.next_look;
    std::erase_if(round.awaited, [&](const auto& entry) {
        const auto& [socket, sent] = entry;
        auto& connection = connections_.at(socket);
        if (now < round.deadline_after(sent) && !(looks && connection.peer->is_suspended())) {
            return false;
        }
        connection.is_overdue = true;
        round.answers.push_back(connection.peer->silence());
        return true;
    });
}

void Client::conclude(const RoundPtr& round) {
    rounds_.remove(round);
    std::ranges::sort(round->answers, {}, &Answer::socket);
    round->then(std::move(round->answers));
}

/// Gives up on what is due, sends what can be sent, and concludes each round that is complete.
void Client::advance() {
    const Instant now = scope_.now();
    for (const auto& round : rounds_) {
        give_up(*round, now);
    }
    // Requests go out when this task is over, and supervisors can work while we dial the rest.
    constexpr std::size_t most_at_once = 8;
    std::size_t sent = 0;
    Instant next = never;
    std::vector<RoundPtr> complete;
    for (const auto& round : rounds_) {
        auto& unsent = round->request.params;
        const auto waiting = unsent.size();
        while (sent < most_at_once && !unsent.empty() &&
               try_send(round, unsent.begin()->first, now)) {
            unsent.erase(unsent.begin());
            ++sent;
        }
        if (round->request.is_question && unsent.size() < waiting) {
            // Where supervisors take turns, suspended ones would each use up a turn's grace.
            const bool is_hurried = round->has_enough || connections_.size() >= most_connections_;
            round->next_look = std::min(round->next_look,
                                        scope_.now() + (is_hurried ? shortest_grace : usual_grace));
        }
        if (round->is_complete()) {
            complete.push_back(round);
        } else {
            next = std::min(next, round->next_due());
        }
    }
    next_due_.set_by(next);
    if (sent == most_at_once) {
        advance_.schedule();
    }
    for (const auto& round : complete) {
        conclude(round);
    }
}

bool keep_results(Answers& answers, const Warn& warn) {
    bool is_whole = true;
    std::erase_if(answers, [&](const Answer& answer) {
        if (answer.is_away()) {
            return true;
        }
        try {
            answer.result();
            return false;
        } catch (const Error& error) {
            if (answer.outcome == Outcome::barred || answer.outcome == Outcome::foreign) {
                throw;
            }
            warn(error.what());
            is_whole = false;
            return true;
        }
    });
    return is_whole;
}

}  // namespace mcpvisor::control
