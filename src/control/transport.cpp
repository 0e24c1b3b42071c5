#include "transport.hpp"

#include <utility>

#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::control {
namespace {

/// Past this, a caller's requests wait unread and its notifications are dropped.
constexpr std::size_t longest_queue = mib;
/// So that one caller can't keep the others waiting.
constexpr int requests_a_turn = 8;
/// For a caller to say its first word, or to take our last.
constexpr Duration longest_silence = 10s;

}  // namespace

Transport::Transport(io::Scope scope, io::Fd socket, std::uint64_t& dropped_lines,
                     Handlers handlers)
    : handlers_(std::move(handlers)),
      dropped_lines_(dropped_lines),
      stream_(scope, std::move(socket),
              {.data = [this](std::string_view bytes) { receive(bytes); },
               .end =
                   [this] {
                       has_ended_ = true;
                       receive("\n");
                   },
               .broken = handlers_.closed,
               .drained = [this] { on_drained(); }}),
      deadline_(scope, handlers_.closed),
      next_turn_(scope, [this] { receive({}); }) {
    deadline_.set_after(longest_silence);
}

void Transport::receive(std::string_view bytes) {
    std::string_view rest = unread_ += bytes;
    for (int count = 0; state_ == State::reading && stream_.queued() <= longest_queue; ++count) {
        if (count == requests_a_turn) {
            next_turn_.set_after(0s);
            break;
        }
        const auto line = framer_.next(rest);
        if (!line) {
            break;
        }
        auto message = mcp::scan(line->text);
        message.fault = line->is_outline ? mcp::Message::Fault::too_long : message.fault;
        handlers_.message(message);
    }
    unread_ = std::string(rest);
    stream_.pause(!unread_.empty());
    close_if_done();
}

void Transport::send(std::string_view line) {
    const auto valid = keeps_bytes_ ? std::nullopt : as_utf8(line);
    line = valid ? *valid : line;
    stream_.write_line({&line, 1});
}

bool Transport::has_room() {
    // Once one is dropped all are, until the caller has been told, so that it knows where the gap
    // is.
    const bool is_full =
        stream_.queued() > longest_queue || (dropped_ > 0 && state_ != State::handed_over);
    if (is_full) {
        ++dropped_;
        ++dropped_lines_;
    }
    return !is_full;
}

void Transport::notify(std::string_view method, std::string_view params) {
    if (has_room()) {
        send(notification(method, params));
    }
}

void Transport::on_drained() {
    if (dropped_ > 0) {
        notify("dropped", json::write({{"count", std::exchange(dropped_, 0)}}));
    }
    receive({});
}

void Transport::close_if_done() {
    if (!has_ended_ || state_ != State::reading || handlers_.is_busy()) {
        return;
    }
    if (unread_.empty() && stream_.queued() == 0) {
        handlers_.closed();
    } else if (!deadline_.is_set()) {
        deadline_.set_after(longest_silence);
    }
}

void Transport::resume() {
    state_ = State::reading;
    receive({});
}

Transport::Remainder Transport::hand_over() {
    state_ = State::handed_over;
    next_turn_.set(never);
    return {stream_, std::exchange(unread_, {}), has_ended_};
}

}  // namespace mcpvisor::control
