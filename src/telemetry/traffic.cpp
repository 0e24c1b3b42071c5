#include "mcpvisor/telemetry/traffic.hpp"

namespace mcpvisor::telemetry {
namespace {

std::string_view kind_of(const mcp::Message& message) {
    if (message.fault != mcp::Message::Fault::none) {
        return "invalid";
    }
    if (message.kind == mcp::Message::Kind::response) {
        return "response";
    }
    return message.is_request() ? "request" : "notification";
}

Traffic traffic_of(const mcp::Message& message) {
    routing::Notes names(message);
    const bool is_response = message.kind == mcp::Message::Kind::response;
    return {.kind = kind_of(message),
            .id = message.id,
            .method = std::move(names.method),
            .subject = std::move(names.subject),
            .text = message.text,
            .outcome = is_response ? std::optional(routing::Outcome::of(message)) : std::nullopt};
}

}  // namespace

Traffic Traffic::from_client(const mcp::Message& message) {
    Traffic traffic = traffic_of(message);
    traffic.is_from_client = true;
    return traffic;
}

Traffic Traffic::to_client(const mcp::Message& message, const routing::Delivery& delivery,
                           Instant now) {
    Traffic traffic = traffic_of(message);
    const routing::Request* const answered = delivery.answered;
    if (answered == nullptr) {
        return traffic;
    }
    traffic.kind = "response";
    traffic.id = answered->id;
    if (answered->notes) {
        traffic.method = answered->notes->method;
        traffic.subject = answered->notes->subject;
    } else if (answered->method != mcp::Method::other) {  // it came while nobody was looking
        traffic.method = mcp::name_of(answered->method);
    }
    traffic.latency = now - answered->arrived;
    traffic.outcome = delivery.outcome;
    return traffic;
}

}  // namespace mcpvisor::telemetry
