#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/io/stream.hpp"

namespace mcpvisor::telemetry {

/// Our stderr. When nobody reads it, lines are dropped and counted; it never holds anything up.
class Stderr : Pinned {
public:
    struct Style {
        Severity least = Severity::info;
        bool colour = false;
    };

    /// Each line that is dropped is counted in `all_dropped` too.
    Stderr(io::Loop& loop, Style style, std::uint64_t& all_dropped);
    /// Writes what can be written without waiting.
    ~Stderr();

    /// One line: the server's name, then the event's text.
    void show(const Event& event);
    /// `line` must be printable.
    void print(std::string_view line);
    /// Lines go there instead, until it is given an empty function.
    void divert(std::function<void(std::string_view line)> take) { diversion_ = std::move(take); }
    bool is_flushed() const { return stream_.queued() == 0; }

private:
    void admit_drops();

    Style style_;
    io::Stream stream_;
    std::function<void(std::string_view)> diversion_;
    std::uint64_t dropped_ = 0;
    std::uint64_t& all_dropped_;
};

}  // namespace mcpvisor::telemetry
