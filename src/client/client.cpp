#include "mcpvisor/client/client.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::client {
namespace {

using mcp::Method;

constexpr std::size_t most_pages = 10'000;

std::string words_of(std::string_view error) {
    const auto text = json::unquote(json::member(error, "message"));
    return text.starts_with(mcp::signature) ? text.substr(mcp::signature.size())
                                            : fmt::format("the server answered with error {}: {}",
                                                          json::member(error, "code"), text);
}

}  // namespace

Rejection::Rejection(std::string_view error) : Error(words_of(error)), json_(error) {}

/// On the wire, where the supervisor may be another release, its signature is the only mark.
std::string supervisors_words(std::string_view answer) {
    const auto content = json::elements(json::member(answer, "content"));
    const auto text =
        content.empty() ? json::member(answer, "message") : json::member(content.front(), "text");
    auto words = json::unquote(text);
    return words.starts_with(mcp::signature) ? std::move(words) : std::string();
}

std::string Client::greet(mcp::Era era, Take on_answer) {
    const bool is_legacy = era == mcp::Era::legacy;
    return request(mcp::name_of(is_legacy ? Method::initialize : Method::discover),
                   is_legacy ? json::with(json::member(mcp::own_hello(), "params"),
                                          {"capabilities"}, capabilities_)
                             : with_meta({}),
                   [this, era, on_answer = std::move(on_answer)](const mcp::Message& answer) {
                       era_ = answer.is_error ? era_ : era;
                       if (!answer.is_error && era == mcp::Era::legacy) {
                           send_(mcp::notification(Method::initialized));
                       }
                       on_answer(answer);
                   });
}

/// Any other keys of its `_meta` stay.
std::string Client::with_meta(std::string params) const {
    const auto own = json::with(mcp::own_meta(), {mcp::meta::capabilities}, capabilities_);
    for (const auto key : {mcp::meta::version, mcp::meta::capabilities, mcp::meta::client}) {
        params = json::with(params, {"_meta", key}, json::member(own, key));
    }
    return log_level_.empty()
               ? params
               : json::with(params, {"_meta", mcp::meta::log_level}, json::write_bytes(log_level_));
}

std::string Client::request(std::string_view method, std::string params, Take on_answer) {
    auto id = std::to_string(++last_id_);
    if (era_ == mcp::Era::modern) {
        params = with_meta(std::move(params));
    }
    if (method == mcp::name_of(Method::call_tool)) {
        params = json::with(params, {"_meta", mcp::meta::progress_token}, id);
    }
    pending_.emplace(id, std::move(on_answer));
    send_(mcp::request(id, method, params));
    return id;
}

void Client::cancel(const std::string& id, std::string_view why) {
    if (pending_.erase(id) > 0) {
        send_(mcp::cancellation(id, why));
    }
}

void Client::take(std::string_view line) {
    const auto message = mcp::scan(line);
    if (message.is_request() && message.method == Method::ping) {
        send_(mcp::result(message.id, "{}"));
    } else if (message.is_request() && on_request_) {
        on_request_(message);
    } else if (message.is_request()) {
        send_(mcp::own_error(message.id, "the client is mcpvisor, which answers no questions",
                             mcp::ErrorCode::no_such_method));
    } else if (message.kind != mcp::Message::Kind::response) {
        on_notification_(message);
    } else if (const auto found = pending_.find(message.id); found != pending_.end()) {
        pending_.extract(found).mapped()(message);
    }
}

Listing::Listing(Client& client, Method method, std::string_view key, Client::Take on_page)
    : client_(client), method_(method), key_(key), on_page_(std::move(on_page)) {
    request_page({});
}

void Listing::request_page(std::string_view cursor) {
    awaited_ = client_.request(mcp::name_of(method_),
                               cursor.empty() ? "{}" : json::with({}, {"cursor"}, cursor),
                               [this](const mcp::Message& page) { take_page(page); });
}

void Listing::take_page(const mcp::Message& page) {
    awaited_.clear();
    if (page.is_error) {
        rejection_.emplace(page.body);
    }
    for (const auto entry : json::elements(json::member(page.body, key_))) {
        entries_.emplace_back(entry);
    }
    if (const auto cursor = json::member(page.body, "nextCursor"); cursor.starts_with('"')) {
        is_endless_ = !cursors_.emplace(cursor).second || cursors_.size() > most_pages;
        if (!is_endless_) {
            request_page(cursor);
        }
    }
    if (on_page_) {
        on_page_(page);
    }
}

const Strings& Listing::entries() const {
    if (rejection_ && !rejection_->has_code(mcp::ErrorCode::no_such_method)) {  // that means none
        throw Rejection(*rejection_);
    }
    if (is_endless_) {
        throw Error(fmt::format("the server's list of {} never ends", key_),
                    "its last page must have no nextCursor");
    }
    return entries_;
}

}  // namespace mcpvisor::client
