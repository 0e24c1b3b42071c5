#include "mcpvisor/telemetry/metrics.hpp"

#include "mcpvisor/io/environment.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus show_metrics(const Arguments& arguments) {
    control::Supervisors supervisors(control::Runtime(io::own_environment()), complain);
    if (supervisors.members().empty()) {
        throw Error("no mcpvisor is running; start one with mcpvisor run or serve",
                    ExitStatus::no_supervisor);
    }
    telemetry::Exposition all;
    for (auto& member : supervisors.members()) {
        all.merge(json::unquote(
            json::member(member.caller.call("metrics", "{}", control::in(10s)), "text")));
    }
    print(arguments.has(json_option.flag) ? json::object({{"text", json::quote(all.text())}}) + "\n"
                                          : all.text());
    return ExitStatus::done;
}

}  // namespace

Command metrics_command() {
    return {.name = "metrics",
            .summary = "Print every supervisor's metrics in Prometheus's text format",
            .usages = {"[--json]"},
            .options = {json_option},
            .examples = {{"Why servers have restarted", "mcpvisor metrics | grep restarts"}},
            .run = show_metrics};
}

}  // namespace mcpvisor::cli
