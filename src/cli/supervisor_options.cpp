#include "supervisor_options.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"

namespace mcpvisor::cli {

Options http_options() {
    return {
        {"--http", "[HOST:]PORT", "Serve over HTTP; the host is 127.0.0.1, and port 0 picks one"},
        {"--no-auth", "", "Ask for no bearer token; on loopback only"},
        {"--allow-origin", "ORIGIN", "Let a web page from here connect; repeatable"},
        {"--allow-host", "HOST", "Answer to this name too; repeatable"}};
}

std::optional<http::Options> read_http_options(const Arguments& arguments,
                                               const std::optional<std::string>& configured) {
    const auto given = arguments.last("--http");
    if (!given && !configured) {
        for (const Option& option : http_options()) {
            if (arguments.has(option.flag)) {
                throw Error(fmt::format("{} means nothing without --http", option.flag),
                            ExitStatus::usage);
            }
        }
        return std::nullopt;
    }
    const auto read_address = [&] { return io::parse_tcp_address(given ? *given : *configured); };
    http::Options options{.address = reading(given ? "--http" : "http", read_address),
                          .needs_token = !arguments.has("--no-auth")};
    for (const auto& text : arguments.all("--allow-origin")) {
        options.origins.push_back(
            reading("--allow-origin", [&] { return http::parse_origin(text); }));
    }
    for (const auto& text : arguments.all("--allow-host")) {
        options.hosts.push_back(reading("--allow-host", [&] { return http::parse_host(text); }));
    }
    return options;
}

Options verbosity_options() {
    return {{"--quiet", "", "Report only trouble", 'q'},
            {"--verbose", "", "Report every change of state", 'v'}};
}

Severity least_shown(const Arguments& arguments) {
    if (arguments.has("--quiet") && arguments.has("--verbose")) {
        throw Error("--quiet and --verbose contradict each other; give one", ExitStatus::usage);
    }
    const auto usual = arguments.has("--verbose") ? Severity::detail : Severity::info;
    return arguments.has("--quiet") ? Severity::warning : usual;
}

Options span_options() {
    return {{"--otlp-file", "PATH", "Append spans to this file, as OTLP/JSON"},
            {"--otlp-endpoint", "URL", "Post spans to this collector [from OTEL_* variables]"}};
}

void export_spans(supervisor::Supervisor& supervisor, const Arguments& arguments,
                  telemetry::Tracer::Destinations configured) {
    if (const auto file = arguments.last("--otlp-file")) {
        configured.file = path::resolve(io::working_folder(), *file);
    }
    if (const auto endpoint = arguments.last("--otlp-endpoint")) {
        configured.endpoint = endpoint;
    }
    reading(arguments.has("--otlp-endpoint") ? "--otlp-endpoint" : "otlpEndpoint",
            [&] { supervisor.export_spans(configured); });
}

}  // namespace mcpvisor::cli
