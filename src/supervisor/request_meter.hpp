#pragma once

#include "mcpvisor/routing/router.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::supervisor {

/// Makes metrics and spans of one instance's requests.
class RequestMeter final : public routing::RequestObserver {
public:
    RequestMeter(io::Scope scope, Journal& journal, const routing::Router& router,
                 const SessionsById& sessions)
        : scope_(scope), journal_(journal), router_(router), sessions_(sessions) {}

    std::string began(routing::Request& request, const mcp::Message& message) override {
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

    void ended(const routing::Request& request, routing::Outcome outcome) override {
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

private:
    /// Our own requests are nobody's traffic. Nor is a handshake but a client's: another may even
    /// fail, just to find the era.
    bool is_counted(const routing::Request& request) const {
        const auto sender = sessions_.find(request.session);
        return !request.is_from_server && sender != sessions_.end() &&
               (request.method != mcp::Method::initialize || sender->second->role().is_client);
    }

    io::Scope scope_;
    Journal& journal_;
    const routing::Router& router_;
    const SessionsById& sessions_;
};

}  // namespace mcpvisor::supervisor
