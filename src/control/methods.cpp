#include "methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "given.hpp"
#include "mcpvisor/io/environment.hpp"

namespace mcpvisor::control {
namespace {

using Call = Method::Call;
using Result = Method::Result;
using json::Value;

constexpr std::size_t most_operations = 1024;

Refusal invalid(const std::string& text) {
    return {mcp::ErrorCode::invalid_params, text};
}

/// Made only when needed, since each observer costs a little at every event.
Subscriptions& subscriptions_of(Caller& caller) {
    if (!caller.subscriptions) {
        caller.subscriptions.emplace(caller.scope, caller.backend.supervisor, caller.transport);
    }
    return *caller.subscriptions;
}

std::vector<Row> all_rows(const Caller& caller) {
    return list_rows(caller.backend.supervisor, caller.backend.catalog());
}

std::vector<Row> targets(const Caller& caller, const Fields& params) {
    Strings words = params.texts("id");
    if (const auto name = params.text("name"); name && words.empty()) {
        words = {*name};
    }
    if (words.empty()) {
        throw invalid("name or id is needed");
    }
    const auto all = all_rows(caller);
    const auto folder = workspace_of(params, caller.pid);
    // One of a server's processes may have ended since the caller saw its id.
    const auto is_gone = [&](const std::string& id) {
        return std::ranges::none_of(all, [&](const Row& row) { return row.listing.id == id; });
    };
    if (!std::ranges::all_of(words, is_gone)) {
        std::erase_if(words, is_gone);
    }
    std::vector<Row> chosen;
    for (const auto& word : words) {
        std::ranges::move(choose_rows(all, word, folder), std::back_inserter(chosen));
    }
    return chosen;
}

Result operate(Caller& caller, const Call& call, Verb verb, const std::vector<Row>& rows) {
    if (caller.operations.size() >= most_operations) {
        throw Error("too many commands are waiting on this connection");
    }
    auto& supervisor = caller.backend.supervisor;
    const auto done = [&, id = call.id](const Error* error, const std::vector<Row>& outcome) {
        if (!id.empty()) {
            caller.transport.send(
                error ? error_reply(id, *error)
                      : mcp::result(
                            id, json::write_bytes({{"servers", json_of(supervisor, outcome)}})));
        }
        caller.remove_done.schedule();
    };
    caller.operations.emplace_back(caller.scope, supervisor, verb, rows,
                                   call.params.flag("wait").value_or(true),
                                   call.params.duration("timeout"), done);
    return std::nullopt;
}

Row attachable(const Caller& caller, const std::string& id) {
    auto row = choose_rows(all_rows(caller), id, {}).front();
    if (row.server == nullptr) {
        throw Error(row.problem, ExitStatus::usage);
    }
    if (row.server->is_retired()) {
        throw Error(row.listing.name + " is being shut down", "try again");
    }
    return row;
}

// The methods, in the table's order.

Result hello(Caller& caller, const Call& call) {
    // We speak the newest version that both know; the first is known to all.
    if (call.params.number("protocol").value_or(protocol_version) == 0) {
        throw invalid("protocol must be 1 or more");
    }
    caller.is_passive = call.params.flag("passive").value_or(false);
    if (const auto wants_bytes = call.params.flag("bytes")) {
        caller.transport.keep_bytes(*wants_bytes);
    }
    const bool is_daemon = caller.backend.daemon.has_value();
    Strings names;
    for (const Method& method : methods()) {
        if (is_daemon || (method.needs & Method::daemon) == 0) {
            names.emplace_back(method.name);
        }
    }
    return Value{{"protocol", protocol_version},
                 {"version", MCPVISOR_VERSION},
                 {"pid", io::own_pid()},
                 {"kind", is_daemon ? "daemon" : "run"},
                 {"methods", names},
                 {"settings", config::key_names()}};
}

Result status(Caller& caller, const Call& call) {
    const auto& daemon = caller.backend.daemon;
    const auto& http = caller.backend.http;
    Value self{{"pid", io::own_pid()},
               {"kind", daemon ? "daemon" : "run"},
               {"socket", caller.backend.socket},
               {"http", json::or_null(http ? http->url : "")},
               {"needsToken", http && http->needs_token},
               {"tokenFile", json::or_null(http ? http->token_file : "")},
               {"version", MCPVISOR_VERSION},
               {"onDemand", daemon && daemon->is_on_demand},
               {"problems", daemon ? daemon->catalog.files().broken() : Strings{}}};
    const bool is_filtered = !call.params.raw("name").empty() || !call.params.raw("id").empty();
    const auto rows = is_filtered ? targets(caller, call.params) : all_rows(caller);
    return Value{{"supervisors", Value::array({std::move(self)})},
                 {"servers", json_of(caller.backend.supervisor, rows,
                                     http ? http->url_of : Service::UrlOf{})}};
}

Result start(Caller& caller, const Call& call) {
    const Fields& params = call.params;
    if (!caller.backend.daemon) {
        return operate(caller, call, Verb::start, targets(caller, params));
    }
    daemon::Catalog& catalog = *caller.backend.catalog();
    const auto name = params.text("name");
    const auto files = files_of(params, workspace_of(params, caller.pid));
    const bool keeps = params.flag("keep").value_or(false);
    std::vector<Row> chosen;
    try {
        chosen = files.empty() || !name ? targets(caller, params) : chosen;
    } catch (const Error&) {
        if (!name) {
            throw;
        }
    }
    for (const Row& row : chosen) {
        if (row.server != nullptr && keeps) {
            catalog.pin(*row.server);
        } else if (row.server != nullptr) {
            caller.registrations.hold(catalog, catalog.origin_of(*row.server), row.listing.name);
        }
    }
    if (chosen.empty()) {
        const auto source = catalog.files().open_for(*name, files, context_of(params, caller.pid));
        daemon::entry_named(source->config, *name);
        keeps ? catalog.pin(source, *name) : caller.registrations.hold(catalog, source, *name);
        chosen = choose_rows(all_rows(caller), *name, source->context.workspace);
    }
    return operate(caller, call, Verb::start, chosen);
}

Result stop(Caller& caller, const Call& call) {
    return operate(caller, call, Verb::stop, targets(caller, call.params));
}

Result put_to_sleep(Caller& caller, const Call& call) {
    return operate(caller, call, Verb::sleep, targets(caller, call.params));
}

Result restart(Caller& caller, const Call& call) {
    return operate(caller, call, Verb::restart, targets(caller, call.params));
}

Result wait_for(Caller& caller, const Call& call) {
    const auto state = call.params.text("state").value_or("ready");
    if (state != "ready" && state != "stopped") {
        throw invalid("state must be ready or stopped");
    }
    return operate(caller, call, state == "ready" ? Verb::await_ready : Verb::await_stopped,
                   targets(caller, call.params));
}

Result logs(Caller& caller, const Call& call) {
    const auto count = call.params.number("lines").value_or(100);
    const bool follows = call.params.flag("follow").value_or(false);
    const auto chosen = targets(caller, call.params);
    const Row& row = chosen.front();  // all of one name in one workspace share a log
    if (follows) {
        subscriptions_of(caller).add_log(row.listing);
    }
    return Value{
        {"lines", row.server ? row.server->journal().log.last_lines(count) : Strings{row.problem}}};
}

Result unfollow(Caller& caller, const Call& call) {
    subscriptions_of(caller).remove_log(targets(caller, call.params).front().listing);
    return Value::object();
}

Result attach(Caller& caller, const Call& call) {
    const Fields& params = call.params;
    const auto context = context_of(params, caller.pid);
    const auto name = params.text("name").value_or("");
    AttachRequest request{
        .id = call.id.empty() ? "null" : call.id,
        .workspace = context.workspace,
        .client_pid = static_cast<Pid>(params.number("clientPid").value_or(caller.pid)),
        .wants_notifications = params.flag("asides").value_or(false),
        .wants_nonce = params.flag("nonce").value_or(false),
        .is_guest = params.flag("guest").value_or(false)};
    const bool names_row = request.is_guest && (params.text("id") || !caller.backend.daemon);
    require(caller, names_row ? Method::nothing : Method::daemon, "server/attach without guest");
    daemon::Catalog* const catalog = caller.backend.catalog();
    if (names_row) {
        request.find_server = [&caller, id = targets(caller, params).front().listing.id] {
            return attachable(caller, id);
        };
    } else if (params.text("command")) {
        request.find_server = [catalog, definition = definition_of(params, context),
                               folder = context.workspace] {
            return Row{{}, &catalog->claim(definition, folder)};
        };
    } else if (name.empty()) {
        throw invalid("name or command is needed");
    } else {
        request.source =
            catalog->files().open_for(name, files_of(params, context.workspace), context);
        request.find_server = [catalog, source = request.source, name] {
            return Row{{}, &catalog->claim(source, name)};
        };
    }
    caller.attach_request = std::move(request);
    return std::nullopt;
}

Result add_config(Caller& caller, const Call& call) {
    const auto context = context_of(call.params, caller.pid);
    const auto files = files_of(call.params, context.workspace);
    const bool starts = call.params.flag("start").value_or(true);
    if (files.empty()) {
        throw invalid("file or config is needed");
    }
    const auto& added = caller.registrations.add(*caller.backend.catalog(), files, context, starts);
    const auto& source = added.source();
    Strings names;
    for (const auto& [name, entry] : source.config.servers) {
        if (added.find(name) != nullptr) {
            names.push_back(name);
        }
    }
    return Value{{"servers", names},
                 {"skipped", source.config.skipped},
                 {"problems", describe(source.config.problems())},
                 {"warnings", describe(source.config.warnings)}};
}

Result remove_config(Caller& caller, const Call& call) {
    const auto here = workspace_of(call.params, caller.pid);
    if (!caller.registrations.remove(files_of(call.params, here), here)) {
        throw invalid("this connection has registered no such file in that workspace");
    }
    return Value::object();
}

Result reload_config(Caller& caller, const Call& /*call*/) {
    daemon::Catalog& catalog = *caller.backend.catalog();
    catalog.files().reread();
    Strings problems = catalog.files().broken();
    for (const auto& failure : catalog.failures()) {
        problems.push_back(failure.text);
    }
    return Value{{"problems", problems}};
}

Result subscribe(Caller& caller, const Call& call) {
    const bool wants_recent = call.params.flag("recent").value_or(false);
    subscriptions_of(caller).add_events();
    if (call.params.flag("servers").value_or(false)) {
        subscriptions_of(caller).add_servers();
    }
    if (!wants_recent) {
        return Value::object();
    }
    auto recent = Value::array();
    for (const Event& event : caller.backend.recent_events) {
        recent.push_back(json_of(event));
    }
    return Value{{"recent", std::move(recent)}};
}

Result trace(Caller& caller, const Call& call) {
    const Fields& params = call.params;
    const Subscriptions::TrafficFilter filter{
        .name = params.text("name"),
        .workspace = params.path("workspace"),
        .id = params.text("id"),
        .shows_payloads = params.flag("payloads").value_or(false)};
    if (filter.shows_payloads && !caller.is_trusted) {
        throw Refusal(not_permitted,
                      "the caller is in another mount, network or user namespace, so it is shown "
                      "no payloads");
    }
    subscriptions_of(caller).add_traffic(filter);
    return Value::object();
}

Result metrics(Caller& caller, const Call& /*call*/) {
    return Value{{"text", caller.backend.supervisor.metrics()}};
}

Result shut_down(Caller& caller, const Call& call) {
    const bool is_takeover = call.params.flag("takeover").value_or(false);
    caller.backend.daemon->shut_down(is_takeover ? Reason::takeover : Reason::shutdown);
    return Value{{"pid", io::own_pid()}};
}

}  // namespace

std::span<const Method> methods() {
    constexpr unsigned launches = Method::daemon | Method::trust;
    static constexpr std::array table{
        Method{"hello", hello},
        Method{"status", status},
        Method{"server/start", start, Method::trust},
        Method{"server/stop", stop},
        Method{"server/sleep", put_to_sleep, Method::trust},
        Method{"server/restart", restart, Method::trust},
        Method{"server/wait", wait_for},
        Method{"server/logs", logs},
        Method{"server/unfollow", unfollow},
        Method{"server/attach", attach, Method::trust},
        Method{"config/add", add_config, launches},
        Method{"config/remove", remove_config, Method::daemon},
        Method{"config/reload", reload_config, launches},
        Method{"events/subscribe", subscribe},
        Method{"traffic/subscribe", trace},
        Method{"metrics", metrics},
        Method{"shutdown", shut_down, Method::daemon},
    };
    return table;
}

void require(const Caller& caller, unsigned needs, std::string_view what) {
    const daemon::Catalog* const catalog = caller.backend.catalog();
    if ((needs & Method::daemon) != 0 && catalog == nullptr) {
        throw Refusal(mcp::ErrorCode::no_such_method,
                      fmt::format("{} is for the daemon, and this is a mcpvisor run", what));
    }
    if ((needs & Method::trust) != 0 && !caller.is_trusted) {
        throw Refusal(not_permitted,
                      "the caller is in another mount, network or user namespace, so nothing is "
                      "launched for it",
                      "use mcpvisor run there");
    }
    if ((needs & Method::trust) != 0 && catalog != nullptr && catalog->is_closed()) {
        throw Refusal(leaving, "the daemon is shutting down", "connect again");
    }
}

}  // namespace mcpvisor::control
