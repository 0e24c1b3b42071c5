#include <algorithm>
#include <array>

#include "desk.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/policy/config_change.hpp"
#include "mcpvisor/policy/launch_gate.hpp"
#include "mcpvisor/policy/process_pool.hpp"

namespace mcpvisor::sim::desk {
namespace {

class NoFiles final : public Disk {
    Kind kind(const std::string& /*path*/) const override { return Kind::missing; }
    bool is_executable(const std::string& /*path*/) const override { return false; }
    std::string real_path(const std::string& path) const override { return path; }
    Strings list(const std::string& /*folder*/) const override { return {}; }
    std::optional<std::string> read(const std::string& /*path*/,
                                    std::size_t /*limit*/) const override {
        return {};
    }
};

const NoFiles no_files;

config::Share any_share(World& world) {
    using enum config::Share;
    return std::array{session, workspace, single}.at(world.below(3));
}

policy::ServerView view_of(Server& server) {
    return {server.definition, server.workspace, !server.windows.empty(), !server.live().empty()};
}

std::vector<policy::ServerView> views_of(const std::vector<Server*>& servers) {
    std::vector<policy::ServerView> views;
    views.reserve(servers.size());
    for (Server* server : servers) {
        views.push_back(view_of(*server));
    }
    return views;
}

std::vector<policy::InstanceStatus> statuses_of(const std::vector<Slot*>& slots) {
    std::vector<policy::InstanceStatus> statuses(slots.size());
    std::ranges::transform(slots, statuses.begin(), &Slot::status);
    return statuses;
}

void retire(Slot& slot, Reason reason) {
    slot.usage.is_retired = true;
    slot.command(lifecycle::Stop{reason});
}

void wind_down(Server& server, Reason reason) {
    server.retired_for = reason;
    for (Slot* slot : server.live()) {
        retire(*slot, reason);
    }
}

}  // namespace

std::vector<Slot*> Server::live() {
    std::vector<Slot*> live;
    for (Slot& slot : slots) {
        if (!slot.usage.is_retired) {
            live.push_back(&slot);
        }
    }
    return live;
}

Daemon::Daemon(World& world, unsigned entries) : world_(world) {
    while (config_.size() < entries) {
        config_["s" + std::to_string(config_.size() + 1)] = {any_share(world)};
    }
}

std::string Daemon::any_name() {
    return std::next(config_.begin(), world_.below(config_.size()))->first;
}

config::Definition Daemon::read(const std::string& name, const std::string& workspace,
                                const std::string& token) const {
    config::Definition definition{.name = name,
                                  .command = name,
                                  .args = {std::to_string(config_.at(name).edit)},
                                  .cwd = workspace,
                                  .env = {{"TOKEN", token}}};
    definition.settings.share = config_.at(name).share;
    return definition;
}

std::vector<Server*> Daemon::others(const Server& server) {
    std::vector<Server*> found;
    for (Server& other : servers_) {
        if (&other != &server && other.retired_for == Reason::none &&
            other.definition.name == server.definition.name) {
            found.push_back(&other);
        }
    }
    return found;
}

Server& Daemon::obtain(const config::Definition& definition, const std::string& workspace) {
    const auto all = others({definition, workspace});
    const auto found = policy::find_server(definition, workspace, views_of(all), no_files);
    return found ? *all[*found] : servers_.emplace_back(Server{definition, workspace});
}

void Daemon::open_window() {
    Window window{.id = last_session_.advance(),
                  .name = any_name(),
                  .workspace = world_.one_in(3) ? "/b" : "/a",
                  .token = world_.one_in(4) ? "other" : "usual",
                  .version = std::array{"1", "1", "2", ""}.at(world_.below(4))};
    Server& server = obtain(read(window.name, window.workspace, window.token), window.workspace);
    const auto variants = others(server);
    const auto claim = policy::plan_claim(view_of(server), views_of(variants), no_files);
    if (claim.conflict) {
        return;
    }
    for (const auto at : claim.displaced) {
        for (Slot* slot : variants[at]->live()) {
            retire(*slot, Reason::unused);
        }
    }

    const bool is_modern = window.version.empty();
    const auto method = is_modern ? mcp::Method::discover : mcp::Method::initialize;
    const auto params = is_modern
                            ? json::object({{"_meta", mcp::own_meta()}})
                            : json::object({{"protocolVersion", json::quote(window.version)}});
    const auto signature = policy::signature_of(mcp::scan(mcp::request("0", method, params)), true);
    const auto live = server.live();
    const auto [kind, index] = policy::ProcessPool(server.definition.settings, statuses_of(live))
                                   .place(signature, world_.now);
    using enum policy::Placement::Kind;
    if (kind == wrong_era || kind == full) {
        require(!server.windows.empty(), "sharing", "a client was refused for nobody's sake");
        return;
    }
    if (kind == replace) {
        require(live[index]->windows.empty(), "sharing", "a process in use was replaced");
        retire(*live[index], Reason::unused);
    }
    Slot& slot = kind == join ? *live[index] : server.slots.emplace_back(world_, *this, server);
    slot.usage.signature = slot.usage.signature.value_or(signature);
    if (stops_.contains({window.name, server.workspace})) {
        slot.command(lifecycle::Stop{});
    }
    window.server = &server;
    window.slot = &slot;
    Window& opened = windows.emplace_back(std::move(window));
    world_.trace(opened.name + opened.workspace, "gets a window",
                 opened.token + " " + opened.version);
    server.windows.insert(&opened);
    slot.windows.emplace(opened.id, &opened);
    slot.usage.join({});
    slot.relay.sessions().join(opened.id, policy::SessionKind::conversation);
    send(opened, method, params);
}

void Daemon::send(Window& window, mcp::Method method, const std::string& params) {
    const auto id = std::to_string(++window.last_id);
    window.open[id] = config_.at(window.name).edit;
    window.slot->relay.sessions().receive(window.id, {mcp::request(id, method, params)}, {},
                                          world_.now);
}

void Daemon::call(Window& window) {
    if (!window.open.contains("1")) {
        send(window, mcp::Method::call_tool,
             json::object({{"_meta", window.version.empty() ? mcp::own_meta() : ""}}));
    }
}

void Daemon::close_window(Window& window) {
    window.slot->relay.sessions().leave(window.id, {});
    require(window.open.empty(), "one answer", "a request outlived its session");
    window.slot->usage.leave({}, world_.now);
    window.slot->windows.erase(window.id);
    window.server->windows.erase(&window);
    windows.remove_if([gone = &window](const Window& other) { return &other == gone; });
}

void Daemon::edit_config() {
    const auto name = any_name();
    Entry& entry = config_.at(name);
    entry = {world_.one_in(3) ? any_share(world_) : entry.share, entry.edit + 1};
    world_.trace(name, "has its config edited");
    for (Server* server : others({{.name = name, .command = {}}, {}})) {
        std::vector<policy::ConfigReader> readers{
            {read(name, server->workspace, server->definition.env.at("TOKEN")), true}};
        for (const Window* window : server->windows) {
            readers.push_back({read(name, window->workspace, window->token)});
        }
        using enum policy::ConfigChangePlan::Action;
        const auto action =
            policy::plan_config_change(server->definition, readers, no_files).action;
        require(action == redefine || action == replace, "fresh config", "an edit was passed over");
        if (action == replace) {
            wind_down(*server, Reason::config_changed);
            continue;
        }
        server->definition = *readers.front().wanted;
        for (Slot& slot : server->slots) {
            slot.relay.reconfigure(false, world_.now);
        }
    }
}

void Daemon::set_stopped(bool is_stopped) {
    const auto name = any_name();
    world_.trace(name, is_stopped ? "is told to stop" : "is told to start");
    stops_.set({name, "/a"}, is_stopped);
    for (Server* server : others({{.name = name, .command = {}}, {}})) {
        for (Slot* slot : server->workspace == "/a" ? server->live() : std::vector<Slot*>{}) {
            is_stopped ? slot->command(lifecycle::Stop{}) : slot->command(lifecycle::Start{});
        }
    }
}

void Daemon::keep_one() {
    kept_.insert(any_name());
}

void Daemon::start_the_kept() {
    for (const auto& name : kept_) {
        Server& server = obtain(read(name, "/a", "usual"), "/a");
        server.is_kept = true;
        if (!stops_.contains({name, server.workspace}) &&
            policy::may_start_kept(view_of(server), views_of(others(server)), no_files)) {
            server.slots.emplace_back(world_, *this, server).command(lifecycle::Start{});
        }
    }
}

void Daemon::review(Server& server) {
    for (Window* window :
         server.retired_for == Reason::none ? std::set<Window*>{} : server.windows) {
        if (!window->slot->status().is_draining) {
            close_window(*window);
        }
    }
    const auto live = server.live();
    const auto statuses = statuses_of(live);
    for (std::size_t at = 0; at < live.size(); ++at) {
        const Instant due =
            policy::ProcessPool(server.definition.settings, statuses).expiry(at, server.is_kept);
        if (due <= world_.now) {
            require(live[at]->windows.empty(), "sharing", "a process in use has expired");
            retire(*live[at], Reason::unused);
            review(server);
            return;
        }
        if (due != never && std::exchange(live[at]->expires, due) != due) {
            world_.at(due, [] {});
        }
        if (server.is_kept && statuses[at].usage.sessions == 0 && statuses[at].is_unaddressed) {
            live[at]->relay.sessions().greet(last_session_.advance(), world_.now);
            live[at]->usage.signature = policy::signature_of(mcp::scan(mcp::own_hello()), true);
        }
    }
    if (live.empty() && server.windows.empty() && !server.is_kept &&
        server.retired_for == Reason::none) {
        server.retired_for = Reason::unused;
    }
}

void Daemon::review() {
    for (int pass = 0; pass < 2; ++pass) {
        start_the_kept();
        for (Server& server : servers_) {
            for (Slot& slot : server.slots) {
                if (!slot.usage.is_retired || slot.is_alive) {
                    slot.settle();
                }
            }
            review(server);
        }
    }
}

bool Daemon::may_launch(const Server& server) {
    policy::LaunchGate gate({server.definition.name, server.workspace,
                             server.definition.settings.share == config::Share::single},
                            world_.now);
    for (const Server& other : servers_) {
        for (const Slot& slot : other.slots) {
            gate.consider({other.definition.name, other.workspace, slot.relay.machine(),
                           slot.usage.is_retired, other.retired_for == Reason::config_changed});
        }
    }
    if (gate.retry_at() != never && std::exchange(retry_at_, gate.retry_at()) != gate.retry_at()) {
        world_.at(retry_at_, [] {});
    }
    return gate.is_open();
}

void Daemon::check_launch(const Server& server) const {
    const bool is_single = server.definition.settings.share == config::Share::single;
    require(!stops_.contains({server.definition.name, server.workspace}), "stopped",
            "a launch after a stop");
    std::size_t starting = 0;
    for (const Server& other : servers_) {
        for (const Slot& slot : other.slots) {
            starting += slot.busy_until > world_.now ? 1 : 0;
            if (slot.is_alive && other.definition.name == server.definition.name) {
                require(!is_single, "one of each", "a single server has a second process");
                require(!slot.usage.is_retired || other.workspace != server.workspace,
                        "one of each", "a launch beside the tree that it replaces");
            }
        }
    }
    require(starting < policy::LaunchGate::most_starting, "one of each", "too many start at once");
}

void Daemon::check_at_rest() {
    std::map<std::string, unsigned> running;
    for (const Server& server : servers_) {
        for (const Slot& slot : server.slots) {
            require(!slot.is_alive || server.is_kept, "nothing left", "a process that nobody uses");
            running[server.definition.name] += slot.is_alive ? 1 : 0;
        }
    }
    for (const auto& name : kept_) {
        require(running[name] == 1 || (running[name] == 0 && stops_.contains({name, "/a"})),
                "one of each", "a kept server doesn't have one process");
    }
}

}  // namespace mcpvisor::sim::desk
