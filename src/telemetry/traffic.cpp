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
    routing::Request names;
    names.note_names(message);
    const bool is_response = message.kind == mcp::Message::Kind::response;
    return {.kind = kind_of(message),
            .id = message.id,
            .method = std::move(names.method_name),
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

Traffic Traffic::to_client(const mcp::Message& message, const routing::Request* answered,
                           Instant now) {
    Traffic traffic = traffic_of(message);
    if (answered == nullptr) {
        return traffic;
    }
    traffic.kind = "response";
    traffic.id = answered->id;
    // One that arrived while nobody was looking has kept no names.
    traffic.method = answered->method_name.empty() && answered->method != mcp::Method::other
                         ? mcp::name_of(answered->method)
                         : answered->method_name;
    traffic.subject = answered->subject;
    traffic.latency = now - answered->arrived;
    traffic.outcome = traffic.outcome.value_or(routing::Outcome{routing::Outcome::Kind::cancelled});
    return traffic;
}

}  // namespace mcpvisor::telemetry
