#include "mcpvisor/telemetry/stderr.hpp"

#include <fmt/core.h>

#include <array>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"

namespace mcpvisor::telemetry {

Stderr::Stderr(io::Loop& loop, Style style, std::uint64_t& all_dropped)
    : style_(style),
      stream_(loop, io::standard_error, {.drained = [this] { admit_drops(); }}),
      all_dropped_(all_dropped) {}

Stderr::~Stderr() {
    stream_.close();
}

void Stderr::show(const Event& event) {
    if (event.severity < style_.least) {
        return;
    }
    const auto name = event.server.empty() ? "mcpvisor" : printable(event.server);
    constexpr std::array colours{Colour::faint, Colour::cyan, Colour::yellow, Colour::red};
    const auto colour =
        style_.colour ? colours.at(static_cast<std::size_t>(event.severity)) : Colour::none;
    print(fmt::format("{} {}", paint(name + ":", colour), event.text));
}

void Stderr::print(std::string_view line) {
    constexpr std::size_t longest_queue = 2 * mib;
    if (diversion_) {
        diversion_(line);
    } else if (stream_.queued() > longest_queue) {
        ++dropped_;
        ++all_dropped_;
    } else {
        stream_.write_line({&line, 1});
    }
}

void Stderr::admit_drops() {
    if (dropped_ > 0) {
        print(fmt::format("mcpvisor: dropped {} lines while stderr was not being read",
                          std::exchange(dropped_, 0)));
    }
}

}  // namespace mcpvisor::telemetry
