#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

// nlohmann/json as the second opinion on JSON.
namespace mcpvisor::fuzz {

using Json = nlohmann::json;

/// `is_discarded` unless the text is strictly JSON.
inline Json parse_strictly(std::string_view text) {
    // The library takes a NUL for the end of the text.
    return text.find('\0') == std::string_view::npos ? Json::parse(text, nullptr, false)
                                                     : Json(Json::value_t::discarded);
}

/// Null if there is none.
inline const Json& member_of(const Json& object, std::string_view key) {
    static const Json null;
    const auto found = object.find(key);
    return found == object.end() ? null : *found;
}

/// Whether `found` is the text of that member, or is empty as there is none.
inline bool is_member(std::string_view found, const Json& object, std::string_view key) {
    return object.contains(key) ? parse_strictly(found) == member_of(object, key) : found.empty();
}

}  // namespace mcpvisor::fuzz
