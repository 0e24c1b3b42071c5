#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mcpvisor::mcp {

/// Legacy clients open with `initialize`. Modern ones (2026-07-28) have no handshake: each request
/// describes itself.
enum class Era : std::uint8_t { unknown, legacy, modern };

constexpr bool is_legacy_version(std::string_view version) {
    return version == "2025-11-25" || version == "2025-06-18" || version == "2025-03-26" ||
           version == "2024-11-05" || version == "2024-10-07";
}

/// The methods that a supervisor treats specially. All others pass as they are.
enum class Method : std::uint8_t {
    other,
    call_tool,
    initialize,
    discover,
    ping,
    list_tools,
    list_prompts,
    list_resources,
    list_templates,
    read_resource,
    subscribe,
    unsubscribe,
    set_level,
    listen,
    event_stream,
    get_task,
    task_result,
    cancel_task,
    update_task,
    list_tasks,
    list_roots,
    elicit,
    // Notifications
    initialized,
    cancelled,
    progress,
    log,
    acknowledged,
    tools_changed,
    prompts_changed,
    resources_changed,
    resource_updated,
    roots_changed,
    task_status,
    elicitation_complete,
};

/// The method that a JSON string names.
Method method_named(std::string_view quoted);
std::string_view name_of(Method method);

constexpr bool is_greeting(Method method) {
    return method == Method::initialize || method == Method::discover;
}

/// Whether sending it twice does no harm.
constexpr bool is_repeatable(Method method) {
    using enum Method;
    switch (method) {
    case initialize:
    case discover:
    case ping:
    case list_tools:
    case list_prompts:
    case list_resources:
    case list_templates:
    case read_resource:
    case subscribe:
    case unsubscribe:
    case set_level: return true;
    default: return false;
    }
}

/// Whether it stays open until it is cancelled, so that nothing should wait for its answer.
constexpr bool is_stream(Method method) {
    return method == Method::listen || method == Method::event_stream;
}

/// Whether it does the server's work, rather than ask about the server or set up the session.
constexpr bool is_call(Method method) {
    return method == Method::call_tool || method == Method::read_resource ||
           method == Method::other;
}

/// Whether it is about a task that an earlier request made.
constexpr bool is_task_query(Method method) {
    using enum Method;
    return method == get_task || method == task_result || method == cancel_task ||
           method == update_task;
}

/// A list that a server offers and whose changes it can announce.
struct ListKind {
    Method list;
    std::string_view member;      ///< of the result
    std::string_view capability;  ///< that a server with such a list declares
    std::string_view filter;      ///< by which a listen asks for the announcement
    Method announcement;

    /// In `list_kinds`.
    constexpr std::size_t index() const;
};

inline constexpr std::array list_kinds{
    ListKind{Method::list_tools, "tools", "tools", "toolsListChanged", Method::tools_changed},
    ListKind{Method::list_prompts, "prompts", "prompts", "promptsListChanged",
             Method::prompts_changed},
    ListKind{Method::list_resources, "resources", "resources", "resourcesListChanged",
             Method::resources_changed},
    ListKind{Method::list_templates, "resourceTemplates", "resources", "resourcesListChanged",
             Method::resources_changed},
};

constexpr std::size_t ListKind::index() const {
    return this - list_kinds.data();
}

/// The kind that this method lists or announces, or null.
constexpr const ListKind* list_kind_of(Method method) {
    for (const ListKind& kind : list_kinds) {
        if (kind.list == method || kind.announcement == method) {
            return &kind;
        }
    }
    return nullptr;
}

/// Keys of `_meta`.
namespace meta {
inline constexpr std::string_view version = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view capabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view client = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view server = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view log_level = "io.modelcontextprotocol/logLevel";
inline constexpr std::string_view subscription = "io.modelcontextprotocol/subscriptionId";
inline constexpr std::string_view related_task = "io.modelcontextprotocol/related-task";
inline constexpr std::string_view progress_token = "progressToken";
}  // namespace meta

}  // namespace mcpvisor::mcp
