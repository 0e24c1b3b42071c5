#include "mcpvisor/routing/call_table.hpp"

#include <charconv>
#include <ranges>
#include <utility>
#include <vector>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/text.hpp"

namespace mcpvisor::routing {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t most_spare_nodes = 0;  // any would hide a use after free
#else
constexpr std::size_t most_spare_nodes = 256;
#endif
// Those of closed calls, for all tables, since to allocate one is a twelfth of what a call costs.
std::vector<std::map<CallId, Call>::node_type> spare_nodes;

}  // namespace

CallId read_call_id(std::string_view text) {
    if (const auto number = parse_integer<std::uint64_t>(text)) {
        return CallId{*number};
    }
    if (text.size() > 2 && text.starts_with('"')) {
        text = text.substr(1, text.size() - 2);
    }
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const bool in_range =
        error == std::errc{} && end == text.end() && number >= 1 && number < 0x1p53;
    const auto whole = in_range ? static_cast<std::uint64_t>(number) : 0;
    return CallId{static_cast<double>(whole) == number ? whole : 0};
}

void CallTable::count(const Request& request, int change) {
    if (!request.session) {
        return;
    }
    for (Load* load : {&loads_[request.session], &total_}) {
        (mcp::is_stream(request.method) ? load->streams : load->awaited) += change;
        load->calls += mcp::is_call(request.method) ? change : 0;
        load->pings += request.method == mcp::Method::ping ? change : 0;
        load->subscribes += request.method == mcp::Method::subscribe ? change : 0;
    }
}

Call& CallTable::open(Request&& request) {
    const CallId id = last_.advance();
    count(request, 1);
    if (spare_nodes.empty()) {
        return calls_.try_emplace(calls_.end(), id, id, std::move(request))->second;
    }
    auto node = std::move(spare_nodes.back());
    spare_nodes.pop_back();
    node.key() = id;
    node.mapped() = Call(id, std::move(request));
    return calls_.insert(calls_.end(), std::move(node))->second;
}

Call CallTable::close(CallId id) {
    auto node = calls_.extract(id);
    ensure(!node.empty());
    count(node.mapped().request, -1);
    Call call = std::move(node.mapped());
    if (spare_nodes.size() != most_spare_nodes) {
        spare_nodes.push_back(std::move(node));
    }
    return call;
}

Request CallTable::disown(CallId id) {
    Request& request = calls_.at(id).request;
    count(request, -1);
    Request ours{.method = request.method, .text = request.text};
    return std::exchange(request, std::move(ours));
}

Call* CallTable::find(CallId id) {
    const auto found = calls_.find(id);
    return found == calls_.end() ? nullptr : &found->second;
}

CallId CallTable::find_own(SessionId session, std::string_view id) const {
    const auto found = std::ranges::find_if(calls_, [&](const auto& entry) {
        const Request& request = entry.second.request;
        return request.session == session && json::same_scalar(request.id, id);
    });
    return found == calls_.end() ? CallId{} : found->first;
}

StreamId CallTable::likely_stream(SessionId session) const {
    if (load(session).awaited == 0) {
        return {};
    }
    const auto latest = std::ranges::find_if(std::views::reverse(calls_), [&](const auto& entry) {
        const Request& request = entry.second.request;
        return request.session == session && !mcp::is_stream(request.method);
    });
    return latest->second.request.stream;
}

Instant CallTable::oldest() const {
    const auto first = std::ranges::find_if(calls_, [](const auto& entry) {
        return entry.second.request.session && !mcp::is_stream(entry.second.request.method);
    });
    return first == calls_.end() ? never : first->second.request.arrived;
}

CallTable::Load CallTable::load(SessionId session) const {
    const auto found = loads_.find(session);
    return found == loads_.end() ? Load{} : found->second;
}

}  // namespace mcpvisor::routing
