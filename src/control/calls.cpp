#include "mcpvisor/control/calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/peer_identity.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::size_t most_operations = 1024;

Refusal invalid(const std::string& text) {
    return {mcp::ErrorCode::invalid_params, text};
}

}  // namespace

std::span<const Calls::Method> Calls::methods() {
    constexpr unsigned launches = Method::daemon | Method::trust;
    static constexpr std::array table{
        Method{"hello", &Calls::hello},
        Method{"status", &Calls::status},
        Method{"server/start", &Calls::start, Method::trust},
        Method{"server/stop", &Calls::stop},
        Method{"server/restart", &Calls::restart, Method::trust},
        Method{"server/wait", &Calls::wait},
        Method{"server/logs", &Calls::logs},
        Method{"server/unfollow", &Calls::unfollow},
        Method{"server/attach", &Calls::attach, Method::trust},
        Method{"config/add", &Calls::add_config, launches},
        Method{"config/remove", &Calls::remove_config, Method::daemon},
        Method{"config/reload", &Calls::reload_config, launches},
        Method{"events/subscribe", &Calls::subscribe},
        Method{"traffic/subscribe", &Calls::trace},
        Method{"metrics", &Calls::metrics},
        Method{"shutdown", &Calls::shut_down, Method::daemon},
    };
    return table;
}

Calls::Calls(io::Scope scope, const Backend& backend, Transport& transport, Pid peer,
             std::function<void(AttachRequest)> on_attach)
    : scope_(scope),
      backend_(backend),
      transport_(transport),
      on_attach_(std::move(on_attach)),
      peer_(peer),
      is_trusted_(platform::shares_our_namespaces(peer)),
      remove_done_(scope, [this] {
          operations_.remove_if([](const Operation& operation) { return operation.is_done(); });
          transport_.close_if_done();
      }) {}

void Calls::take(const mcp::Message& message) {
    const bool wants_answer = message.kind != mcp::Message::Kind::notification ||
                              message.fault != mcp::Message::Fault::none;
    std::optional<std::string> reply;
    try {
        const Method& method = admit(message);
        transport_.keep_open();
        if (const auto result =
                (this->*method.run)({std::string(message.id), Fields(message.body)})) {
            reply = mcp::result(message.id, *result);
        }
    } catch (const Error& error) {
        reply = error_reply(message.id, error);
    }
    if (reply && wants_answer) {
        transport_.send(*reply);
    }
}

/// Throws unless this caller may have the message carried out.
const Calls::Method& Calls::admit(const mcp::Message& message) const {
    using Fault = mcp::Message::Fault;
    using enum mcp::ErrorCode;
    if (message.fault == Fault::too_long) {
        throw Refusal(invalid_request, fmt::format("this message is longer than {}; send less",
                                                   format_size(longest_request)));
    }
    if (message.fault != Fault::none) {
        throw Refusal(message.fault == Fault::not_json ? parse : invalid_request,
                      "this message " + mcp::describe_fault(message, 0));
    }
    if (message.method_name.empty()) {
        throw Refusal(invalid_request, "this message is no request; send one request on each line");
    }
    const auto name = json::unquote(message.method_name);
    const auto method = std::ranges::find(methods(), name, &Method::name);
    if (method == methods().end()) {
        throw Refusal(no_such_method,
                      fmt::format("mcpvisor " MCPVISOR_VERSION
                                  " has no method '{}'; hello lists those that it has",
                                  shorten(name, 100)));
    }
    require(method->needs, name);
    if (!message.body.empty() && !message.body.starts_with('{')) {
        throw Refusal(invalid_params, "params must be an object");
    }
    return *method;
}

void Calls::require(unsigned needs, std::string_view what) const {
    using enum mcp::ErrorCode;
    if ((needs & Method::daemon) != 0 && !backend_.daemon) {
        throw Refusal(no_such_method,
                      fmt::format("{} is for the daemon, and this is a mcpvisor run", what));
    }
    if ((needs & Method::trust) != 0 && !is_trusted_) {
        throw Refusal(not_permitted,
                      "the caller is in another mount, network or user namespace, so nothing is "
                      "launched for it; use mcpvisor run there");
    }
    if ((needs & Method::trust) != 0 && backend_.daemon && catalog().is_closed()) {
        throw Refusal(leaving, "the daemon is shutting down; connect again");
    }
}

void Calls::cancel_all() {
    subscriptions_.reset();
    operations_.clear();
}

/// Made only when needed, since each observer costs a little at every event.
Subscriptions& Calls::subscriptions() {
    return subscriptions_ ? *subscriptions_
                          : subscriptions_.emplace(scope_, backend_.supervisor, transport_);
}

std::vector<Row> Calls::rows() const {
    return list_rows(backend_.supervisor, backend_.daemon ? &catalog() : nullptr);
}

