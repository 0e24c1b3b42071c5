#include "losses.hpp"

#include <algorithm>
#include <array>

namespace mcpvisor::sim {

void Losses::note_sent(const Errand& errand) {
    has_called_ |= mcp::is_call(errand.method);
    has_called_tool_ |= errand.is_stateful();
}

void Losses::note_told() {
    *this = {};
}

void Losses::note_end(const lifecycle::Ending& ending) {
    constexpr std::array asked_for{Reason::requested, Reason::file_changed, Reason::config_changed,
                                   Reason::shutdown};
    if (std::ranges::find(asked_for, ending.reason) == asked_for.end()) {
        may_hear_ |= has_called_;
        must_hear_ |= has_called_tool_;
    }
    has_called_ = has_called_tool_ = false;
}

void Losses::check_result(bool has_note) {
    require(has_note || !must_hear_, "losses", "a call ran on a fresh process in silence");
    require(!has_note || may_hear_, "losses", "a note of a loss that there wasn't, or a second");
    may_hear_ = must_hear_ = false;
}

}  // namespace mcpvisor::sim
