#pragma once

#include <fmt/core.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "mcpvisor/control/client.hpp"
#include "mcpvisor/mcp/framer.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::control {

/// The `Client`'s connection to one supervisor: it pairs answers with requests.
class Peer : Pinned {
public:
    struct Handlers {
        std::function<void(const mcp::Message&)> notification;
        /// Destroy the peer with `Loop::dispose`.
        io::Callback end;
    };
    using Take = std::function<void(Answer)>;

    /// Sends `hello`, and doesn't wait for the answer.
    Peer(io::Scope scope, std::string socket, io::Fd connected, Pid pid,
         const Client::Options& options, Handlers handlers)
        : socket_(std::move(socket)), pid_(pid), handlers_(std::move(handlers)) {
        line_.stream = std::make_unique<io::Stream>(
            scope, std::move(connected),
            io::Stream::Handlers{.data = [this](auto bytes) { receive(bytes); },
                                 .end = [this] { end(); }});
        const auto hello = json::write({{"protocol", protocol_version},
                                        {"passive", options.is_passive},
                                        {"bytes", options.wants_bytes}});
        write("hello", hello);
    }

    /// `take` is called from the loop, when the supervisor answers or hangs up.
    void call(std::string_view method, std::string_view params, Take take) {
        pending_.emplace(write(method, params),
                         Pending{std::move(take), method == "server/attach"});
    }

    /// What stands for the answer that a request has not had in time.
    Answer silence() const {
        const Error error(fmt::format("the supervisor (pid {}) doesn't answer", pid_),
                          "is it stopped?", ExitStatus::timed_out);
        return {socket_, pid_, Answer::Outcome::silent, "", std::make_exception_ptr(error)};
    }

    Pid pid() const { return pid_; }

    bool is_suspended() const {
        const auto process = platform::inspect_process(pid_);
        return process && process->is_stopped;
    }

    void pause(bool paused) const { line_.stream->pause(paused); }

    /// Nothing is called after this.
    void close() const { line_.stream->close(); }

    Line release() {
        line_.stream->set_handlers({});
        return std::move(line_);
    }

private:
    static constexpr std::uint64_t hello_id = 1;

    struct Pending {
        Take take;
        bool attaches;
    };

    /// Returns its id.
    std::uint64_t write(std::string_view method, std::string_view params) {
        line_.stream->write(mcp::request(std::to_string(++last_id_), method, params) + "\n");
        return last_id_;
    }

    void receive(std::string_view bytes) {
        while (!is_attached_ && line_.stream->is_open()) {
            const auto line = framer_.next(bytes);
            if (!line) {
                return;
            }
            const auto message = mcp::scan(line->text);
            if (message.kind == mcp::Message::Kind::notification) {
                handlers_.notification(message);
            } else if (message.kind == mcp::Message::Kind::response) {
                take_answer(message);
            }
        }
        line_.unread += bytes;
        pause(true);
    }

    void take_answer(const mcp::Message& message) {
        const auto id = parse_integer<std::uint64_t>(message.id).value_or(0);
        if (const auto call = pending_.extract(id)) {
            is_attached_ = call.mapped().attaches && !message.is_error;
            call.mapped().take(answer_of(message));
        } else if (message.is_error) {
            fail_all(answer_of(message));  // the whole connection is turned away
        } else if (id == hello_id) {
            version_ = json::unquote(json::member(message.body, "version"));
        }
    }

    Answer answer_of(const mcp::Message& message) const {
        Answer answer{socket_, pid_, Answer::Outcome::result, std::string(message.body)};
        if (!message.is_error) {
            return answer;
        }
        answer.outcome =
            mcp::has_code(message.body, leaving) ? Answer::Outcome::gone : Answer::Outcome::error;
        try {
            if (mcp::has_code(message.body, mcp::ErrorCode::no_such_method)) {
                throw Refusal(
                    mcp::ErrorCode::no_such_method,
                    fmt::format("the supervisor (pid {}, version {}) is too old for this", pid_,
                                version_),
                    "run mcpvisor shutdown if it is the daemon, or else restart its client");
            }
            throw_error(message.body);
        } catch (const Error&) {
            answer.failure = std::current_exception();
        }
        return answer;
    }

    void fail_all(const Answer& answer) {
        for (const auto& [id, call] : std::exchange(pending_, {})) {
            call.take(answer);
        }
    }

    void end() {
        line_.has_ended = true;
        if (is_attached_) {
            return;
        }
        handlers_.end();
        fail_all({socket_, pid_, Answer::Outcome::gone, "", std::make_exception_ptr(HungUp(pid_))});
    }

    std::string socket_;
    Pid pid_;
    Handlers handlers_;
    std::string version_ = "unknown";
    mcp::Framer framer_{256 * mib};
    std::map<std::uint64_t, Pending> pending_;
    std::uint64_t last_id_ = 0;
    Line line_;
    bool is_attached_ = false;  ///< what comes now is MCP, for the line's next owner
};

}  // namespace mcpvisor::control
