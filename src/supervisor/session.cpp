#include "mcpvisor/supervisor/session.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/supervisor/server.hpp"

namespace mcpvisor::supervisor {
namespace {

/// A log message or progress, for a session that prints it.
std::string masked_for_printing(std::string text, const secrets::Redactor& redactor) {
    for (const std::string_view key : {"data", "message"}) {
        const auto words = json::text_of(json::find(text, {"params", key}));
        if (const auto masked = redactor.redact(words); masked != words) {
            text = json::with(text, {"params", key}, mcp::quote_text(masked));
        }
    }
    return text;
}

std::string client_name_in(const mcp::Message& request) {
    const auto who = request.method == mcp::Method::initialize
                         ? json::member(request.body, "clientInfo")
                         : json::member(request.meta, mcp::meta::client);
    return shorten(printable(json::unquote(json::member(who, "name"))), 64);
}

bool is_usable_request(const mcp::Message& message) {
    return message.fault == mcp::Message::Fault::none && message.is_request();
}

}  // namespace

Session::Session(Server& server, Client& client, std::string workspace, Kind kind)
    : client_(client),
      server_(&server),
      workspace_(std::move(workspace)),
      kind_(kind),
      faults_(server.loop(),
              [this](std::string_view what) {
                  if (is_open()) {
                      server_->journal().report(
                          notice(Severity::error, Reason::system,
                                 fmt::format("closed a session after a fault: {}", what)));
                      close(Reason::system,
                            fmt::format("lost this session to a fault in mcpvisor: {}", what));
                  }
              }),
      close_(faults_.scope(), [this] { close(closing_, why_closing_); }),
      move_(faults_.scope(), [this] { move(); }),
      id_(server.add_session(*this)) {
    if (kind_ != Kind::one_request) {
        server.journal().report({.kind = Event::Kind::session_opened,
                                 .reason = Reason::requested,
                                 .severity = Severity::detail,
                                 .text = fmt::format("session {} opened", id_.value),
                                 .session = id_});
    }
}

Session::~Session() {
    if (is_open()) {
        detach({});
        server_->remove_session(*this);
    }
}

void Session::attach(Instance& instance) {
    join(instance);
    is_attached_ = true;
}

void Session::join(Instance& instance) {
    instance.join(id_, *this, kind_);
    instance_ = &instance;
}

void Session::detach(routing::Abort abort) {
    if (instance_ != nullptr) {
        instance_->leave(id_, abort, kind_ == Kind::one_request && is_placed);
        instance_ = nullptr;
    }
}

bool Session::receive(const Lines& next, routing::StreamId stream) {
    if (!is_open()) {
        return false;
    }
    bool has_taken_all = true;
    faults_.scope().guard([&] {
        server_->catch_up();
        const Instant now = server_->loop().now();
        while (const auto line = next()) {
            has_taken_all &= take(*line, stream, now);
        }
        if (instance_ != nullptr) {
            instance_->received(id_);
        }
    });
    return has_taken_all;
}

bool Session::take(const mcp::Line& line, routing::StreamId stream, Instant now) {
    if (const Observers& observers = server_->journal().observers(); observers.want_traffic()) {
        mcp::unpack(line, [&](const mcp::Message& message) {
            observers.tell_traffic(*this, telemetry::Traffic::from_client(message));
        });
    }
    if (closing_ != Reason::none) {
        return false;
    }
    if (!is_attached_ && !is_placed && !find_instance(line, stream)) {
        return true;
    }
    if (is_attached_ && client_name.empty() && lines_to_search_ > 0) {
        --lines_to_search_;
        mcp::unpack(line, [&](const auto& message) { client_name = client_name_in(message); });
    }
    if (!client_.can_pause() && !instance_->flow().has_room_for(id_)) {
        return false;
    }
    instance_->relay().sessions().receive(id_, line, stream, now);
    return true;
}

/// Returns false if the line has been dealt with.
bool Session::find_instance(const mcp::Line& line, routing::StreamId stream) {
    const auto answer = [&](std::string_view text) { deliver({{&text, 1}, stream, true}); };
    // A ping needs no process, unless it comes in a batch with a request that does.
    bool needs_process = false;
    mcp::unpack(line, [&](const mcp::Message& message) {
        needs_process |= is_usable_request(message) && message.method != mcp::Method::ping;
    });
    bool is_first = true;
    bool is_answered = false;
    mcp::unpack(line, [&](const mcp::Message& message) {
        if (instance_ == nullptr && message.fault != mcp::Message::Fault::none) {
            answer(mcp::rejection(message, server_->definition().settings.max_message));
        }
        if (!is_usable_request(message)) {
            return;
        }
        if (!needs_process) {
            answer(mcp::result(message.id, "{}"));
            is_answered = true;
        } else if (message.method != mcp::Method::ping && std::exchange(is_first, false)) {
            place(message, stream);
        }
    });
    return instance_ != nullptr && !is_answered;
}

/// One that has probed stays where it is if it goes on in that era, and nobody has claimed the
/// process for the other.
void Session::place(const mcp::Message& request, routing::StreamId stream) {
    auto signature = server_->signature_of(request, workspace_, kind_);
    const bool stays = instance_ != nullptr && signature.era == mcp::Era::modern &&
                       instance_->status().usage.signature.value_or(signature) == signature;
    if (!stays) {
        client_name = client_name_in(request);
        detach({"was asked for a handshake instead", routing::Outcome::Kind::cancelled});
        const auto [instance, refusal] = server_->place(request, signature);
        if (instance == nullptr) {
            deliver({std::array{std::string_view(refusal)}, stream, true});
            return;
        }
        join(*instance);
    }
    is_placed = request.method != mcp::Method::discover;
    if (is_placed) {
        instance_->claim(std::move(signature));
    }
}

void Session::move() {
    if (instance_ == nullptr || !instance_->relay().sessions().is_misplaced(id_)) {
        return;
    }
    Instance& old = *instance_;
    auto signature = old.status().usage.signature.value_or(policy::Signature{});
    auto move = old.relay().sessions().move_out(id_);
    detach({"had not answered when this client's roots took it to another process",
            routing::Outcome::Kind::server_failed});
    Instance* const next =
        server_->place_by_roots(signature, move.belongings.roots.value_or(Digest{}));
    join(next != nullptr ? *next : old);
    instance_->claim(std::move(signature));
    instance_->relay().sessions().move_in(id_, std::move(move));
    if (next == nullptr) {
        old.relay().sessions().turn_away(
            id_,
            "has all the processes that it may have, and none with this client's roots; "
            "close a client");
    }
    client_.pause(false);  // the old instance may have paused it
    instance_->received(id_);
}

void Session::deliver(const routing::Delivery& delivery) {
    if (closing_ == Reason::overflow) {
        return;
    }
    // A server's only client slows it down instead.
    if (client_.queued() > queue_limit(server_->definition().settings) &&
        (instance_ == nullptr || instance_->relay().router().clients.only() != id_)) {
        close_soon(Reason::overflow, {});
        return;
    }
    faults_.scope().guard([&] {
        if (const Observers& observers = server_->journal().observers(); observers.want_traffic()) {
            const auto text = concatenate(delivery.pieces);
            observers.tell_traffic(*this, telemetry::Traffic::to_client(mcp::scan(text), delivery,
                                                                        server_->loop().now()));
        }
        if (!role().prints_logs || delivery.is_final) {
            client_.deliver(delivery);
            return;
        }
        const auto masked = masked_for_printing(concatenate(delivery.pieces), server_->redactor());
        client_.deliver({std::array{std::string_view(masked)}, delivery.stream});
    });
}

void Session::drained() {
    if (instance_ != nullptr) {
        instance_->flow().regulate();
    }
}

void Session::finish() {
    instance_ == nullptr ? close(Reason::end_of_input) : instance_->finish(id_);
}

void Session::close_soon(Reason reason, std::string why) {
    why_closing_ = std::move(why);
    closing_ = reason;
    close_.schedule();
}

void Session::close(Reason reason, std::string_view why) {
    if (!is_open()) {
        return;
    }
    using enum routing::Outcome::Kind;
    Instance* const left = instance_;
    detach({why, why.empty() || reason == Reason::requested ? connection_closed : server_failed});
    Server& server = *std::exchange(server_, nullptr);
    server.remove_session(*this);
    if (left != nullptr && kind_ == Kind::conversation && reason != Reason::unused) {
        server.see_listing_through(*left);
    }

    const bool has_overflowed = reason == Reason::overflow;
    if (kind_ != Kind::one_request || has_overflowed) {
        const auto usual = reason == Reason::expired ? Severity::info : Severity::detail;
        server.journal().report(
            {.kind = Event::Kind::session_closed,
             .reason = reason,
             .severity = has_overflowed ? Severity::warning : usual,
             .text = fmt::format("session {} closed ({})", id_.value,
                                 has_overflowed ? "its client stopped reading" : to_string(reason)),
             .session = id_});
    }
    client_.on_closed(reason);
}

}  // namespace mcpvisor::supervisor
