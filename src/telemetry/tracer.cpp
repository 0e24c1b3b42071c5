#include "mcpvisor/telemetry/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "exporter.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::telemetry {
namespace {

using routing::Outcome;

constexpr std::size_t longest_attribute = 128;
constexpr std::size_t usual_attributes = 768;

/// Written out, since a span has many and nested objects would each be copied.
void add_attribute(std::string& list, std::string_view key, std::string_view value) {
    using namespace std::string_view_literals;
    json::append_quoted(list.append(list.empty() ? R"({"key":)"sv : R"(,{"key":)"sv), key);
    json::append_quoted(list.append(R"(,"value":{"stringValue":)"sv), value);
    list.append("}}"sv);
}

/// `a=1,b=2`, percent-encoded, as the OTEL_* variables have lists.
Environment read_pairs(std::string_view text) {
    Environment pairs;
    for (const auto& [name, value] : parse_environment(split(text, ","))) {
        pairs[printable(trim(name))] = printable(percent_decode(trim(value)).value_or(value));
    }
    return pairs;
}

std::string describe_resource(const Environment& environment) {
    auto pairs = read_pairs(variable(environment, "OTEL_RESOURCE_ATTRIBUTES"));
    if (const auto name = variable(environment, "OTEL_SERVICE_NAME"); !name.empty()) {
        pairs["service.name"] = printable(name);
    }
    pairs.emplace("service.name", "mcpvisor");
    auto attributes = json::Value::array();
    for (const auto& [key, value] : pairs) {
        attributes.push_back({{"key", key}, {"value", {{"stringValue", value}}}});
    }
    return json::write({{"attributes", attributes}});
}

/// The variable for traces, or else the one for all signals.
std::string_view exporter_variable(const Environment& environment, std::string_view name) {
    const auto own = variable(environment, fmt::format("OTEL_EXPORTER_OTLP_TRACES_{}", name));
    return own.empty() ? variable(environment, fmt::format("OTEL_EXPORTER_OTLP_{}", name)) : own;
}

std::string with_traces_path(const std::string& base) {
    return fmt::format("{}{}v1/traces", base, base.ends_with(url_slash) ? "" : url_slash);
}

/// Ours is a base only if it has no path.
std::string endpoint_from(const std::string& given) {
    return split(given, url_slash).size() > 2 ? given : with_traces_path(given);
}

std::string endpoint_from(const Environment& environment) {
    if (lowercase(variable(environment, "OTEL_SDK_DISABLED")) == "true" ||
        variable(environment, "OTEL_TRACES_EXPORTER") == "none") {
        return {};
    }
    const std::string url(exporter_variable(environment, "ENDPOINT"));
    if (!url.empty() && exporter_variable(environment, "PROTOCOL") == "grpc") {
        throw Error("gRPC is not spoken", "give the collector's HTTP port with --otlp-endpoint");
    }
    const bool is_base = variable(environment, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").empty();
    return !url.empty() && is_base ? with_traces_path(url) : url;
}

/// A receiver doesn't count its caller's mistakes as errors of its own.
bool is_callers_fault(int code) {
    return code == -32700 || (code >= -32602 && code <= -32600) || code == -32002;
}

}  // namespace

/// Which traces are kept, by OTEL_TRACES_SAMPLER. An unknown value counts as none.
class Sampler {
public:
    explicit Sampler(const Environment& environment) {
        const auto name = lowercase(variable(environment, "OTEL_TRACES_SAMPLER"));
        follows_parent_ = !includes({"always_on", "always_off", "traceidratio"}, name);
        if (name.ends_with("always_off")) {
            ratio_ = 0;
        } else if (name.ends_with("traceidratio")) {
            const auto given = variable(environment, "OTEL_TRACES_SAMPLER_ARG");
            std::from_chars(given.begin(), given.end(), ratio_);
            ratio_ = ratio_ >= 0 ? ratio_ : 1;
        }
    }

