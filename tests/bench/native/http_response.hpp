#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct HttpResponse {
    std::string session;
    std::string body;  ///< without its chunks' framing
    bool is_event_stream = false;

    /// Adds views of `body`.
    void list_messages(std::vector<std::string_view>& messages) const;
};

/// Nothing until `bytes` hold all of it. Throws unless its status is 2xx.
std::optional<HttpResponse> parse_response(std::string_view bytes);

}  // namespace bench
