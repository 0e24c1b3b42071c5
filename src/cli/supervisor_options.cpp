#include "supervisor_options.hpp"

#include <fmt/core.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"

namespace mcpvisor::cli {

std::optional<http::Options> read_http_options(const Arguments& arguments,
                                               const std::optional<std::string>& configured) {
    const auto given = arguments.last("--http");
    if (!given && !configured) {
        for (const Option& option : config::http_options()) {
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
