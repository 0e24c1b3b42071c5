#include "rows.hpp"

#include <algorithm>
#include <set>

#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::control {
namespace {

using json::Value;
using lifecycle::State;
using supervisor::Instance;
using supervisor::Server;
using supervisor::Session;

auto milliseconds(Duration duration) {
    return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

/// Those that haven't spoken yet have no process, and are shown with the server's first.
std::vector<const Session*> sessions_of(const Row& row) {
    const auto live = row.server->live_instances();
    const bool is_first = live.empty() || live.front() == row.instance;
    std::vector<const Session*> sessions;
    std::ranges::copy_if(
        row.server->sessions(), std::back_inserter(sessions), [&](const Session* session) {
            return session->instance() == nullptr ? is_first : session->instance() == row.instance;
        });
    std::ranges::sort(sessions, {}, &Session::id);
    return sessions;
}

Value clients_of(const std::vector<const Session*>& sessions) {
    constexpr std::size_t most_listed = 100;
    auto clients = Value::array();
    for (const Session* session :
         std::span(sessions).first(std::min(sessions.size(), most_listed))) {
        clients.push_back(
            {{"session", session->id().value},
             {"name", session->client_name},
             {"pid", session->client_pid > 0 ? Value(session->client_pid) : Value()}});
    }
    return clients;
}

/// An earlier one that runs the same server in the same place, or null.
const Server* twin_of(const Server& server, std::list<Server>& servers) {
    for (Server& other : servers) {
        if (&other == &server) {
            break;
        }
        if (other.name() == server.name() && other.workspace() == server.workspace() &&
            !other.live_instances().empty()) {
            return &other;
        }
    }
    return nullptr;
}

/// Why a row has a process of its own. `differing` are the variables that its twin has otherwise.
std::string why_not_shared(const Row& row, const Server* twin, const Strings& differing) {
    const auto& ours = row.server->definition();
    if (twin != nullptr) {
        return differing.empty() ? "its command or options differ"
                                 : "its environment differs in " + list_some(differing, 5);
    }
    const auto live = row.server->live_instances();
    const auto signature = row.instance->status().usage.signature;
    if (live.empty() || live.front() == row.instance || !signature) {
        return {};
    }
    if (ours.settings.share == config::Share::session) {
        return "share is session";
    }
    if (row.instance->is_in_old_folder() || live.front()->is_in_old_folder()) {
        return "its folder was made anew";
    }
    if (!signature->is_private && live.front()->status().usage.signature == signature) {
        return "its client's roots differ";
    }
    return signature->is_private ? "its client has roots but no workspace"
                                 : "its client's protocol version or capabilities differ";
}

Value last_stop_of(const policy::InstanceStatus& status, const Server& server) {
    const auto& ending = status.ending;
    if (ending.reason == Reason::none) {
        return nullptr;
    }
    const bool was_its_doing = ending.is_failure || ending.reason == Reason::exited;
    std::string text(was_its_doing ? status.last_ending : to_string(ending.reason));
    if (!was_its_doing) {
        std::ranges::replace(text, '_', ' ');
    }
    return {{"reason", to_string(ending.reason)},
            {"text", server.redactor().redact(printable(text))},
            {"output", json::or_null(status.last_output)}};
}

Value shown(const Row& row, std::string_view text) {
    return text.empty() ? Value() : Value(row.server->redactor().show(text));
}

Value release_of(const Row& row) {
    const auto release = row.instance ? row.instance->release() : std::nullopt;
    if (!release) {
        return nullptr;
    }
    const bool is_checked = release->checked != WallTime{};
    const Duration age =
        std::max<Duration>(std::chrono::system_clock::now() - release->checked, 0s);
    return {{"package", shown(row, release->package)},
            {"version", shown(row, release->version)},
            {"pinned", release->is_pinned},
            {"checked", is_checked ? Value(telemetry::format_time(release->checked)) : Value()},
            {"checkedAgoMs", is_checked ? Value(milliseconds(age)) : Value()},
            {"problem", shown(row, release->trouble)}};
}

Value describe(supervisor::Supervisor& supervisor, const Row& row, const Service::UrlOf& url_of) {
    const Instance* instance = row.instance;
    const auto sessions = row.server ? sessions_of(row) : std::vector<const Session*>{};
    const Instant now = supervisor.loop().now();
    const State without_instance = row.server ? State::stopped : State::failed;
    const auto status = instance ? instance->status() : policy::InstanceStatus{without_instance};
    const auto generation = status.generation.value;
    const bool runs = status.pid != 0;
    const auto problem =
        row.server ? row.server->redactor().redact(row.server->watcher().verdict().obstacle.text)
                   : row.problem;
    const auto* const watched = row.server ? row.server->watcher().selection() : nullptr;
    const auto memory = [&](auto measure) {
        return runs ? Value(instance->memory(measure)) : Value();
    };
    const Server* const twin =
        instance && row.server ? twin_of(*row.server, supervisor.servers()) : nullptr;
    const auto differing = twin
                               ? config::differing_variables(twin->definition().environment(),
                                                             row.server->definition().environment())
                               : Strings{};
    const auto age_of = [&](Instant then) {
        return then == never ? Value() : Value(milliseconds(now - then));
    };
    const bool was_called = status.last_call != never;
    // One by one, since a list of pairs would be built as arrays first, and this is done often.
    auto object = Value::object();
    auto& members = object.get_ref<Value::object_t&>();
    members.reserve(34);
    const auto add = [&](const char* key, Value value) {
        members.emplace_back(key, std::move(value));
    };
    add("id", row.listing.id);
    add("name", row.listing.name);
    add("workspace", row.listing.workspace);
    add("supervisor", io::own_pid());
    add("pid", runs ? Value(status.pid) : Value());
    add("generation", generation);
    add("state", to_string(status.state));
    add("asleep", status.is_asleep);
    add("unresponsive", status.is_unresponsive);
    add("building", row.server != nullptr && row.server->builder().is_building());
    add("sessions", sessions.size());
    add("debugged", runs && instance->is_debugged());
    add("inFlight", status.in_flight);
    add("oldestCallMs", age_of(status.oldest_call));
    add("lastCall", was_called ? Value(telemetry::format_time(std::chrono::system_clock::now() -
                                                              (now - status.last_call)))
                               : Value());
    add("lastCallAgoMs", age_of(status.last_call));
    add("restarts", status.restarts);
    add("uptimeMs", age_of(runs ? status.launched_at : never));
    add("memoryBytes", memory(io::Upstream::Measure::resident));
    add("pssBytes", memory(io::Upstream::Measure::proportional));
    add("lastStop", instance ? last_stop_of(status, *row.server) : Value());
    add("nextTryMs", status.state == State::backoff
                         ? Value(milliseconds(std::max<Duration>(status.next_launch - now, 0s)))
                         : Value());
    add("problem", json::or_null(problem));
    add("notShared", json::or_null(instance ? why_not_shared(row, twin, differing) : ""));
    add("notAsleep", shown(row, instance ? instance->why_awake() : ""));
    add("checkPending", status.awaits_check);
    add("checkFailure", shown(row, status.check_failure));
    add("release", release_of(row));
    add("differingEnv", differing);
    add("watching",
        json::or_null(watched ? row.server->redactor().redact(watched->describe()) : ""));
    add("url", json::or_null(row.server && url_of ? url_of(*row.server) : ""));
    add("clients", clients_of(sessions));
    return object;
}

}  // namespace

std::vector<Row> list_rows(supervisor::Supervisor& supervisor, const daemon::Catalog* catalog) {
    std::vector<Row> rows;
    std::set<std::pair<std::string, std::string>> running;
    for (Server& server : supervisor.servers()) {
        for (Instance& instance : server.instances()) {
            rows.push_back(
                {{instance.id(), server.name(), server.workspace()}, &server, &instance});
            running.emplace(server.name(), server.workspace());
        }
    }
    // One whose process a caller with another environment has replaced is no second server.
    for (Server& server : supervisor.servers()) {
        const bool is_replaced =
            running.contains({server.name(), server.workspace()}) && server.sessions().empty();
        if (server.instances().empty() && !server.is_retired() && !is_replaced) {
            rows.push_back({{server.id(), server.name(), server.workspace()}, &server});
        }
    }
    for (const auto& failure :
         catalog ? catalog->failures() : std::vector<daemon::Catalog::Failure>{}) {
        rows.push_back(
            {.listing = {failure.id, failure.name, failure.workspace}, .problem = failure.text});
    }
    return rows;
}

json::Value json_of(supervisor::Supervisor& supervisor, const std::vector<Row>& rows,
                    const Service::UrlOf& url_of) {
    auto objects = Value::array();
    for (const Row& row : rows) {
        objects.push_back(describe(supervisor, row, url_of));
    }
    return objects;
}

}  // namespace mcpvisor::control
