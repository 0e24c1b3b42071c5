#include "mcpvisor/wire/connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/platform/peer_identity.hpp"
#include "parser.hpp"

namespace mcpvisor::wire {
namespace {

constexpr Duration least_patience = 1s;
constexpr Duration most_patience = 60s;
constexpr Duration longest_silence = 15s;

}  // namespace

Connection::Connection(io::Loop& loop, io::Fd socket, Host& host)
    : host_(host),
      socket_(socket.get()),
      faults_(loop,
              [this](std::string_view what) {
                  lose();
                  host_.on_fault(what);
              }),
      stream_(faults_.scope(), std::move(socket),
              {.data = [this](std::string_view bytes) { on_data(bytes); },
               .end = [this] { on_end(); },
               .broken = [this] { lose(); },
               .drained = [this] { on_drained(); }}),
      deadline_(faults_.scope(), [this] { on_deadline(); }),
      stall_(faults_.scope(), [this] { check_progress(); }),
      parser_(std::make_unique<Parser>()),
      patience_(most_patience) {
    platform::set_peer_timeout(socket_, patience_);
    enter(Phase::head);
}

Connection::~Connection() {
    stream_.close();
}

Duration Connection::time_allowed() const {
    switch (phase_) {
    case Phase::idle: return 120s;  // longer than clients and proxies keep theirs
    case Phase::head: return 10s;
    case Phase::body: return 120s;
    case Phase::answering: return longest_silence;
    case Phase::streaming: return std::min(longest_silence, patience_);
    case Phase::lingering: return 5s;
    case Phase::flushing:  // `stall_` watches over it
    case Phase::closed: break;
    }
    return {};
}

void Connection::enter(Phase phase) {
    phase_ = phase;
    const Duration allowed = time_allowed();
    allowed > 0s ? deadline_.set_after(allowed) : deadline_.set(never);
}

void Connection::on_deadline() {
    if (phase_ == Phase::answering) {
        open_events();
    } else if (phase_ == Phase::streaming) {
        // A peer that has vanished is found only by writing to it.
        write_chunk(":\n\n", {}, {});
        enter(Phase::streaming);
    } else if (phase_ == Phase::head || phase_ == Phase::body) {
        refuse(Status::request_timeout);
    } else {
        close();
    }
}

void Connection::on_data(std::string_view bytes) {
    if (phase_ == Phase::lingering) {
        return;
    }
    std::string_view input = unread_.append(bytes);
    while (parse(input)) {
    }
    unread_.erase(0, unread_.size() - input.size());
    if (unread_.empty()) {
        unread_.shrink_to_fit();
    }
    stream_.pause(phase_ > Phase::body && unread_.size() > longest_head);
}

/// Returns whether there may be more to do.
bool Connection::parse(std::string_view& input) {
    if (phase_ == Phase::idle) {
        // Some clients end a body with a line break that they haven't counted.
        input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
        if (!input.empty()) {
            enter(Phase::head);
        }
    }
    if (phase_ != Phase::head && phase_ != Phase::body) {
        return false;
    }
    switch (parser_->read(input)) {
    case Parser::Progress::has_head:
        wants_body_ = parser_->request().method != "HEAD";
        takes_events_ = parser_->request().accepts(events_type);
        host_.on_head(*this, parser_->request());
        return true;
    case Parser::Progress::has_request:
        enter(Phase::answering);
        host_.on_request(*this, std::move(parser_->request()));
        break;
    case Parser::Progress::failed: refuse(parser_->failure()); break;
    case Parser::Progress::needs_more: break;
    }
    return false;
}

void Connection::read_body(std::size_t limit) {
    longest_body_ = limit;
    const auto expectation = parser_->request().field("expect");
    if (!parser_->limit_body(limit)) {
        refuse(Status::content_too_large);
    } else if (expectation && lowercase(*expectation) != "100-continue") {
        refuse(Status::expectation_failed);
    } else {
        if (expectation && !parser_->is_http_1_0()) {
            stream_.write("HTTP/1.1 100 Continue\r\n\r\n");
        }
        enter(Phase::body);
    }
}

void Connection::refuse(Status status) {
    const auto limit = status == Status::content_too_large
                           ? fmt::format(": the limit is {}", format_size(longest_body_))
                           : "";
    respond(status, text_type, fmt::format("{}{}\n", phrase_of(status), limit));
}

void Connection::attend(Handlers handlers, Duration patience) {
    handlers_ = std::move(handlers);
    patience = std::clamp(patience, least_patience, most_patience);
    if (std::exchange(patience_, patience) != patience) {
        platform::set_peer_timeout(socket_, patience);
    }
}

void Connection::add_field(std::string_view name, std::string_view value) {
    fields_.append(name).append(": ").append(value).append("\r\n");
}

std::string Connection::make_head(Status status) {
    add_field("Cache-Control", "no-store");
    if (!parser_->keeps_alive()) {
        add_field("Connection", "close");
    }
    return fmt::format("HTTP/1.1 {} {}\r\n{}\r\n", static_cast<int>(status), phrase_of(status),
                       std::exchange(fields_, {}));
}

void Connection::respond(Status status, std::string_view type, Pieces body) {
    if (!type.empty()) {
        add_field("Content-Type", type);
    }
    if (status != Status::no_content) {
        add_field("Content-Length", std::to_string(size_of(body)));
    }
    const auto head = make_head(status);
    std::vector<std::string_view> pieces{head};
    if (wants_body_) {
        pieces.insert(pieces.end(), body.begin(), body.end());
    }
    write(pieces);
    end_response();
}

void Connection::open_events() {
    if (phase_ != Phase::answering || !takes_events_) {
        return;
    }
    add_field("Content-Type", events_type);
    add_field("X-Accel-Buffering", "no");
    if (!parser_->is_http_1_0()) {
        add_field("Transfer-Encoding", "chunked");
    }
    stream_.write(make_head(Status::ok));
    enter(Phase::streaming);
}

void Connection::send_event(std::string_view name, Pieces data) {
    if (!takes_events_) {
        return;
    }
    open_events();
    const auto before = fmt::format("event: {}\ndata: ", name);
    const auto breaks_line = [](std::string_view piece) {
        return contains(piece, "\r") || contains(piece, "\n");
    };
    if (std::ranges::any_of(data, breaks_line)) {
        write_chunk(before + on_one_line(concatenate(data)), {}, "\n\n");
    } else {
        write_chunk(before, data, "\n\n");
    }
}

void Connection::end_events() {
    if (!takes_events_) {
        respond(Status::accepted);
        return;
    }
    open_events();
    write_chunk({}, {}, {});
    end_response();
}

void Connection::write_chunk(std::string_view before, Pieces data, std::string_view after) {
    const bool is_framed = !parser_->is_http_1_0();
    const auto size =
        is_framed ? fmt::format("{:x}\r\n", before.size() + size_of(data) + after.size()) : "";
    std::vector<std::string_view> pieces{size, before};
    pieces.insert(pieces.end(), data.begin(), data.end());
    pieces.insert(pieces.end(), {after, is_framed ? "\r\n" : ""});
    write(pieces);
}

void Connection::write(Pieces pieces) {
    if (!stall_.is_set()) {
        written_ = stream_.written();
        stall_.set_after(patience_);
    }
    stream_.write(pieces);
}

void Connection::end_response() {
    handlers_ = {};
    enter(Phase::flushing);
}

void Connection::tell_flushed() {
    if (const auto flushed = std::exchange(flushed_, {})) {
        flushed();
    }
}

void Connection::check_progress() {
    if (std::exchange(written_, stream_.written()) == stream_.written()) {
        lose();
    } else {
        stall_.set_after(patience_);
    }
}

/// The next request is read only now, so a peer that never reads can't make us queue for it.
void Connection::on_drained() {
    stall_.set(never);
    tell_flushed();
    if (phase_ != Phase::flushing) {
        if (const auto drained = handlers_.drained) {
            drained();
        }
    } else if (is_peer_done_) {
        close();
    } else if (parser_->keeps_alive()) {
        parser_ = std::make_unique<Parser>();
        wants_body_ = true;
        enter(Phase::idle);
        on_data({});
    } else {
        stream_.finish_writing();
        enter(Phase::lingering);
        stream_.pause(false);
    }
}

/// Nothing tells a peer that has only stopped sending from one that has left.
void Connection::on_end() {
    is_peer_done_ = true;
    if (phase_ != Phase::flushing) {
        lose();
    }
}

void Connection::lose() {
    const auto lost = std::exchange(handlers_.lost, {});
    close();
    if (lost) {
        lost();
    }
}

void Connection::close() {
    if (phase_ != Phase::closed) {
        enter(Phase::closed);
        stall_.set(never);
        handlers_ = {};
        stream_.close();
        host_.on_closed(*this);
        tell_flushed();
    }
}

}  // namespace mcpvisor::wire
