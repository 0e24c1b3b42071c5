#include "mcpvisor/supervisor/request_meter.hpp"

namespace mcpvisor::supervisor {

/// Our own requests are nobody's traffic. Nor is a handshake but a client's: another may even fail,
/// just to find the era.
bool RequestMeter::is_counted(const routing::Request& request) const {
    const auto sender = sessions_.find(request.session);
    return !request.is_from_server && sender != sessions_.end() &&
           (request.method != mcp::Method::initialize || sender->second->role().is_client);
}

std::string RequestMeter::began(routing::Request& request, const mcp::Message& message) {
    auto& tracer = journal_.observers().tracer;
    if (request.is_from_server && tracer) {
        request.notes = std::make_unique<routing::Notes>(message);
        tracer->begin_from_server(*request.notes, message);
    }
    if (!is_counted(request)) {
        return {};
    }
    ++journal_.metrics.in_flight;
    if (!tracer && !journal_.observers().want_traffic()) {
        return {};
    }
    request.notes = std::make_unique<routing::Notes>(message);
    request.notes->link = sessions_.at(request.session)->carrier;
    return tracer ? tracer->begin(*request.notes, message) : std::string();
}

void RequestMeter::ended(const routing::Request& request, routing::Outcome outcome) {
    scope_.guard([&] {
        const bool is_counted = this->is_counted(request);
        if (is_counted) {
            --journal_.metrics.in_flight;
            journal_.metrics.count_request(request, outcome,
                                           scope_.loop().recently() - request.arrived);
        }
        if (auto& tracer = journal_.observers().tracer;
            tracer && (is_counted || request.is_from_server)) {
            tracer->end(request, outcome,
                        {.server = journal_.name(),
                         .redactor = journal_.redactor,
                         .transport = sessions_.at(request.session)->transport,
                         .agreed_version = router_.handshake.version()});
        }
    });
}

}  // namespace mcpvisor::supervisor
