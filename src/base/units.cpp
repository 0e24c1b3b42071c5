#include "mcpvisor/base/units.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor {
namespace {

struct Unit {
    std::string_view name;
    double factor;
};

constexpr std::array nanoseconds_in{Unit{"ms", 1e6},   Unit{"s", 1e9},    Unit{"m", 60e9},
                                    Unit{"min", 60e9}, Unit{"h", 3600e9}, Unit{"d", 86400e9}};
constexpr std::array bytes_in{Unit{"b", 1},     Unit{"kb", 1e3},  Unit{"mb", 1e6}, Unit{"gb", 1e9},
                              Unit{"kib", kib}, Unit{"mib", mib}, Unit{"gib", gib}};

std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
    text = trim(text);
    const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
    double number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc{} || end != digits.end()) {
        return std::nullopt;
    }
    const auto name = lowercase(trim(text.substr(digits.size())));
    for (const Unit& unit : units) {
        if (unit.name == name) {
            return number * unit.factor;
        }
    }
    return std::nullopt;
}

Error not_a(std::string_view text, std::string_view expectation, const std::string& fix) {
    return {fmt::format("'{}' is not {}", printable(text), expectation), fix, ExitStatus::usage};
}

std::string rounded(double number, std::string_view unit) {
    const double tenths = std::round(number * 10) / 10;
    return fmt::format("{} {}", number < 10 ? tenths : std::round(number), unit);
}

}  // namespace

Duration parse_duration(std::string_view text) {
    constexpr double year = 365 * 86400e9;
    const auto nanoseconds = parse_quantity(text, nanoseconds_in);
    if (!nanoseconds) {
        throw not_a(text, "a duration", "give a number with a unit, such as 500ms, 2s or 5m");
    }
    if (*nanoseconds > year) {
        throw not_a(text, "a usable duration", "the longest is 365d");
    }
    return Duration(std::llround(*nanoseconds));
}

std::size_t parse_size(std::string_view text) {
    const auto bytes = parse_quantity(text, bytes_in);
    if (!bytes) {
        throw not_a(text, "a size", "give a number with a unit, such as 512KiB or 64MiB");
    }
    if (*bytes > 1024.0 * gib) {
        throw not_a(text, "a usable size", "the largest is 1024GiB");
    }
    return static_cast<std::size_t>(*bytes);
}

unsigned parse_count(std::string_view text) {
    auto digits = trim(text);
    digits.remove_suffix(digits.ends_with(".0") ? 2 : 0);  // as some serialisers write numbers
    if (const auto count = parse_integer<unsigned>(digits)) {
        return *count;
    }
    throw not_a(text, "a count", "give a whole number, such as 10");
}

std::string format_duration(Duration duration) {
    const double seconds = std::chrono::duration<double>(duration).count();
    if (seconds < 0.9995) {
        return fmt::format("{} ms", std::llround(seconds * 1000));
    }
    if (duration <= 2min) {
        return rounded(seconds, "s");
    }
    if (duration < 2h) {
        return rounded(seconds / 60, "min");
    }
    return duration < 48h ? rounded(seconds / 3600, "h") : rounded(seconds / 86400, "d");
}

std::string format_size(std::size_t bytes) {
    const auto number = static_cast<double>(bytes);
    if (bytes < kib) {
        return rounded(number, "B");
    }
    if (bytes < mib) {
        return rounded(number / kib, "KiB");
    }
    return bytes < gib ? rounded(number / mib, "MiB") : rounded(number / gib, "GiB");
}

}  // namespace mcpvisor
