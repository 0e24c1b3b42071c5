#include "mcpvisor/mcp/method.hpp"

#include <algorithm>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::mcp {
namespace {

using enum Method;

struct Named {
    Method method;
    std::string_view name;
};

constexpr std::array names{
    Named{call_tool, "tools/call"},
    Named{initialize, "initialize"},
    Named{discover, "server/discover"},
    Named{ping, "ping"},
    Named{list_tools, "tools/list"},
    Named{list_prompts, "prompts/list"},
    Named{list_resources, "resources/list"},
    Named{list_templates, "resources/templates/list"},
    Named{read_resource, "resources/read"},
    Named{subscribe, "resources/subscribe"},
    Named{unsubscribe, "resources/unsubscribe"},
    Named{set_level, "logging/setLevel"},
    Named{listen, "subscriptions/listen"},
    Named{event_stream, "events/stream"},
    Named{get_task, "tasks/get"},
    Named{task_result, "tasks/result"},
    Named{cancel_task, "tasks/cancel"},
    Named{update_task, "tasks/update"},
    Named{list_tasks, "tasks/list"},
    Named{list_roots, "roots/list"},
    Named{elicit, "elicitation/create"},
    Named{initialized, "notifications/initialized"},
    Named{cancelled, "notifications/cancelled"},
    Named{progress, "notifications/progress"},
    Named{log, "notifications/message"},
    Named{acknowledged, "notifications/subscriptions/acknowledged"},
    Named{tools_changed, "notifications/tools/list_changed"},
    Named{prompts_changed, "notifications/prompts/list_changed"},
    Named{resources_changed, "notifications/resources/list_changed"},
    Named{resource_updated, "notifications/resources/updated"},
    Named{roots_changed, "notifications/roots/list_changed"},
    Named{task_status, "notifications/tasks/status"},
    Named{task_status, "notifications/tasks"},
    Named{elicitation_complete, "notifications/elicitation/complete"},
};

Method look_up(std::string_view name) {
    const auto* found = std::ranges::find(names, name, &Named::name);
    return found == names.end() ? other : found->method;
}

}  // namespace

Method method_named(std::string_view quoted) {
    if (quoted == R"("tools/call")") {
        return call_tool;
    }
    const Method method = look_up(quoted.substr(1, quoted.size() - 2));
    // Some encoders write "tools\/call".
    return method == other && contains(quoted, "\\") ? look_up(json::unquote(quoted)) : method;
}

std::string_view name_of(Method method) {
    const auto* found = std::ranges::find(names, method, &Named::method);
    return found == names.end() ? "other" : found->name;
}

}  // namespace mcpvisor::mcp
