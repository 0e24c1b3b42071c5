#include "mcpvisor/supervisor/server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/supervisor/login_shell.hpp"

namespace mcpvisor::supervisor {
namespace {

std::vector<policy::InstanceStatus> statuses_of(const std::vector<Instance*>& instances) {
    std::vector<policy::InstanceStatus> statuses(instances.size());
    std::ranges::transform(instances, statuses.begin(), &Instance::status);
    return statuses;
}

secrets::Redactor redactor_for(const config::Definition& definition) {
    secrets::Redactor redactor;
    redactor.learn_inherited(definition.inherited);
    // Under `run`, what a client's entry configures is inherited too.
    for (const auto& [name, value] : definition.inherited) {
        redactor.learn_keys_in(path::is_absolute(value) ? "" : value);
    }
    for (const auto& [name, value] : definition.env) {
        redactor.learn_configured(name, value);
    }
    redactor.learn_arguments(definition.args);
    redactor.learn_arguments({definition.command, definition.settings.build});
    return redactor;
}

}  // namespace

std::string Ids::next() {
    return fmt::format("{}.{}", io::own_pid(), ++last_);
}

Server::Server(Services& services, config::Definition definition, std::string workspace,
               std::string log_path, Remote* remote)
    : services_(services),
      given_(std::move(definition)),
      definition_(given_),
      id_(services.ids.next()),
      faults_(services.loop,
              [this](std::string_view what) {
                  const auto why =
                      fmt::format("was shut down, as mcpvisor failed in serving it: {}", what);
                  if (!is_retired()) {
                      retire(Reason::system, why);
                  }
                  journal_.report(notice(Severity::error, Reason::system, why));
              }),
      review_(faults_.scope(), [this] { review(); }),
      linger_(faults_.scope(), [this] { review(); }),
      journal_(services.loop, services.observers, definition_.name, std::move(workspace),
               std::move(log_path), redactor_for(definition_)),
      builder_(faults_.scope(), services.trees, definition_, journal_),
      watcher_(faults_.scope(), services.file_events,
               {.verdict = [this](const watch::Changes& changes) { take_verdict(changes); },
                .report = [this](Event event) { journal_.report(std::move(event)); },
                .activity_at = [this](Instant when) { return activity_at(when); }},
               &builder_),
      launcher_(definition_, services.trees, watcher_, remote) {
    if (!is_proxy()) {
        tell_of_login_path(use_login_path(definition_));
        start_watching();
    }
}

void Server::tell_of_login_path(const std::string& missing) {
    if (!missing.empty()) {
        journal_.report(
            notice(Severity::info, Reason::config,
                   fmt::format("gets the login shell's PATH, as its own has no {}", missing)));
    }
}

void Server::start_watching() {
    lookout_.begin(definition_.settings.lazy ? profiles_.sighting() : "");
}

watch::Activity Server::activity_at(Instant when) {
    auto busiest = watch::Activity::idle;
    for (Instance& instance : instances_) {
        busiest = std::max(busiest, instance.relay().reload().activity_at(when));
    }
    return busiest;
}

void Server::take_verdict(const watch::Changes& changes) {
    for (Instance& instance : instances_) {
        instance.files_changed(changes);
    }
    review_.schedule();
}

Instance& Server::add_instance() {
    const auto may_launch = [this] {
        return services_.may_launch(
            {name(), workspace(), definition_.settings.share == config::Share::single});
    };
    review_.schedule();
    return instances_.emplace_back(
        Instance::Services{faults_.scope(), definition_, journal_, watcher_, lookout_, launcher_,
                           profiles_, services_.trees, services_.environment, may_launch, review_},
        instances_.empty() ? id_ : services_.ids.next());
}

std::vector<Instance*> Server::live_instances() {
    std::vector<Instance*> live;
    for (Instance& instance : instances_) {
        if (!instance.is_retired()) {
            live.push_back(&instance);
        }
    }
    return live;
}

void Server::restart(Instance& instance) {
    watcher_.rebuild();
    note_stopped(false);
    instance.command(lifecycle::Restart{});
}

void Server::redefine(config::Definition definition) {
    auto given = definition;
    const auto missing = use_login_path(definition);
    Lookout::check(definition);
    // The old processes may yet print the old secrets.
    secrets::Redactor redactor = redactor_for(definition);
    redactor.learn_all(redactor_for(definition_));
    journal_.redactor = std::move(redactor);
    given_ = std::move(given);
    definition_ = std::move(definition);
    tell_of_login_path(missing);
    lacks_discovery_ = false;
    start_watching();
    for (Instance& instance : instances_) {
        instance.reconfigure();
    }
    review_.schedule();
}

void Server::retime(const config::Settings& settings) {
    given_.settings = definition_.settings = settings;
    for (Instance& instance : instances_) {
        instance.command(lifecycle::Tick{});
    }
}

void Server::end_proxy(config::Definition definition, std::string log_path) {
    launcher_.forget_remote();
    journal_.open_log(std::move(log_path));
    for (Instance& instance : instances_) {
        instance.relay().end_proxy();
    }
    redefine(std::move(definition));
}

void Server::retire(Reason reason, std::string_view why, bool urgent) {
    retired_for_ = is_retired() ? retired_for_ : reason;
    while (!sessions_.empty()) {
        (*sessions_.begin())->close(reason, why);
    }
    retire_instances(reason, urgent);
}

void Server::wind_down(Reason reason) {
    if (is_retired()) {
        return;
    }
    retired_for_ = reason;
    for (Session* session : sessions_) {
        session->warn_of_closing(reason);
    }
    retire_instances(reason, false);
}

void Server::retire_instances(Reason reason, bool urgent) {
    for (Instance& instance : instances_) {
        instance.retire(reason, urgent);
    }
    lookout_.end();
    review_.schedule();
}

void Server::keep(bool kept) {
    is_kept_ = kept;
    review_.schedule();
}

bool Server::is_gone() const {
    const auto is_stuck = [](const Instance& instance) { return instance.status().is_stuck; };
    return is_retired() && sessions_.empty() && !builder_.is_building() &&
           std::ranges::all_of(instances_, is_stuck);
}

SessionId Server::add_session(Session& session) {
    sessions_.insert(&session);
    return services_.ids.next_session();
}

void Server::remove_session(Session& session) {
    sessions_.erase(&session);
    review_.schedule();
}

void Server::see_listing_through(Instance& instance) {
    if (is_retired() || understudy_ || instance.status().usage.clients > 0 ||
        !Understudy::is_needed(instance, loop().now())) {
        return;
    }
    understudy_ =
        std::make_unique<Understudy>(*this, instance, instance.opening(),
                                     profiles_.turns().to_list(), [this] { review_.schedule(); });
}

bool Server::is_booting() const {
    return std::ranges::any_of(instances_,
                               [](const Instance& one) { return one.machine().is_booting(); });
}

const Instance* Server::unlisted_instance() const {
    const auto found = std::ranges::find_if(
        instances_, [&](const Instance& one) { return Understudy::is_needed(one, loop().now()); });
    return found == instances_.end() ? nullptr : &*found;
}

void Server::catch_up() {
    if (services_.before_requests) {
        services_.before_requests();
    }
    watcher_.catch_up();
}

policy::Signature Server::signature_of(const mcp::Message& request, const std::string& workspace,
                                       policy::SessionKind kind) const {
    auto signature = policy::signature_of(
        request, !path::is_root(workspace) && workspace != variable(definition_.inherited, "HOME"));
    signature.is_stateless = kind == policy::SessionKind::one_request &&
                             definition_.settings.share == config::Share::session;
    return signature;
}

Server::Placed Server::place(const mcp::Message& request, const policy::Signature& signature) {
    if (is_retired()) {
        return {.refusal = mcp::failure(
                    request.id, request.method, request.era(),
                    fmt::format("{}{} is shutting down", mcp::signature, printable(name())))};
    }
    const auto live = instances_for_newcomer();
    const auto statuses = statuses_of(live);
    const policy::ProcessPool pool(definition_.settings, statuses);
    const auto placement = request.method == mcp::Method::discover
                               ? pool.place_probe(signature, lacks_discovery_, loop().now())
                               : pool.place(signature, loop().now());
    using enum policy::Placement::Kind;
    switch (placement.kind) {
    case wrong_era: return {.refusal = mcp::refuse_era(request)};
    case no_discovery: return {.refusal = mcp::refuse_discovery(request.id)};
    case full:
        return {.refusal = mcp::own_error(
                    request.id,
                    fmt::format("{} already has {} processes; close a client, or share them",
                                printable(name()), live.size()))};
    case replace:
    case join:
    case add: break;
    }
    return {&carry_out(placement, live)};
}

Instance* Server::place_by_roots(const policy::Signature& signature, Digest roots) {
    const auto live = instances_for_newcomer();
    const auto statuses = statuses_of(live);
    const auto placement = policy::ProcessPool(definition_.settings, statuses)
                               .place_by_roots(signature, roots, loop().now());
    return placement.kind == policy::Placement::Kind::full ? nullptr : &carry_out(placement, live);
}

Instance& Server::carry_out(policy::Placement placement, const std::vector<Instance*>& live) {
    using enum policy::Placement::Kind;
    if (placement.kind == replace) {
        live[placement.index]->retire(Reason::unused);
    }
    return ready_for_session(placement.kind == join ? *live[placement.index] : add_instance());
}

Instance& Server::place_guest(Instance* wanted) {
    const auto live = std::ranges::any_of(sessions_, &Session::is_owner) ? live_instances()
                                                                         : instances_for_newcomer();
    if (std::ranges::find(live, wanted) == live.end()) {
        wanted = live.empty() ? &add_instance() : live.front();
    }
    return ready_for_session(*wanted);
}

/// Those that are, or will be, in the folder that a newcomer means.
std::vector<Instance*> Server::instances_for_newcomer() {
    auto live = live_instances();
    std::erase_if(live, [&](Instance* instance) {
        if (!instance->is_in_old_folder()) {
            return false;
        }
        const auto plan =
            policy::plan_for_old_folder(definition_.settings, instance->status().usage);
        if (plan == policy::OldFolder::retire) {
            instance->retire(Reason::unused);
        } else if (plan == policy::OldFolder::restart) {
            instance->command(lifecycle::Restart{Reason::demanded});
        }
        return plan != policy::OldFolder::restart;
    });
    return live;
}

Instance& Server::ready_for_session(Instance& instance) const {
    if (is_stopped()) {
        instance.command(lifecycle::Stop{});
    }
    return instance;
}

void Server::review() {
    if (understudy_ && understudy_->is_done()) {
        understudy_.reset();
        if (on_understudy_done) {
            on_understudy_done();
        }
    }
    const auto live = live_instances();
    const auto statuses = statuses_of(live);
    const policy::ProcessPool pool(definition_.settings, statuses);
    const Instant now = loop().now();
    Instant next = never;
    for (std::size_t index = 0; index < live.size(); ++index) {
        lacks_discovery_ |=
            statuses[index].lacks_discovery &&
            statuses[index].usage.signature.value_or(policy::Signature{}).era == mcp::Era::legacy;
        if (const Instant due = pool.expiry(index, is_kept_); due > now) {
            next = std::min(next, due);
        } else {
            live[index]->retire(Reason::unused);
            break;  // which calls for another review, of those that are left
        }
        // A server isn't ready until it has answered, so one with no client needs a word from us.
        if (is_kept_ && statuses[index].usage.sessions == 0 && statuses[index].is_unaddressed) {
            live[index]->greet(services_.ids.next_session());
        }
    }
    linger_.set(next);
    close_stranded_sessions();
    instances_.remove_if([](const Instance& instance) {
        return instance.is_retired() && !instance.status().has_process;
    });
    if (instances_.empty() && sessions_.empty() && !is_kept_ && !is_retired()) {
        retire(Reason::unused, {});
    }
    services_.changed.schedule();
}

void Server::close_stranded_sessions() {
    if (!is_retired() && std::ranges::none_of(instances_, &Instance::is_retired)) {
        return;
    }
    for (Session* session : std::set(sessions_)) {
        const Instance* instance = session->instance();
        if (is_retired() && (instance == nullptr || !instance->status().is_draining)) {
            session->close(retired_for_, "was shut down before it answered");
        } else if (instance != nullptr && instance->is_retired() &&
                   !instance->status().has_process) {
            session->close(Reason::unused, "was replaced for a new client; try again");  // a guest
        }
    }
}

}  // namespace mcpvisor::supervisor