std::vector<Row> Calls::targets(const Fields& params) const {
    Strings words = params.texts("id");
    if (const auto name = params.text("name"); name && words.empty()) {
        words = {*name};
    }
    if (words.empty()) {
        throw invalid("name or id is needed");
    }
    const auto all = rows();
    std::vector<Listing> listings;
    std::ranges::transform(all, std::back_inserter(listings), &Row::listing);
    std::vector<Row> chosen;
    for (const auto& word : words) {
        for (const auto index : choose(listings, word, workspace(params))) {
            chosen.push_back(all[index]);
        }
    }
    return chosen;
}

Calls::Result Calls::hello(const Call& call) {
    // We speak the newest version that both know; the first is known to all.
    if (call.params.number("protocol").value_or(protocol_version) == 0) {
        throw invalid("protocol must be 1 or more");
    }
    is_passive_ = call.params.flag("passive").value_or(false);
    Strings names;
    for (const Method& method : methods()) {
        if (backend_.daemon || (method.needs & Method::daemon) == 0) {
            names.emplace_back(method.name);
        }
    }
    return json::object({{"protocol", std::to_string(protocol_version)},
                         {"version", json::quote(MCPVISOR_VERSION)},
                         {"pid", std::to_string(io::own_pid())},
                         {"kind", json::quote(backend_.daemon ? "daemon" : "run")},
                         {"methods", json_of(names)},
                         {"settings", json_of(config::key_names())}});
}

Calls::Result Calls::status(const Call& call) {
    const auto& daemon = backend_.daemon;
    const auto& http = backend_.http;
    const bool has_token_file = http && !http->token_file.empty();
    const auto self =
        json::object({{"pid", std::to_string(io::own_pid())},
                      {"kind", json::quote(daemon ? "daemon" : "run")},
                      {"socket", json::quote(backend_.socket)},
                      {"http", http ? json::quote(http->url) : "null"},
                      {"needsToken", json_of(http && http->needs_token)},
                      {"tokenFile", has_token_file ? json::quote(http->token_file) : "null"},
                      {"version", json::quote(MCPVISOR_VERSION)},
                      {"onDemand", json_of(daemon && daemon->is_on_demand)},
                      {"problems", json_of(daemon ? catalog().files().broken() : Strings{})}});
    const bool is_filtered = !call.params.raw("name").empty() || !call.params.raw("id").empty();
    return json::object(
        {{"supervisors", json::array({self})},
         {"servers", json_of(backend_.supervisor, is_filtered ? targets(call.params) : rows(),
                             http ? http->url_of : UrlOf{})}});
}

Calls::Result Calls::start(const Call& call) {
    const Fields& params = call.params;
    if (!backend_.daemon) {
        return operate(call, Verb::start, targets(params));
    }
    const auto name = params.text("name");
    const auto files = files_of(params, workspace(params));
    const bool keeps = params.flag("keep").value_or(false);
    std::vector<Row> chosen;
    try {
        chosen = files.empty() || !name ? targets(params) : chosen;
    } catch (const Error&) {
        if (!name) {
            throw;
        }
    }
    for (const Row& row : chosen) {
        if (row.server != nullptr && keeps) {
            catalog().pin(*row.server);
        } else if (row.server != nullptr) {
            registrations_.hold(catalog(), catalog().origin_of(*row.server), row.listing.name);
        }
    }
    if (chosen.empty()) {
        const auto source = catalog().files().open_for(*name, files, context(params));
        daemon::entry_named(source->config, *name);
        keeps ? catalog().pin(source, *name) : registrations_.hold(catalog(), source, *name);
        chosen =
            targets(Fields(json::object({{"name", json::quote(*name)},
                                         {"workspace", json::quote(source->context.workspace)}})));
    }
    return operate(call, Verb::start, chosen);
}

Calls::Result Calls::wait(const Call& call) {
    const auto state = call.params.text("state").value_or("ready");
    if (state != "ready" && state != "stopped") {
        throw invalid("state must be ready or stopped");
    }
    return operate(call, state == "ready" ? Verb::await_ready : Verb::await_stopped,
                   targets(call.params));
}

Calls::Result Calls::operate(const Call& call, Verb verb, const std::vector<Row>& rows) {
    if (operations_.size() >= most_operations) {
        throw Error("too many commands are waiting on this connection");
    }
    const auto done = [this, id = call.id](const Error* error, const std::vector<Row>& outcome) {
        if (!id.empty()) {
            transport_.send(
                error ? error_reply(id, *error)
                      : mcp::result(id, json::object(
                                            {{"servers", json_of(backend_.supervisor, outcome)}})));
        }
        remove_done_.schedule();
    };
    operations_.emplace_back(scope_, backend_.supervisor, verb, rows,
                             call.params.flag("wait").value_or(true),
                             call.params.duration("timeout"), done);
    return std::nullopt;
}

Calls::Result Calls::logs(const Call& call) {
    const auto count = call.params.number("lines").value_or(100);
    const bool follows = call.params.flag("follow").value_or(false);
    const auto chosen = targets(call.params);
    const Row& row = chosen.front();  // all of one name in one workspace share a log
    if (follows) {
        subscriptions().add_log(row.listing);
    }
    const Strings lines =
        row.server ? row.server->journal().log.last_lines(count) : Strings{row.problem};
    return json::object({{"lines", json_of(lines)}});
}

