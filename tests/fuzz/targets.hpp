#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/id.hpp"

// Each target takes any bytes, and throws if our code breaks a rule on them. libFuzzer calls them
// through entry.cpp, and the unit suite with mutations of the files in seeds/.
namespace mcpvisor::fuzz {

/// Lines from a client or a server.
void check_scanner(std::string_view input);
/// A config's path on the first line, then its text, then a form feed and the text of `.env`.
void check_config(std::string_view input);
/// Lines on the control socket.
void check_control(std::string_view input);
/// What an HTTP client sends.
void check_http(std::string_view input);

inline void require(bool holds, std::string_view rule,
                    std::source_location place = std::source_location::current()) {
    if (!holds) {
        throw std::logic_error(std::string(place.file_name()) + ':' + std::to_string(place.line()) +
                               ": it should hold that " + std::string(rule));
    }
}

/// Choices that follow from a text alone, so that an input replays exactly.
class Dice {
public:
    explicit Dice(std::string_view seed) : state_(digest_of(seed)) {}

    std::size_t below(std::size_t bound) {
        state_ = digest_of("roll", state_);
        return static_cast<std::uint64_t>(state_) % bound;
    }

    /// As reads from a stream might cut it.
    std::vector<std::string_view> cut(std::string_view text) {
        const auto longest = std::size_t{1} << below(9);
        std::vector<std::string_view> pieces;
        for (; !text.empty(); text.remove_prefix(pieces.back().size())) {
            pieces.push_back(text.substr(0, 1 + below(longest)));
        }
        return pieces;
    }

private:
    Digest state_;
};

/// A copy with nothing around it, so that ASan sees a read of even one byte past either end.
class Fenced {
public:
    explicit Fenced(std::string_view text) : bytes_(text.begin(), text.end()) {}

    std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

private:
    std::vector<char> bytes_;
};

}  // namespace mcpvisor::fuzz
