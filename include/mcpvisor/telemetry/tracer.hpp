#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/mcp/message.hpp"
#include "mcpvisor/routing/request.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::telemetry {

class Exporter;
class Sampler;

/// Makes spans of requests and restarts. A request carries its own span and is made into JSON only
/// at its end, so there is no table of open spans that could leak.
class Tracer : Pinned {
public:
    struct Destinations {
        std::optional<std::string> file;
        std::optional<std::string> endpoint;
    };

    /// Where a request took place.
    struct Setting {
        std::string_view server;
        const secrets::Redactor& redactor;
        std::string_view transport;
        std::string_view agreed_version;
    };

    /// The standard OTEL_* variables add to `destinations`. Throws if a given one is malformed.
    Tracer(io::Loop& loop, const Destinations& destinations, const Environment& environment,
           const std::function<void(std::string)>& on_trouble);
    ~Tracer();

    bool is_on() const;

    /// Returns the message as the server should get it, with our span as its parent.
    std::string begin(routing::Notes& notes, const mcp::Message& message);
    /// For a request of the server's, which goes on as it is.
    void begin_from_server(routing::Notes& notes, const mcp::Message& message);
    void end(const routing::Request& request, routing::Outcome outcome, const Setting& setting);
    void follow(const Event& event);
    void built(std::string_view server, Duration took, bool has_failed);

    /// Returns whether every span has left or been dropped.
    bool flush();
    std::uint64_t dropped() const;
    std::uint64_t unsent() const;

private:
    /// With OTLP's numbers.
    enum class Kind : std::uint8_t { internal = 1, server = 2, client = 3 };

    struct Span {
        TraceContext context;
        std::string name;
        Kind kind = Kind::internal;
        WallTime start{};
        WallTime end{};
        std::string attributes{};  ///< as JSON, with commas between
        bool has_failed = false;
        TraceContext link{};
    };

    /// From a process's first step down, or its launch, until the next is ready or none is coming.
    struct Restart {
        Span whole;
        Span phase;
    };

    TraceContext child_of(const std::optional<TraceContext>& parent);
    void emit(const Span& span);

    std::unique_ptr<const Sampler> sampler_;
    std::list<Exporter> exporters_;
    std::mt19937_64 random_;
    std::map<std::string, Restart> restarts_;  ///< by process id
};

}  // namespace mcpvisor::telemetry
