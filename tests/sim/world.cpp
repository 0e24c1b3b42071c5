#include "world.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::sim {

/// SplitMix64: the standard distributions differ between libraries, and a seed must not.
unsigned World::below(std::size_t bound) {
    std::uint64_t bits = dice_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
    return static_cast<unsigned>((bits ^ bits >> 31U) % bound);
}

Duration World::up_to(Duration longest) {
    const auto scale = longest / 1us >> below(12);
    return below(scale + 1) * 1us;
}

void World::at(Instant due, std::function<void()> action) {
    agenda_.emplace(due, std::move(action));
}

void World::within(Duration longest, std::function<void()> action) {
    at(now + up_to(longest), std::move(action));
}

void World::do_next() {
    agenda_.extract(agenda_.begin()).mapped()();
}

void World::trace(std::string_view who, std::string_view what, std::string_view detail) const {
    if (traces_) {
        fmt::print("{:11.6f} {:<10} {} {}\n", std::chrono::duration<double>(now - dawn).count(),
                   who, what, printable(shorten(detail, 240)));
    }
}

Errand* World::errand_of(const mcp::Message& message) {
    const auto index = parse_integer<std::size_t>(json::member(message.body, "n"));
    return index ? &errands.at(*index) : nullptr;
}

}  // namespace mcpvisor::sim
