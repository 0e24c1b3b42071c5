#pragma once

#include <string_view>

// Not a JSON parser: both ends of a benchmark know the other's compact, flat messages.

namespace bench {

/// What follows the first `key`, up to `end`. Empty if there is no `key`.
inline std::string_view between(std::string_view text, std::string_view key, char end) {
    const auto at = text.find(key);
    if (at == std::string_view::npos) {
        return {};
    }
    text.remove_prefix(at + key.size());
    return text.substr(0, text.find(end));
}

/// As it is spelt; empty for a notification. Sought from the end, where a long reply has it.
inline std::string_view id_of(std::string_view message) {
    constexpr std::string_view key = R"("id":)";
    const auto at = message.rfind(key);
    if (at == std::string_view::npos) {
        return {};
    }
    message.remove_prefix(at + key.size());
    std::size_t size = 0;
    while (size < message.size() && message[size] != ',' && message[size] != '}') {
        ++size;
    }
    return message.substr(0, size);
}

constexpr std::size_t large_size = 4 << 20;

}  // namespace bench
