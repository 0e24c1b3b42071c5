#include "subscriptions.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::size_t longest_name = 128;
constexpr std::size_t longest_payload = 256 * kib;

/// A peer's text, made short, harmless and free of secrets; null for none.
json::Value masked(std::string_view text, std::size_t limit, const secrets::Redactor& redactor) {
    if (text.empty()) {
        return nullptr;
    }
    return redactor.show(text.size() > limit ? redactor.redact_head(text.substr(0, limit)) + "…"
                                             : text);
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
    json::Value record{
        {"time", telemetry::format_time(std::chrono::system_clock::now())},
        {"server", printable(server.name())},
        {"id", id},
        {"session", session.id().value},
        {"direction", traffic.is_from_client ? "to_server" : "to_client"},
        {"kind", traffic.kind},
        {"requestId", name(json::text_of(traffic.id))},
        {"method", name(traffic.method)},
        {"tool", name(traffic.subject)},
        {"size", traffic.text.size()},
        {"latencyMs", nullptr},
        {"outcome", json::or_null(outcome ? to_string(outcome->kind) : "")},
        {"code", has_code ? json::Value(outcome->code) : json::Value()},
    };
    if (shows_payloads) {
        record["payload"] = masked(trim(traffic.text), longest_payload, server.redactor());
    }
    auto text = json::write(record);
    // It has three decimals, which the library has no way to write.
    return traffic.latency
               ? json::with(text, {"latencyMs"},
                            fmt::format("{:.3f}", Milliseconds(*traffic.latency).count()))
               : text;
}

}  // namespace

json::Value json_of(const Event& event) {
    constexpr std::array severities{"detail", "info", "warning", "error"};
    json::Value object{{"time", telemetry::format_time(event.time)},
                       {"kind", to_string(event.kind)},
                       {"server", json::or_null(event.server)},
                       {"reason", to_string(event.reason)},
                       {"severity", severities.at(static_cast<std::size_t>(event.severity))},
                       {"text", event.text}};
    const auto add_if_any = [&]<typename Field>(const char* key, const Field& value) {
        if (value != Field{}) {
            object[key] = value;
        }
    };
    add_if_any("state", event.state);
    add_if_any("id", event.id);
    add_if_any("workspace", event.workspace);
    add_if_any("pid", event.pid);
    add_if_any("generation", event.generation.value);
    add_if_any("session", event.session.value);
    return object;
}

void Subscriptions::add_traffic(TrafficFilter filter) {
    if (!std::exchange(traffic_, std::move(filter))) {
        ask_for_traffic();
    }
}

void Subscriptions::on_event(const Event& event) {
    if (wants_events_) {
        scope_.guard([&] { transport_.notify("event", json::write_bytes(json_of(event))); });
    }
}

/// A server may print a million lines, so all but the line is written once.
void Subscriptions::add_log(const Listing& row) {
    const auto params = json::write_bytes(
        {{"server", row.name}, {"id", row.id}, {"workspace", row.workspace}, {"line", nullptr}});
    logs_[{row.name, row.workspace}] = params.substr(0, params.rfind("null"));
}

void Subscriptions::on_logged(const supervisor::Journal& server, std::string_view line) {
    scope_.guard([&] {
        const auto log =
            logs_.empty() ? logs_.end() : logs_.find({server.name(), server.workspace()});
        if (log != logs_.end()) {
            transport_.notify("log", log->second + json::write_bytes(line) + "}");
        }
    });
}

void Subscriptions::add_servers() {
    servers_ = servers_.value_or(Servers{});
    on_change();
}

void Subscriptions::on_change() {
    if (!servers_) {
        return;
    }
    scope_.guard([&] {
        Servers present;
        for (const supervisor::Server& server : supervisor_.servers()) {
            present.emplace(server.name(), server.workspace());
        }
        const auto tell = [&](std::string_view method, const auto& some, const auto& others) {
            for (const auto& server : some) {
                if (!others.contains(server)) {
                    transport_.notify(method, json::write_bytes({{"server", server.first},
                                                                 {"workspace", server.second},
                                                                 {"supervisor", io::own_pid()}}));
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
