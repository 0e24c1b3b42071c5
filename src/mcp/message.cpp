#include "mcpvisor/mcp/message.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::mcp {
namespace {

using Fault = Message::Fault;
using Kind = Message::Kind;

bool is_id(std::string_view value) {
    return !value.empty() &&
           (value[0] == '"' || value[0] == '-' || (value[0] >= '0' && value[0] <= '9'));
}

void scan_body(json::Cursor& cursor, Message& message) {
    if (cursor.peek() != '{') {
        message.body = cursor.value();
        return;
    }
    message.body = cursor.object([&](std::string_view key) {
        const auto value = cursor.value();
        if (key == "_meta") {
            message.meta = value;
        } else if (key == "name") {
            message.name = value;
        } else if (key == "uri") {
            message.uri = value;
        } else if (key == "task") {
            message.task = value;
        } else if (key == "taskId") {
            message.task_id = value;
        } else if (key == "ttlMs") {
            message.ttl = value;
        } else if (key == "isError") {
            message.is_tool_error = value == "true";
        }
    });
}

/// Fills in the fields and the kind, and returns whether they make a JSON-RPC message.
bool scan_envelope(json::Cursor& cursor, Message& message) {
    std::string_view version;
    bool has_outcome = false;
    cursor.object([&](std::string_view key) {
        if (key == "jsonrpc") {
            version = cursor.value();
        } else if (key == "id") {
            message.id = cursor.value();
        } else if (key == "method") {
            message.method_name = cursor.value();
        } else if (cursor.peek() == 'n') {  // some encoders write the absent fields as null
            const auto null = cursor.value();
            if (key == "result" && !std::exchange(has_outcome, true)) {
                message.body = null;
            }
        } else if (key == "params" || key == "result" || key == "error") {
            has_outcome |= key != "params";
            message.is_error = key == "error";
            scan_body(cursor, message);
        } else {
            cursor.value();
        }
    });

    const bool has_id = !message.id.empty();
    const bool id_is_usable = is_id(message.id);
    if (!id_is_usable) {
        message.id = {};
    }
    if (message.method_name.starts_with('"')) {
        message.method = method_named(message.method_name);
        // An id of null makes no request, but some encoders write it in notifications.
        const bool is_notice = !has_id || (!id_is_usable && message.method >= Method::initialized);
        message.kind = is_notice ? Kind::notification : Kind::request;
    } else if (has_outcome) {
        message.kind = Kind::response;
    }
    constexpr std::string_view wanted = R"("2.0")";
    return (version == wanted || json::same_scalar(version, wanted)) &&
           message.kind != Kind::unknown && (id_is_usable || !message.is_request());
}

}  // namespace

Era Message::era() const {
    if (method == Method::initialize) {
        return Era::legacy;
    }
    const bool describes_itself = !json::member(meta, meta::version).empty();
    return describes_itself || method == Method::discover ? Era::modern : Era::legacy;
}

Message scan(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    Message message;
    message.text = text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);

    json::Cursor cursor(message.text);
    bool is_rpc = false;
    if (cursor.peek() == '{') {
        is_rpc = scan_envelope(cursor, message);
    } else if (const auto value = cursor.value(); value.starts_with('[')) {
        message.kind = Kind::batch;
        is_rpc = trim(value.substr(1)).starts_with('{');
    }

    if (cursor.too_deep()) {
        message.fault = Fault::too_deep;
    } else if (!cursor.at_end()) {
        message.fault = Fault::not_json;
    } else if (!is_rpc) {
        message.fault = Fault::not_rpc;
    }
    return message;
}

void detail::unpack_unusual(const Line& line, Message message,
                            const std::function<void(const Message&)>& take) {
    auto fault = line.is_outline ? Fault::too_long : Fault::none;
    Outline outline;
    if (message.fault == Fault::too_deep) {
        fault = message.fault;
        outline.add(line.text);
        message = scan(outline.text());
    }
    const auto deliver = [&](Message& one) {
        one.fault = fault == Fault::none ? one.fault : fault;
        take(one);
    };
    if (message.kind != Kind::batch || message.fault != Fault::none) {
        deliver(message);
        return;
    }
    for (const auto element : json::elements(message.text)) {
        Message one = scan(element);
        one.fault = one.kind == Kind::batch ? Fault::not_rpc : one.fault;
        deliver(one);
    }
}

std::string_view find_glued_answer(std::string_view line) {
    const auto start = line.find('{');
    if (start == 0 || start == std::string_view::npos ||
        contains(" \t:=<>[(,'\"", line.substr(start - 1, 1))) {
        return {};
    }
    const Message rest = scan(line.substr(start));
    return rest.fault == Fault::none && rest.kind == Kind::response ? rest.text
                                                                    : std::string_view{};
}

std::string describe_fault(const Message& message, std::size_t max_message) {
    switch (message.fault) {
    case Fault::too_long:
        return fmt::format("is longer than {}; send less, or raise maxMessage (--max-message)",
                           format_size(max_message));
    case Fault::too_deep:
        return fmt::format("is nested more than {} levels deep; flatten it", json::max_depth);
    case Fault::not_json: return "is not JSON; send one JSON-RPC message on each line";
    case Fault::not_rpc:
        return R"(is not JSON-RPC; it needs "jsonrpc":"2.0", a method, and a string or number as id)";
    case Fault::none: break;
    }
    return {};
}

}  // namespace mcpvisor::mcp