Calls::Result Calls::unfollow(const Call& call) {
    subscriptions().remove_log(targets(call.params).front().listing);
    return "{}";
}

Calls::Result Calls::attach(const Call& call) {
    const Fields& params = call.params;
    const auto caller = context(params);
    const auto name = params.text("name").value_or("");
    AttachRequest request{
        .id = call.id.empty() ? "null" : call.id,
        .workspace = caller.workspace,
        .client_pid = static_cast<Pid>(params.number("clientPid").value_or(peer_)),
        .wants_notifications = params.flag("asides").value_or(false),
        .wants_nonce = params.flag("nonce").value_or(false),
        .is_guest = params.flag("guest").value_or(false)};
    const bool names_row = request.is_guest && (params.text("id") || !backend_.daemon);
    require(names_row ? Method::nothing : Method::daemon, "server/attach without guest");
    std::function<Row()> find;
    if (names_row) {
        find = [this, id = targets(params).front().listing.id] { return attachable(id); };
    } else if (params.text("command")) {
        find = [this, definition = definition_of(params, caller), folder = caller.workspace] {
            return Row{{}, &catalog().claim(definition, folder)};
        };
    } else if (name.empty()) {
        throw invalid("name or command is needed");
    } else {
        request.source =
            catalog().files().open_for(name, files_of(params, caller.workspace), caller);
        find = [this, source = request.source, name] {
            return Row{{}, &catalog().claim(source, name)};
        };
    }
    request.find_server = [this, find = std::move(find)] {
        require(Method::trust, {});  // the daemon may have begun to leave meanwhile
        return find();
    };
    on_attach_(std::move(request));
    return std::nullopt;
}

Row Calls::attachable(const std::string& id) const {
    auto row = targets(Fields(json::object({{"id", json::quote(id)}}))).front();
    if (row.server == nullptr) {
        throw Error(row.problem, ExitStatus::usage);
    }
    if (row.server->is_retired()) {
        throw Error(row.listing.name + " is being shut down; try again");
    }
    return row;
}

Calls::Result Calls::add_config(const Call& call) {
    const auto caller = context(call.params);
    const auto files = files_of(call.params, caller.workspace);
    const bool starts = call.params.flag("start").value_or(true);
    if (files.empty()) {
        throw invalid("file or config is needed");
    }
    const auto& added = registrations_.add(catalog(), files, caller, starts);
    const auto& source = added.source();
    Strings names;
    for (const auto& [name, entry] : source.config.servers) {
        if (added.find(name) != nullptr) {
            names.push_back(name);
        }
    }
    return json::object({{"servers", json_of(names)},
                         {"skipped", json_of(source.config.skipped)},
                         {"problems", json_of(describe(source.config.problems()))},
                         {"warnings", json_of(describe(source.config.warnings))}});
}

Calls::Result Calls::remove_config(const Call& call) {
    const auto here = workspace(call.params);
    const auto files = files_of(call.params, here);
    if (!registrations_.remove(files, here)) {
        throw invalid("this connection has registered no such file in that workspace");
    }
    return "{}";
}

Calls::Result Calls::reload_config(const Call& /*call*/) {
    catalog().files().reread();
    Strings problems = catalog().files().broken();
    for (const auto& failure : catalog().failures()) {
        problems.push_back(failure.text);
    }
    return json::object({{"problems", json_of(problems)}});
}

Calls::Result Calls::subscribe(const Call& call) {
    const bool wants_recent = call.params.flag("recent").value_or(false);
    const auto& recent = backend_.recent_events;
    subscriptions().add_events();
    if (call.params.flag("servers").value_or(false)) {
        subscriptions().add_servers();
    }
    return json::object(
        {{"recent", wants_recent ? json::array({recent.begin(), recent.end()}) : ""}});
}

Calls::Result Calls::trace(const Call& call) {
    const Fields& params = call.params;
    const Subscriptions::TrafficFilter filter{
        .name = params.text("name"),
        .workspace = params.path("workspace"),
        .id = params.text("id"),
        .shows_payloads = params.flag("payloads").value_or(false)};
    if (filter.shows_payloads && !is_trusted_) {
        throw Refusal(not_permitted,
                      "the caller is in another mount, network or user namespace, so it is shown "
                      "no payloads");
    }
    subscriptions().add_traffic(filter);
    return "{}";
}

Calls::Result Calls::metrics(const Call& /*call*/) {
    return json::object({{"text", json::quote(backend_.supervisor.metrics())}});
}

Calls::Result Calls::shut_down(const Call& call) {
    const bool is_takeover = call.params.flag("takeover").value_or(false);
    backend_.daemon->shut_down(is_takeover ? Reason::takeover : Reason::shutdown);
    return json::object({{"pid", std::to_string(io::own_pid())}});
}

}  // namespace mcpvisor::control
