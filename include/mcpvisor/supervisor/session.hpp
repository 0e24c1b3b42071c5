#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/policy/relay.hpp"
#include "mcpvisor/policy/usage_sheet.hpp"

namespace mcpvisor::supervisor {

class Instance;
class Server;

/// The far end of a session, as its transport presents it. Nothing here may call the session.
class Client {
public:
    virtual void deliver(const routing::Delivery& delivery) = 0;
    /// Bytes delivered that it has yet to take.
    virtual std::size_t queued() const = 0;
    /// One that can't be paused is refused instead, when too much is waiting.
    virtual bool can_pause() const { return true; }
    virtual void pause(bool /*paused*/) {}
    /// Its server is going for good. Calls in flight may finish; new ones will fail.
    virtual void on_closing(Reason /*reason*/) {}
    /// The last call. Destroy the session with `Loop::dispose`.
    virtual void on_closed(Reason reason) = 0;

protected:
    ~Client() = default;
};

/// One client's conversation with a server, whatever carries it. Its first request decides which
/// of the server's instances it gets. An exception in its work closes it.
class Session : Pinned {
public:
    using Kind = policy::SessionKind;
    /// Gives the lines that have arrived together, and then nothing.
    using Lines = std::function<std::optional<mcp::Line>()>;

    Session(Server& server, Client& client, std::string workspace, Kind kind = Kind::conversation);
    ~Session();

    /// Gives it this instance, whatever it goes on to say.
    void attach(Instance& instance);

    /// The one way in. Returns false if it is closed, or has refused a line.
    bool receive(const Lines& next, routing::StreamId stream = {});
    bool receive(mcp::Line line, routing::StreamId stream = {}) {
        std::optional<mcp::Line> left = line;
        return receive([&] { return std::exchange(left, std::nullopt); }, stream);
    }
    /// The client has taken all that was delivered.
    void drained();
    /// The client will send no more. The session closes once it has had its answers.
    void finish();
    /// The one way out, which does nothing a second time. Open requests are told `why`, if given.
    void close(Reason reason, std::string_view why = {});
    void warn_of_closing(Reason reason) { client_.on_closing(reason); }

    // For its instance, which these don't call back

    void deliver(const routing::Delivery& delivery);
    void close_soon(Reason reason, std::string why);
    /// To a process that suits its roots.
    void move_soon() { move_.schedule(); }

    Client& client() const { return client_; }
    routing::Role role() const { return policy::role_of(kind_); }
    /// What is thrown in it closes the session.
    io::Scope scope() const { return faults_.scope(); }
    SessionId id() const { return id_; }
    /// Null once it is closed.
    Server* server() const { return server_; }
    Instance* instance() const { return instance_; }
    /// It is the client of a `run`, whose process is the only one.
    bool is_owner() const { return is_attached_ && role().is_client; }
    bool is_open() const { return server_ != nullptr; }

    /// Who it is, for `status`.
    std::string client_name;
    int client_pid = 0;
    /// It has claimed its instance, and has not just probed it or been refused by it.
    bool is_placed = false;
    /// What carries it, in OpenTelemetry's words.
    std::string_view transport = "pipe";
    /// The trace of the HTTP request whose body is being received.
    TraceContext carrier;
    /// How far `UsageMeter` has got with it. One of our own begins as `fully`.
    enum class Counted : std::uint8_t { not_yet, awaiting_profile, as_asleep, fully };
    Counted counted = Counted::not_yet;
    policy::ListGauge list_gauge;

private:
    bool take(const mcp::Line& line, routing::StreamId stream, Instant now);
    bool find_instance(const mcp::Line& line, routing::StreamId stream);
    void place(const mcp::Message& request, routing::StreamId stream);
    void move();
    void join(Instance& instance);
    void detach(routing::Abort abort);

    Client& client_;
    Server* server_;
    std::string workspace_;
    Kind kind_;
    io::FaultBoundary faults_;
    io::Task close_;
    io::Task move_;
    SessionId id_;
    Instance* instance_ = nullptr;
    bool is_attached_ = false;  ///< whatever it says
    int lines_to_search_ = 3;   ///< for its name, which may come after a ping or a probe
    Reason closing_ = Reason::none;
    std::string why_closing_;
};

using SessionsById = std::map<SessionId, Session*>;

}  // namespace mcpvisor::supervisor