    bool samples(const TraceContext& context, bool has_parent) const {
        if (has_parent && follows_parent_) {
            return context.is_sampled;
        }
        // W3C has the last 56 bits of a trace's id random.
        constexpr std::uint64_t range = std::uint64_t{1} << 56U;
        return ratio_ >= 1 ||
               static_cast<double>(context.trace[1] % range) < ratio_ * static_cast<double>(range);
    }

private:
    bool follows_parent_;
    double ratio_ = 1;
};

Tracer::Tracer(io::Loop& loop, const Destinations& destinations, const Environment& environment,
               const std::function<void(std::string)>& on_trouble)
    : sampler_(std::make_unique<Sampler>(environment)) {
    const auto add = [&](Sink sink) {
        exporters_.emplace_back(loop, std::move(sink), describe_resource(environment), on_trouble);
    };
    if (destinations.file) {
        add(file_sink(*destinations.file));
    }
    try {
        const auto url = destinations.endpoint ? endpoint_from(*destinations.endpoint)
                                               : endpoint_from(environment);
        const auto timeout =
            parse_integer<unsigned>(exporter_variable(environment, "TIMEOUT")).value_or(10'000);
        if (destinations.endpoint || !url.empty()) {
            add(collector_sink(url, read_pairs(exporter_variable(environment, "HEADERS")),
                               std::chrono::milliseconds(timeout)));
        }
    } catch (const Error& error) {
        if (destinations.endpoint) {
            throw;
        }
        // The variables may well be meant for the server alone.
        on_trouble(fmt::format("ignoring OTEL_EXPORTER_OTLP_ENDPOINT: {}", error.what()));
    }
    if (is_on()) {
        std::random_device entropy;
        std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
        random_.seed(seed);
    }
}

Tracer::~Tracer() = default;

bool Tracer::is_on() const {
    return !exporters_.empty();
}

TraceContext Tracer::child_of(const std::optional<TraceContext>& parent) {
    TraceContext context = parent ? *parent : TraceContext{.trace = {random_(), random_()}};
    context.is_sampled = sampler_->samples(context, parent.has_value());
    context.parent = context.span;
    context.span = std::max<std::uint64_t>(random_(), 1);
    return context;
}

void Tracer::begin_from_server(routing::Notes& notes, const mcp::Message& message) {
    notes.began = std::chrono::system_clock::now();
    notes.trace =
        child_of(TraceContext::parse(json::unquote(json::member(message.meta, "traceparent"))));
}

std::string Tracer::begin(routing::Notes& notes, const mcp::Message& message) {
    begin_from_server(notes, message);
    if (message.body.starts_with('[')) {
        return {};  // params by position have no place for it
    }
    return json::with(message.text, {"params", "_meta", "traceparent"},
                      json::quote(notes.trace.traceparent()));
}

void Tracer::end(const routing::Request& request, Outcome outcome, const Setting& setting) {
    if (!request.notes || request.notes->trace.span == 0 || !request.notes->trace.is_sampled) {
        return;
    }
    const routing::Notes& notes = *request.notes;
    const auto masked = [&](std::string_view text) {
        return shorten(setting.redactor.redact(printable(text)), longest_attribute);
    };
    const auto method = notes.method.empty() ? "invalid" : masked(notes.method);
    const auto subject = masked(notes.subject);
    Span span{.context = notes.trace,
              .name = subject.empty() ? method : method + " " + subject,
              .kind = request.is_from_server ? Kind::client : Kind::server,
              .start = notes.began,
              .end = std::max<WallTime>(notes.began, std::chrono::system_clock::now()),
              .has_failed = outcome.kind != Outcome::Kind::ok &&
                            (request.is_from_server || !is_callers_fault(outcome.code)),
              .link = notes.link};
    span.attributes.reserve(usual_attributes);
    const auto add = [&](std::string_view key, std::string_view value) {
        add_attribute(span.attributes, key, value);
    };
    add("mcp.method.name", method);
    add("jsonrpc.request.id", masked(json::text_of(request.id)));
    add("mcp.session.id", std::to_string(request.session.value));
    add("mcpvisor.server", printable(setting.server));
    add("network.transport", setting.transport);
    if (const auto version = notes.version.empty() ? setting.agreed_version : notes.version;
        !version.empty()) {
        add("mcp.protocol.version", masked(version));
    }
    if (!notes.uri.empty()) {
        add("mcp.resource.uri", masked(notes.uri));
    }
    if (request.method == mcp::Method::call_tool) {
        add("gen_ai.operation.name", "execute_tool");
        add("gen_ai.tool.name", subject);
    } else if (!subject.empty()) {
        add("gen_ai.prompt.name", subject);
    }
    if (outcome.code != 0) {
        add("rpc.response.status_code", std::to_string(outcome.code));
    }
    if (span.has_failed) {
        add("error.type", outcome.kind == Outcome::Kind::error
                              ? std::to_string(outcome.code)
                              : std::string(to_string(outcome.kind)));
    }
    emit(span);
}

void Tracer::follow(const Event& event) {
    if (event.kind != Event::Kind::state || !is_on()) {
        return;
    }
    const bool goes_on = event.state == "stopping" || event.state == "starting";
    auto found = restarts_.find(event.id);
    if (found != restarts_.end()) {
        found->second.phase.end = event.time;
        emit(found->second.phase);
    } else if (goes_on) {
        const bool is_first = event.state == "starting" && event.generation.value <= 1;
        Span whole{
            .context = child_of({}),
            .name = fmt::format("{} {}", is_first ? "start" : "restart", printable(event.server)),
            .start = event.time};
        add_attribute(whole.attributes, "mcpvisor.server", printable(event.server));
        add_attribute(whole.attributes, "mcpvisor.cause", to_string(event.reason));
        found = restarts_.emplace(event.id, Restart{std::move(whole), {}}).first;
    } else {
        return;
    }
    auto& [whole, phase] = found->second;
    if (goes_on) {
        phase = {.context = child_of(whole.context),
                 .name = std::string(event.state),
                 .start = event.time};
        return;
    }
    whole.end = event.time;
    whole.has_failed = event.state == "backoff" || event.state == "failed";
    if (whole.has_failed) {
        add_attribute(whole.attributes, "error.type", to_string(Outcome::Kind::server_failed));
    }
    if (event.state == "stopped") {
        whole.name = "stop " + printable(event.server);
    }
    emit(whole);
    restarts_.erase(found);
}

void Tracer::built(std::string_view server, Duration took, bool has_failed) {
    const WallTime now = std::chrono::system_clock::now();
    Span span{.context = child_of({}),
              .name = "build " + printable(server),
              .start = now - took,
              .end = now,
              .has_failed = has_failed};
    add_attribute(span.attributes, "mcpvisor.server", printable(server));
    if (has_failed) {
        add_attribute(span.attributes, "error.type", "build_failed");
    }
    emit(span);
}

/// Written out, as its attributes are.
void Tracer::emit(const Span& span) {
    if (!span.context.is_sampled) {
        return;
    }
    const auto ids = [](const TraceContext& context) {
        return fmt::format(R"("traceId":"{:016x}{:016x}","spanId":"{:016x}")", context.trace[0],
                           context.trace[1], context.span);
    };
    const auto parent = span.context.parent;
    const auto text = fmt::format(
        R"({{{}{},"name":{},"kind":{},"startTimeUnixNano":"{}","endTimeUnixNano":"{}",)"
        R"("attributes":[{}]{}{}}})",
        ids(span.context), parent == 0 ? "" : fmt::format(R"(,"parentSpanId":"{:016x}")", parent),
        json::quote(span.name), static_cast<int>(span.kind), span.start.time_since_epoch() / 1ns,
        span.end.time_since_epoch() / 1ns, span.attributes,
        span.link.span == 0 ? "" : fmt::format(R"(,"links":[{{{}}}])", ids(span.link)),
        span.has_failed ? R"(,"status":{"code":2})" : "");
    for (Exporter& exporter : exporters_) {
        exporter.add(text);
    }
}

bool Tracer::flush() {
    bool is_done = true;
    for (Exporter& exporter : exporters_) {
        is_done &= exporter.flush();
    }
    return is_done;
}

std::uint64_t Tracer::unsent() const {
    std::uint64_t total = 0;
    for (const Exporter& exporter : exporters_) {
        total += exporter.unsent();
    }
    return total;
}

std::uint64_t Tracer::dropped() const {
    std::uint64_t total = 0;
    for (const Exporter& exporter : exporters_) {
        total += exporter.dropped();
    }
    return total;
}

}  // namespace mcpvisor::telemetry
