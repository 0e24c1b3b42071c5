#include "mcpvisor/control/subscriptions.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::size_t longest_name = 128;
constexpr std::size_t longest_payload = 256 * kib;

/// A peer's text as a JSON string that is short, harmless and free of secrets; null for none.
std::string masked(std::string_view text, std::size_t limit, const secrets::Redactor& redactor) {
    if (text.empty()) {
        return "null";
    }
    return json::quote(redactor.show(
        text.size() > limit ? redactor.redact_head(text.substr(0, limit)) + "…" : text));
}

std::string traffic_record(const supervisor::Session& session, const std::string& id,
                           const telemetry::Traffic& traffic, bool shows_payloads) {
    const supervisor::Server& server = *session.server();
    const auto name = [&](std::string_view text) {
        return masked(text, longest_name, server.redactor());
    };
    const auto& outcome = traffic.outcome;
    const bool has_code = outcome && outcome->code != 0;
    using Milliseconds = std::chrono::duration<double, std::milli>;
    return json::object({
        {"time", json::quote(telemetry::format_time(std::chrono::system_clock::now()))},
        {"server", json::quote(printable(server.name()))},
        {"id", json::quote(id)},
        {"session", std::to_string(session.id().value)},
        {"direction", json::quote(traffic.is_from_client ? "to_server" : "to_client")},
        {"kind", json::quote(traffic.kind)},
        {"requestId", name(json::text_of(traffic.id))},
        {"method", name(traffic.method)},
        {"tool", name(traffic.subject)},
        {"size", std::to_string(traffic.text.size())},
        {"latencyMs",
         traffic.latency ? fmt::format("{:.3f}", Milliseconds(*traffic.latency).count()) : "null"},
        {"outcome", outcome ? json::quote(to_string(outcome->kind)) : "null"},
        {"code", has_code ? std::to_string(outcome->code) : "null"},
        {"payload",
         shows_payloads ? masked(trim(traffic.text), longest_payload, server.redactor()) : ""},
    });
}

}  // namespace

void Subscriptions::add_traffic(TrafficFilter filter) {
    if (!std::exchange(traffic_, std::move(filter))) {
        ask_for_traffic();
    }
}

void Subscriptions::on_event(const Event& event) {
    if (wants_events_) {
        scope_.guard([&] { transport_.notify("event", json_of(event)); });
    }
}

void Subscriptions::on_logged(const supervisor::Journal& server, std::string_view line) {
    scope_.guard([&] {
        const auto log =
            logs_.empty() ? logs_.end() : logs_.find({server.name(), server.workspace()});
        if (log != logs_.end()) {
            transport_.notify("log", json::object({{"server", json::quote(server.name())},
                                                   {"id", json::quote(log->second)},
                                                   {"workspace", json::quote(server.workspace())},
                                                   {"line", json::quote(line)}}));
        }
    });
}

void Subscriptions::add_servers() {
    servers_ = servers_.value_or(std::set<std::string>{});
    on_change();
}

void Subscriptions::on_change() {
    if (!servers_) {
        return;
    }
    scope_.guard([&] {
        std::set<std::string> present;
        for (const supervisor::Server& server : supervisor_.servers()) {
            present.insert(json::object({{"server", json::quote(server.name())},
                                         {"workspace", json::quote(server.workspace())},
                                         {"supervisor", std::to_string(io::own_pid())}}));
        }
        const auto tell = [&](std::string_view method, const auto& some, const auto& others) {
            for (const auto& server : some) {
                if (!others.contains(server)) {
                    transport_.notify(method, server);
                }
            }
        };
        tell("server/removed", *servers_, present);
        tell("server/added", present, *servers_);
        servers_ = std::move(present);
    });
}

void Subscriptions::on_traffic(const supervisor::Session& session,
                               const telemetry::Traffic& traffic) {
    const supervisor::Server& server = *session.server();
    const auto& id = session.instance() != nullptr ? session.instance()->id() : server.id();
    const auto allows = [](const auto& wanted, const std::string& value) {
        return !wanted || *wanted == value;
    };
    if (allows(traffic_->name, server.name()) && allows(traffic_->workspace, server.workspace()) &&
        allows(traffic_->id, id) && transport_.has_room()) {
        scope_.guard([&] {
            transport_.notify("traffic",
                              traffic_record(session, id, traffic, traffic_->shows_payloads));
        });
    }
}

}  // namespace mcpvisor::control
