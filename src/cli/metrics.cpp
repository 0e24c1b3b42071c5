#include "mcpvisor/telemetry/metrics.hpp"

#include "mcpvisor/mcp/json_value.hpp"
#include "supervisors.hpp"

namespace mcpvisor::cli {
namespace {

ExitStatus show_metrics(const Arguments& arguments) {
    control::Client client({});
    auto answers = client.ask_all("metrics");
    control::keep_results(answers, complain);
    if (answers.empty()) {
        throw Error("no mcpvisor is running", "start one with mcpvisor run or serve",
                    ExitStatus::no_supervisor);
    }
    telemetry::Exposition all;
    for (const auto& answer : answers) {
        all.merge(json::unquote(json::member(answer.body, "text")));
    }
    arguments.has(json_option.flag) ? print_json(json::write({{"text", all.text()}}))
                                    : print(all.text());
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
