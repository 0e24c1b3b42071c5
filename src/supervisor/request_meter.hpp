#pragma once

#include "mcpvisor/routing/router.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/session.hpp"
#include "usage_meter.hpp"

namespace mcpvisor::supervisor {

/// Makes metrics, spans and counts of usage of one instance's requests.
class RequestMeter final : public routing::RequestObserver {
public:
    RequestMeter(io::Scope scope, Journal& journal, const routing::Router& router,
                 const lifecycle::Machine& machine, const SessionsById& sessions)
        : usage(journal.usage, machine),
          scope_(scope),
          journal_(journal),
          router_(router),
          sessions_(sessions) {}

    std::string began(routing::Request& request, const mcp::Message& message) override {
        auto& tracer = journal_.observers().tracer;
        if (request.is_from_server && tracer) {
            request.notes = std::make_unique<routing::Notes>(message);
            tracer->begin_from_server(*request.notes, message);
        }
        Session* const sender = counted_sender(request);
        if (sender == nullptr) {
            return {};
        }
        usage.note_request(*sender, request, message);
        ++journal_.metrics.in_flight;
        if (!tracer && !journal_.observers().want_traffic()) {
            return {};
        }
        request.notes = std::make_unique<routing::Notes>(message);
        request.notes->link = sender->carrier;
        return tracer ? tracer->begin(*request.notes, message) : std::string();
    }

    void found_in_profile(const routing::Request& request) override {
        if (Session* const sender = counted_sender(request)) {
            usage.note_profile(*sender);
        }
    }

    void ended(const routing::Request& request, routing::Outcome outcome) override {
        scope_.guard([&] {
            const bool is_counted = counted_sender(request) != nullptr;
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

    UsageMeter usage;

private:
    /// Our own requests are nobody's traffic. Nor is a handshake but a client's: another may even
    /// fail, just to find the era.
    Session* counted_sender(const routing::Request& request) const {
        const auto sender = sessions_.find(request.session);
        const bool is_counted =
            !request.is_from_server && sender != sessions_.end() &&
            (request.method != mcp::Method::initialize || sender->second->role().is_client);
        return is_counted ? sender->second : nullptr;
    }

    io::Scope scope_;
    Journal& journal_;
    const routing::Router& router_;
    const SessionsById& sessions_;
};

}  // namespace mcpvisor::supervisor
