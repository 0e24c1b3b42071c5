#include "mcpvisor/inspect/client.hpp"

#include <fmt/core.h>

#include <set>

#include "mcpvisor/inspect/render.hpp"
#include "mcpvisor/mcp/compose.hpp"

namespace mcpvisor::inspect {
namespace {

using mcp::Method;

constexpr std::size_t most_pages = 10'000;
constexpr int most_rounds = 10;
/// It opens the failures that a supervisor answers in a server's stead.
constexpr std::string_view own_signature = "mcpvisor: ";

std::string words_of(std::string_view error) {
    const auto text = json::unquote(json::member(error, "message"));
    return text.starts_with(own_signature) ? text.substr(own_signature.size())
                                           : fmt::format("the server answered with error {}: {}",
                                                         json::member(error, "code"), text);
}

bool is_ours(std::string_view answer) {
    return contains(answer, fmt::format(R"(":"{})", own_signature));
}

std::string modern_meta() {
    const auto hello = mcp::own_hello();
    return json::object({{mcp::meta::version, R"("2026-07-28")"},
                         {mcp::meta::capabilities, "{}"},
                         {mcp::meta::client, json::find(hello, {"params", "clientInfo"})}});
}

}  // namespace

Rejection::Rejection(std::string_view error) : Error(words_of(error)), json_(error) {}

bool Rejection::has_code(std::string_view code) const {
    return json::member(json_, "code") == code;
}

void Client::greet() {
    if (is_greeted()) {
        return;
    }
    try {
        ask(Method::initialize, std::string(json::member(mcp::own_hello(), "params")));
        channel_.send(mcp::notification(Method::initialized));
        era_ = mcp::Era::legacy;
    } catch (const Rejection& refusal) {
        if (refusal.has_code("-32603") && is_ours(refusal.json())) {
            throw;
        }
        try {
            ask(Method::discover, json::object({{"_meta", modern_meta()}}));
        } catch (const Rejection&) {
            // A modern server need not be discoverable; any other has said what is wrong.
            if (!refusal.has_code("-32022")) {
                throw Rejection(refusal.json());
            }
        }
        era_ = mcp::Era::modern;
    }
}

Tools Client::list() {
    greet();
    is_list_stale_ = false;
    Tools tools;
    std::set<std::string> cursors;
    for (std::string cursor; cursors.insert(cursor).second && cursors.size() <= most_pages;) {
        std::string page;
        try {
            page = ask(Method::list_tools, json::object({{"cursor", cursor}}));
        } catch (const Rejection& refusal) {
            if (!refusal.has_code("-32601")) {  // that is how a server without tools answers
                throw;
            }
        }
        for (const auto entry : json::elements(json::member(page, "tools"))) {
            tools.push_back({json::unquote(json::member(entry, "name")), std::string(entry)});
        }
        cursor = json::member(page, "nextCursor");
        if (!cursor.starts_with('"')) {
            return tools;
        }
    }
    throw Error("the server's list of tools never ends; its last page must have no nextCursor");
}

Client::Result Client::call(const std::string& tool, Words words) {
    const Tools tools = needs_schema(words) ? list() : Tools{};
    const Tool* const listed = find_tool(tools, tool);
    const auto arguments = read_arguments(words, listed != nullptr ? listed->input() : Schema{});
    greet();
    try {
        Result result{call_until_complete(
            json::object({{"name", json::quote(tool)}, {"arguments", arguments}}))};
        result.is_error = json::member(result.json, "isError") == "true";
        result.advice = result.is_error && !is_ours(result.json) ? advise(tool, arguments) : "";
        return result;
    } catch (const Rejection& refusal) {
        return {json::object({{"error", refusal.json()}}), true,
                is_ours(refusal.json()) ? "" : advise(tool, arguments)};
    }
}

/// A modern server may answer with its state and have the call made again.
std::string Client::call_until_complete(std::string params) {
    for (int round = 0; round < most_rounds; ++round) {
        auto result = ask(Method::call_tool, params);
        if (json::member(result, "resultType") != R"("input_required")") {
            return result;
        }
        const auto state = json::member(result, "requestState");
        if (state.empty() || contains(json::member(result, "inputRequests"), ":")) {
            break;
        }
        params = json::with(params, {"requestState"}, state);
    }
    throw Error(
        "the tool asks its client for input, which mcpvisor can't give; call it from a full "
        "client");
}

std::string Client::advise(const std::string& tool, std::string_view arguments) {
    const bool was_stale = is_list_stale_;
    try {
        auto advice = explain_failure(list(), tool, arguments);
        is_list_stale_ |= was_stale;
        return advice;
    } catch (const Error&) {
        return {};  // the call's own failure is the news
    }
}

std::string Client::ask(Method method, std::string params) {
    const auto id = std::to_string(++last_id_);
    if (era_ == mcp::Era::modern) {
        params = json::with(params, {"_meta"}, modern_meta());
    }
    if (method == Method::call_tool) {
        params = json::with(params, {"_meta", mcp::meta::progress_token}, id);
    }
    channel_.send(mcp::request(id, method, params));
    return await(id);
}

std::string Client::await(const std::string& id) {
    while (true) {
        std::string line;
        try {
            line = channel_.receive();
        } catch (...) {
            channel_.send(mcp::cancellation(id, "interrupted"));
            throw;
        }
        const auto message = mcp::scan(line);
        if (message.kind != mcp::Message::Kind::response || message.id != id) {
            take(message);
        } else if (message.is_error) {
            throw Rejection(message.body);
        } else {
            return std::string(message.body);
        }
    }
}

void Client::take(const mcp::Message& message) {
    is_list_stale_ |= message.method == Method::tools_changed;
    if (message.is_request()) {
        channel_.send(
            message.method == Method::ping
                ? mcp::result(message.id, "{}")
                : mcp::error(
                      message.id, mcp::ErrorCode::no_such_method,
                      "mcpvisor: the client is mcpvisor's console, which answers no questions"));
    } else if (const auto text = render_notification(message); !text.empty()) {
        channel_.remark(text);
    }
}

}  // namespace mcpvisor::inspect
