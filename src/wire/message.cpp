#include "mcpvisor/wire/message.hpp"

#include <fmt/core.h>

#include <array>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::wire {
namespace {

std::string without_parameters(std::string_view media_type) {
    return lowercase(trim(media_type.substr(0, media_type.find(';'))));
}

bool has_zero_quality(std::string_view range) {
    for (const auto parameter : split(range, "; \t")) {
        if (parameter.starts_with("q=") || parameter.starts_with("Q=")) {
            return parameter.find_first_not_of("0.", 2) == std::string_view::npos;
        }
    }
    return false;
}

}  // namespace

std::string_view phrase_of(Status status) {
    switch (status) {
    case Status::ok: return "OK";
    case Status::accepted: return "Accepted";
    case Status::no_content: return "No Content";
    case Status::bad_request: return "Bad Request";
    case Status::unauthorized: return "Unauthorized";
    case Status::forbidden: return "Forbidden";
    case Status::not_found: return "Not Found";
    case Status::method_not_allowed: return "Method Not Allowed";
    case Status::not_acceptable: return "Not Acceptable";
    case Status::request_timeout: return "Request Timeout";
    case Status::conflict: return "Conflict";
    case Status::content_too_large: return "Content Too Large";
    case Status::unsupported_media_type: return "Unsupported Media Type";
    case Status::expectation_failed: return "Expectation Failed";
    case Status::fields_too_large: return "Request Header Fields Too Large";
    case Status::not_implemented: return "Not Implemented";
    case Status::unavailable: return "Service Unavailable";
    }
    return {};
}

std::optional<std::string_view> Request::field(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

bool Request::accepts(std::string_view type) const {
    const auto ranges = split(field("accept").value_or("*/*"), ",");
    const auto family = fmt::format("{}/*", type.substr(0, type.find('/')));
    // The most specific range decides.
    for (const auto wanted : std::array<std::string_view, 3>{type, family, "*/*"}) {
        for (const auto range : ranges) {
            if (without_parameters(range) == wanted) {
                return !has_zero_quality(range);
            }
        }
    }
    return false;
}

bool Request::has_content_type(std::string_view type) const {
    return without_parameters(field("content-type").value_or("")) == type;
}

std::string on_one_line(std::string text) {
    for (const char line_break : {'\r', '\n'}) {
        for (auto at = text.find(line_break); at < text.size(); at = text.find(line_break, at)) {
            text[at] = ' ';
        }
    }
    return text;
}

}  // namespace mcpvisor::wire
