#include "client.hpp"

#include <charconv>
#include <stdexcept>

#include "fields.hpp"

namespace bench {
namespace {

[[noreturn]] void reject(const std::string& why, std::string_view answer) {
    throw std::runtime_error(why + ": " + std::string(answer.substr(0, 500)));
}

}  // namespace

void Client::initialize() {
    link_->request(
        R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":")" +
        std::string(protocol_version) +
        R"(","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}})");
    link_->flush();
    for (;;) {
        messages_.clear();
        link_->receive(messages_);
        for (const auto message : messages_) {
            const auto id = id_of(message);
            if (id == "0" && between(message, R"("protocolVersion":")", '"') == protocol_version) {
                return;
            }
            if (!id.empty()) {
                reject("a bad answer to initialize", message);
            }
        }
    }
}

void Client::confirm() {
    link_->notify(R"({"jsonrpc":"2.0","method":"notifications/initialized"})");
    link_->flush();
}

void Client::call(std::string_view tool) {
    request_.assign(R"({"method":"tools/call","params":{"name":")")
        .append(tool)
        .append(R"(","arguments":{"city":"Oslo"}},"jsonrpc":"2.0","id":)")
        .append(std::to_string(is_owed_.size())) += '}';
    is_owed_.push_back(true);
    ++in_flight_;
    link_->request(request_);
}

std::size_t Client::collect(std::string_view stamp) {
    link_->flush();
    std::size_t bytes = 0;
    while (bytes == 0) {
        messages_.clear();
        link_->receive(messages_);
        for (const auto message : messages_) {
            const auto id = id_of(message);
            if (id.empty()) {
                continue;
            }
            settle(id, message);
            if (between(message, R"("text":")", ' ') != stamp) {
                reject("not an answer of build " + std::string(stamp), message);
            }
            bytes += message.size();
        }
    }
    return bytes;
}

void Client::settle(std::string_view id, std::string_view answer) {
    std::size_t number = 0;
    std::from_chars(id.data(), id.data() + id.size(), number);
    if (number >= is_owed_.size() || !is_owed_[number]) {
        reject("an answer to no call in flight", answer);
    }
    is_owed_[number] = false;
    --in_flight_;
}

}  // namespace bench
