#include "http_response.hpp"

#include <strings.h>

#include <charconv>
#include <stdexcept>

namespace bench {
namespace {

/// Removes the first line from `text`, and returns it without its ending.
std::string_view take_line(std::string_view& text) {
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return line;
}

/// `name` ends with a colon and a space.
std::string_view header(std::string_view head, std::string_view name) {
    while (!head.empty()) {
        const auto line = take_line(head);
        if (line.size() >= name.size() &&
            strncasecmp(&line.front(), &name.front(), name.size()) == 0) {
            return line.substr(name.size());
        }
    }
    return {};
}

std::size_t size_from(std::string_view digits, int base) {
    std::size_t size = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), size, base).ec !=
        std::errc()) {
        throw std::runtime_error("a response or chunk has no length");
    }
    return size;
}

/// Returns whether the last chunk has come.
bool join_chunks(std::string_view chunks, std::string& body) {
    while (chunks.find('\n') != std::string_view::npos) {
        const auto size = size_from(take_line(chunks), 16);
        if (chunks.size() < size + 2) {
            break;
        }
        if (size == 0) {
            return true;
        }
        body.append(chunks.substr(0, size));
        chunks.remove_prefix(size + 2);
    }
    return false;
}

}  // namespace

void HttpResponse::list_messages(std::vector<std::string_view>& messages) const {
    if (!is_event_stream) {
        messages.emplace_back(body);
        return;
    }
    for (std::string_view rest = body; !rest.empty();) {
        if (const auto line = take_line(rest); line.starts_with("data:")) {
            messages.push_back(line.substr(5));
        }
    }
}

std::optional<HttpResponse> parse_response(std::string_view bytes) {
    const auto head_size = bytes.find("\r\n\r\n");
    if (head_size == std::string_view::npos) {
        return {};
    }
    if (!bytes.starts_with("HTTP/1.1 2")) {
        throw std::runtime_error("refused: " + std::string(bytes));
    }
    const auto head = bytes.substr(0, head_size);
    const auto rest = bytes.substr(head_size + 4);
    HttpResponse response;
    if (header(head, "Transfer-Encoding: ") == "chunked") {
        if (!join_chunks(rest, response.body)) {
            return {};
        }
    } else if (rest.size() < size_from(header(head, "Content-Length: "), 10)) {
        return {};
    } else {
        response.body = rest;
    }
    response.session = header(head, "Mcp-Session-Id: ");
    response.is_event_stream = header(head, "Content-Type: ").starts_with("text/event-stream");
    return response;
}

}  // namespace bench
