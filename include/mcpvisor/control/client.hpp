#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/control/protocol.hpp"
#include "mcpvisor/control/runtime.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/stream.hpp"

namespace mcpvisor::control {

class Peer;
class Subscriber;

/// What became of a request to one supervisor.
struct Answer {
    enum class Outcome : std::uint8_t {
        result,
        error,
        silent,   ///< it is there, but didn't answer in time
        busy,     ///< so many callers wait that it takes no more
        gone,     ///< it hung up, or said that it is leaving
        absent,   ///< there is no such socket
        stale,    ///< nobody listens on the socket
        barred,   ///< we are not let through, as in a sandbox
        foreign,  ///< the socket is another user's
    };

    std::string socket;
    Pid pid = 0;
    Outcome outcome = Outcome::result;
    std::string body{};            ///< the result or the error, if the supervisor gave one
    std::exception_ptr failure{};  ///< an `Error`, for every outcome but a result

    /// Throws the failure, if there is one.
    const std::string& result() const;
    bool is_unheard() const { return outcome == Outcome::absent || outcome == Outcome::stale; }
    bool is_away() const { return is_unheard() || outcome == Outcome::gone; }
    /// A daemon that is on its way up or down may give any of these.
    bool is_worth_retrying() const { return is_away() || outcome == Outcome::busy; }
};

/// In the order of their sockets, so the daemon's is first.
using Answers = std::vector<Answer>;

/// One method, for one supervisor or many.
struct Request {
    using IsEnough = std::function<bool(std::string_view result)>;

    std::string method;
    std::map<std::string, std::string> params{};  ///< by socket
    std::optional<Duration> timeout{};
    /// A question does without a supervisor that is suspended, as by Ctrl-Z, after a moment's
    /// grace. A command waits for it.
    bool is_question = false;
    /// Whether a result has all that the question is after, so that there need be no grace.
    IsEnough is_enough{};
    /// Notifications will follow, so the connections have to stay open.
    bool subscribes = false;
};

/// A connection that is no longer the client's, as after `server/attach`.
struct Line {
    std::unique_ptr<io::Stream> stream;
    std::string unread;
    bool has_ended = false;

    /// Gives the stream its new handlers, and them what has come meanwhile.
    void open(io::Scope scope, const io::Stream::Handlers& handlers);
};

/// Takes a problem that doesn't stop a command. It ignores an empty one.
using Warn = std::function<void(std::string_view)>;

/// The calling end of every control connection. It sends a request to all its supervisors at once
/// and gives them one deadline, so that many slow ones cost no more than one.
///
/// Connections are made when they are needed, and stay. If open files run short, supervisors take
/// turns.
class Client : Pinned {
public:
    struct Options {
        /// It doesn't keep an idle daemon alive.
        bool is_passive = false;
        /// Names and paths come byte for byte, and not as valid UTF-8.
        bool wants_bytes = true;
        bool removes_stale_sockets = true;
        /// For a question. The usual covers a new supervisor's wait for the keepers of a dead one.
        Duration patience = 4s;
        /// How often a subscriber lists the sockets, if their folder can't be watched.
        Duration look_interval = 100ms;
        Warn warn = [](std::string_view /*problem*/) {};
    };
    using Then = std::function<void(Answers)>;

    /// Without a `scope`, it has a loop of its own.
    explicit Client(Options options, Runtime runtime = Runtime(io::own_environment()),
                    std::optional<io::Scope> scope = {});
    ~Client();

    std::function<void(const std::string& socket, const mcp::Message&)> on_notification =
        [](auto&&...) {};
    /// A supervisor has hung up.
    std::function<void(const std::string& socket)> on_gone = [](auto&&...) {};

    const Runtime& runtime() const { return runtime_; }
    const Options& options() const { return options_; }
    io::Scope scope() const { return scope_; }

    /// For the daemon and every `run`.
    Request question(std::string method, const std::string& params = "{}");
    /// `then` is called once, from the loop.
    void send(Request request, Then then);
    /// The same, but it runs the loop until the answers are there.
    Answers ask(Request request);
    /// A question for all, among them a daemon that is just starting.
    Answers ask_all(std::string method, Request::IsEnough is_enough = {});
    /// Sends a subscription to every supervisor that there is, and then to each that starts later.
    /// `then` gets the answers of the first.
    void subscribe(std::string method, const std::string& params, Then then);

    /// Connects to the daemon and gives its pid. One that is on its way up or down is waited for.
    std::optional<Pid> find_daemon(Duration patience);
    void pause(bool paused);
    void hang_up(const std::string& socket);
    /// On all that have nothing more to say.
    void hang_up_idle();
    /// Takes over a connection whose last request has just succeeded. Not from within a `Then`.
    Line release(const std::string& socket);

private:
    struct Connection {
        std::unique_ptr<Peer> peer;
        bool stays = false;       ///< closing it would lose something
        bool is_overdue = false;  ///< it has said nothing since we gave up on an answer
    };
    /// A request until all its answers are in.
    struct Round;
    using RoundPtr = std::shared_ptr<Round>;

    std::optional<Answer> dial(const std::string& socket);
    bool make_room();
    bool is_idle(const std::string& socket) const;
    bool try_send(const RoundPtr& round, const std::string& socket, Instant now);
    void take(const RoundPtr& round, Answer answer);
    void give_up(Round& round, Instant now);
    void conclude(const RoundPtr& round);
    void advance();

    std::unique_ptr<io::Loop> own_loop_;
    io::Scope scope_;
    Options options_;
    Runtime runtime_;
    std::map<std::string, Connection> connections_;  ///< by socket
    std::size_t most_connections_ = SIZE_MAX;        ///< known once open files have run short
    std::list<RoundPtr> rounds_;
    std::unique_ptr<Subscriber> subscriber_;  ///< from the first subscription on
    io::Task advance_{scope_, [this] { advance(); }};
    io::Timer next_due_{scope_, [this] { advance_.schedule(); }};
    bool is_paused_ = false;
};

/// Keeps the results, and warns of each supervisor that is there but gave none. Returns whether
/// there was no such one. Throws if a socket is barred or foreign.
bool keep_results(Answers& answers, const Warn& warn);

}  // namespace mcpvisor::control
