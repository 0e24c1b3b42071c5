#include "mcpvisor/console/manual_client.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/console/render.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "responder.hpp"

namespace mcpvisor::console {
namespace {

using client::Rejection;

constexpr int most_rounds = 10;

}  // namespace

ManualClient::ManualClient(Channel& channel, mcp::Era era)
    : channel_(channel),
      wanted_era_(era),
      client_([this](std::string_view line) { channel_.send(line); },
              [this](const mcp::Message& message) { take_notification(message); }),
      responder_(
          std::make_unique<Responder>([this](std::string_view line) { channel_.send(line); })) {}

ManualClient::~ManualClient() = default;

void ManualClient::take_notification(const mcp::Message& message) {
    announcements_ += message.method == mcp::Method::tools_changed ? 1 : 0;
    if (message.method == mcp::Method::cancelled) {
        responder_->withdraw(json::member(message.body, "requestId"));
    }
    if (const auto text = render_notification(message); !text.empty()) {
        channel_.show(text);
    }
}

void ManualClient::declare(bool answers, const Strings& roots) {
    const auto yes = json::Value::object();
    auto capabilities = json::Value::object();
    if (answers) {
        capabilities["elicitation"] = {{"form", yes}, {"url", yes}};
        capabilities["sampling"] = yes;
        capabilities["tasks"] = {
            {"cancel", yes},
            {"requests",
             {{"sampling", {{"createMessage", yes}}}, {"elicitation", {{"create", yes}}}}}};
    }
    if (!roots.empty()) {
        capabilities["roots"] = {{"listChanged", true}};
    }
    responder_->set_roots(roots);
    client_.declare(json::write(capabilities),
                    [this](const mcp::Message& request) { responder_->take(request); });
}

void ManualClient::change_roots(Strings folders) {
    responder_->set_roots(std::move(folders));
    if (client_.era() == mcp::Era::legacy) {
        channel_.send(mcp::request({}, "notifications/roots/list_changed", {}));
    }
}

void ManualClient::answer_questions() {
    while (responder_->has_question()) {
        responder_->answer_next(
            [&](const Question& question) { return channel_.answer(question); });
    }
}

std::string ManualClient::await(const std::function<std::string(client::Client::Take)>& request) {
    std::optional<std::pair<std::string, bool>> answer;
    const auto id = request(
        [&](const mcp::Message& message) { answer.emplace(message.body, message.is_error); });
    try {
        for (answer_questions(); !answer; answer_questions()) {
            take(channel_.receive());
        }
    } catch (...) {
        client_.cancel(id, "interrupted");
        throw;
    }
    return answer->second ? throw Rejection(answer->first) : std::move(answer->first);
}

void ManualClient::greet() {
    const auto greet_as = [&](mcp::Era era) {
        await([&](auto on_answer) { return client_.greet(era, std::move(on_answer)); });
        channel_.on_greeted();
    };
    try {
        if (client_.era() == mcp::Era::unknown) {
            greet_as(wanted_era_ == mcp::Era::modern ? wanted_era_ : mcp::Era::legacy);
        }
    } catch (const Rejection& refusal) {
        if (refusal.has_code(mcp::ErrorCode::internal) &&
            client::is_from_supervisor(refusal.json())) {
            throw;
        }
        if (wanted_era_ != mcp::Era::unknown) {
            throw Error(
                fmt::format("the {} era is refused: {}",
                            wanted_era_ == mcp::Era::modern ? "modern" : "legacy", refusal.what()),
                channel_.is_shared() ? "leave out --era, or try a fresh process"
                                     : "leave out --era");
        }
        try {
            greet_as(mcp::Era::modern);
        } catch (const Rejection&) {
            // A modern server need not be discoverable; any other has said what is wrong.
            if (!refusal.has_code(mcp::ErrorCode::unsupported_version)) {
                throw Rejection(refusal.json());
            }
            client_.assume(mcp::Era::modern);
        }
    }
}

void ManualClient::await_list(client::Listing& listing) {
    try {
        while (!listing.is_done()) {
            take(channel_.receive());
        }
    } catch (...) {
        listing.cancel("interrupted");
        throw;
    }
}

Strings ManualClient::entries(mcp::Method list) {
    greet();
    client::Listing listing(client_, list, mcp::list_kind_of(list)->member);
    await_list(listing);
    return listing.entries();
}

Tools ManualClient::list() {
    begin_list();
    const auto listing = std::move(listing_);
    await_list(*listing);
    return tools_of(listing->entries());
}

void ManualClient::begin_list() {
    greet();
    if (listing_) {
        listing_->cancel("asked again");
    }
    listing_ = std::make_unique<client::Listing>(client_, mcp::Method::list_tools, "tools");
}

std::optional<Tools> ManualClient::finish_list() {
    if (!listing_ || !listing_->is_done()) {
        return std::nullopt;
    }
    return tools_of(std::exchange(listing_, {})->entries());
}

ManualClient::Result ManualClient::call(const std::string& tool, Words words) {
    std::string arguments;
    bool is_supervisors = false;
    const auto attempt = [&](const auto& action) {
        try {
            Result result{action()};
            result.is_error = json::member(result.json, "isError") == "true";
            is_supervisors = result.is_error && client::is_from_supervisor(result.json);
            return result;
        } catch (const Rejection& refusal) {
            is_supervisors = client::is_from_supervisor(refusal.json());
            return Result{json::with({}, {"error"}, refusal.json()), true};
        }
    };
    const auto params = [&] { return with_arguments(tool, arguments); };
    auto result = attempt([&] {
        const Tools tools = needs_schema(words) ? list() : Tools{};
        const Tool* const listed = find_tool(tools, tool);
        const auto typed = read_arguments(words, listed != nullptr ? listed->input() : Schema{});
        greet();
        arguments = typed;
        return request(mcp::name_of(mcp::Method::call_tool), params());
    });
    if (!result.is_error || arguments.empty() || is_supervisors) {
        return result;
    }
    Tools tools;
    try {
        tools = list();
    } catch (const Error&) {
        return result;  // the call's own failure is the news
    }
    // A tool that runs only as a task has refused this call without running.
    if (const Tool* const listed = find_tool(tools, tool);
        listed != nullptr && listed->needs_task() && client_.era() == mcp::Era::legacy) {
        result = attempt([&] { return call_as_task(params()); });
    }
    result.advice = result.is_error ? explain_failure(tools, tool, arguments) : "";
    return result;
}

std::string ManualClient::call_as_task(std::string_view params) {
    auto created =
        request(mcp::name_of(mcp::Method::call_tool), json::with(params, {"task"}, "{}"));
    const auto id = json::find(created, {"task", "taskId"});
    if (id.empty()) {
        return created;
    }
    const auto task = json::with({}, {"taskId"}, id);
    try {
        return request(mcp::name_of(mcp::Method::task_result), task);
    } catch (const Rejection&) {
        throw;
    } catch (...) {
        client_.request(mcp::name_of(mcp::Method::cancel_task), task, [](const mcp::Message&) {});
        throw;
    }
}

/// A modern server asks its questions in a result, and has the request made again.
std::string ManualClient::request(std::string_view method, const std::string& params) {
    greet();
    auto next = params;
    for (int round = 0; round < most_rounds; ++round) {
        auto result = await(
            [&](auto on_answer) { return client_.request(method, next, std::move(on_answer)); });
        if (json::member(result, "resultType") != R"("input_required")") {
            return result;
        }
        const auto asked = json::member(result, "inputRequests");
        const auto state = json::member(result, "requestState");
        const auto ask = [&](const Question& question) { return channel_.answer(question); };
        next = asked.empty()
                   ? params
                   : json::with(params, {"inputResponses"}, responder_->answer_all(asked, ask));
        next = state.empty() ? next : json::with(next, {"requestState"}, state);
    }
    throw Error(
        fmt::format("the server has asked for input {} times, and is no further", most_rounds));
}

void ManualClient::subscribe(const std::string& uri) {
    greet();
    if (client_.era() == mcp::Era::legacy) {
        request(mcp::name_of(mcp::Method::subscribe), json::write_bytes({{"uri", uri}}));
    } else if (!listens_.contains(uri)) {
        const auto params =
            json::write_bytes({{"notifications", {{"resourceSubscriptions", Strings{uri}}}}});
        listens_[uri] = client_.request(
            mcp::name_of(mcp::Method::listen), params, [this, uri](const mcp::Message& end) {
                listens_.erase(uri);
                channel_.show(
                    render_text(fmt::format("[no longer subscribed to {}] {}", uri,
                                            json::unquote(json::member(end.body, "message")))));
            });
    }
}

void ManualClient::unsubscribe(const std::string& uri) {
    if (client_.era() != mcp::Era::modern) {
        request(mcp::name_of(mcp::Method::unsubscribe), json::write_bytes({{"uri", uri}}));
    } else if (const auto listen = listens_.extract(uri)) {
        client_.cancel(listen.mapped(), "unsubscribed");
    }
}

void ManualClient::set_log_level(const std::string& level) {
    greet();
    if (client_.era() == mcp::Era::legacy) {
        request(mcp::name_of(mcp::Method::set_level), json::write_bytes({{"level", level}}));
    }
    client_.set_log_level(level);
}

}  // namespace mcpvisor::console
