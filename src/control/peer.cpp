#include "peer.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/process.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::uint64_t hello_id = 1;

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

Peer::Peer(io::Scope scope, std::string socket, io::Fd connected, Pid pid,
           const Client::Options& options, Handlers handlers)
    : socket_(std::move(socket)), pid_(pid), handlers_(std::move(handlers)), last_id_(hello_id) {
    line_.stream = std::make_unique<io::Stream>(
        scope, std::move(connected),
        io::Stream::Handlers{.data = [this](auto bytes) { receive(bytes); },
                             .end = [this] { end(); }});
    const auto hello = json::write({{"protocol", protocol_version},
                                    {"passive", options.is_passive},
                                    {"bytes", options.wants_bytes}});
    line_.stream->write(request(hello_id, "hello", hello) + "\n");
}

void Peer::call(std::string_view method, std::string_view params, Take take) {
    pending_.emplace(++last_id_, Pending{std::move(take), method == "server/attach"});
    line_.stream->write(request(last_id_, method, params) + "\n");
}

Answer Peer::silence_of(std::string socket, Pid pid) {
    return {
        std::move(socket), pid, Answer::Outcome::silent, "",
        std::make_exception_ptr(Error(fmt::format("the supervisor (pid {}) doesn't answer", pid),
                                      "is it stopped?", ExitStatus::timed_out))};
}

bool Peer::is_suspended() const {
    const auto process = platform::inspect_process(pid_);
    return process && process->is_stopped;
}

void Peer::receive(std::string_view bytes) {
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

void Peer::take_answer(const mcp::Message& message) {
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

Answer Peer::answer_of(const mcp::Message& message) const {
    Answer answer{socket_, pid_, Answer::Outcome::result, std::string(message.body)};
    if (!message.is_error) {
        return answer;
    }
    answer.outcome =
        mcp::has_code(message.body, leaving) ? Answer::Outcome::gone : Answer::Outcome::error;
    try {
        if (mcp::has_code(message.body, mcp::ErrorCode::no_such_method)) {
            throw Refusal(mcp::ErrorCode::no_such_method,
                          fmt::format("the supervisor (pid {}, version {}) is too old for this",
                                      pid_, version_),
                          "run mcpvisor shutdown if it is the daemon, or else restart its client");
        }
        throw_error(message.body);
    } catch (const Error&) {
        answer.failure = std::current_exception();
    }
    return answer;
}

void Peer::fail_all(const Answer& answer) {
    for (const auto& [id, call] : std::exchange(pending_, {})) {
        call.take(answer);
    }
}

void Peer::end() {
    line_.has_ended = true;
    if (is_attached_) {
        return;
    }
    handlers_.end();
    fail_all({socket_, pid_, Answer::Outcome::gone, "", std::make_exception_ptr(HungUp(pid_))});
}

void Peer::close() {
    line_.stream->close();
}

Line Peer::release() {
    line_.stream->set_handlers({});
    return std::move(line_);
}

}  // namespace mcpvisor::control
