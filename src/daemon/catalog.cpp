#include "mcpvisor/daemon/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/policy/config_change.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::daemon {
namespace {

policy::ServerView view_of(supervisor::Server& server) {
    return {server.definition(), server.workspace(), !server.sessions().empty(),
            !server.live_instances().empty()};
}

/// One that has just left counts, as its process is to linger for the next.
bool has_clients(supervisor::Server& server) {
    const auto has_had_one = [](const auto* instance) {
        return instance->status().usage.has_had_client;
    };
    return !server.sessions().empty() || std::ranges::any_of(server.live_instances(), has_had_one);
}

/// The servers of one name, and the policy's view of each.
struct Candidates {
    Candidates(supervisor::Supervisor& supervisor, const std::string& name,
               const supervisor::Server* except = nullptr) {
        for (supervisor::Server& server : supervisor.servers()) {
            if (&server != except && server.name() == name && !server.is_retired()) {
                servers.push_back(&server);
                views.push_back(view_of(server));
            }
        }
    }

    std::vector<supervisor::Server*> servers;
    std::vector<policy::ServerView> views;
};

}  // namespace

Catalog::Registration::Registration(Catalog& catalog, SourcePtr source, bool starts,
                                    std::optional<std::string> only)
    : catalog_(catalog), source_(std::move(source)), starts_(starts), only_(std::move(only)) {
    catalog_.registrations_.insert(this);
    try {
        catalog_.reconcile();
    } catch (...) {
        catalog_.registrations_.erase(this);
        throw;
    }
}

Catalog::Registration::~Registration() {
    catalog_.registrations_.erase(this);
    catalog_.files_.scope().guard([this] { catalog_.reconcile(); });
}

supervisor::Server* Catalog::Registration::find(std::string_view name) const {
    const auto found = servers_.find(name);
    return found == servers_.end() || found->second->is_retired() ? nullptr : found->second;
}

Catalog::Catalog(supervisor::Supervisor& supervisor)
    : Observer(supervisor.observers()),
      supervisor_(supervisor),
      files_(supervisor, [this] { follow_edits(); }) {
    supervisor_.before_requests = [this] { files_.scope().guard([this] { files_.catch_up(); }); };
}

Catalog::~Catalog() {
    close();
    supervisor_.before_requests = {};
}

supervisor::Server& Catalog::obtain(const config::Definition& definition,
                                    const std::string& workspace) {
    const Candidates all(supervisor_, definition.name);
    if (const auto found = policy::find_server(definition, workspace, all.views, io::real_disk())) {
        return *all.servers[*found];
    }
    supervisor::Server& server = supervisor_.add(definition, workspace);
    managed_[&server] = {};
    return server;
}

supervisor::Server& Catalog::obtain(const SourcePtr& source, const std::string& name) {
    const auto& entry = entry_named(source->config, name);
    supervisor::Server& server = obtain(entry.definition, source->context.workspace);
    if (auto& origin = managed_.at(&server).origin; !origin) {
        origin = source;
        server.journal().redactor.learn_all(entry.redactor);
    }
    return server;
}

supervisor::Server& Catalog::claim(const SourcePtr& source, const std::string& name) {
    return make_way_for(obtain(source, name));
}

supervisor::Server& Catalog::claim(const config::Definition& definition,
                                   const std::string& workspace) {
    return make_way_for(obtain(definition, workspace));
}

supervisor::Server& Catalog::make_way_for(supervisor::Server& server) {
    const Candidates others(supervisor_, server.name(), &server);
    const auto plan = policy::plan_claim(view_of(server), others.views, io::real_disk());
    if (plan.conflict) {
        throw Error(fmt::format("{} has a single process, whose clients gave it another {}",
                                server.name(), list_some(*plan.conflict, 3)),
                    "use the same, leave it out with --drop-env, or use another share mode");
    }
    for (const auto at : plan.displaced) {
        for (supervisor::Instance* instance : others.servers[at]->live_instances()) {
            instance->retire(Reason::unused);
        }
    }
    return server;
}

void Catalog::note_source(const supervisor::Session& session, SourcePtr source) {
    if (source) {
        session_sources_[&session] = std::move(source);
    } else {
        session_sources_.erase(&session);
    }
}

void Catalog::pin(const SourcePtr& source, const std::string& name) {
    // The old one goes last, so that a server that both hold is never released.
    const std::pair key(name, source->context.workspace);
    const auto old = pins_.extract(key);
    pins_.try_emplace(key, *this, source, true, name);
}

void Catalog::pin(supervisor::Server& server) {
    if (const auto origin = origin_of(server)) {
        pin(origin, server.name());
    } else {
        server.keep(true);
    }
}

void Catalog::follow_edits() {
    for (auto& [server, managed] : managed_) {
        if (managed.origin && !server->is_retired()) {
            follow_edit(*server, managed);
        }
    }
    reconcile();
}

void Catalog::follow_edit(supervisor::Server& server, Managed& managed) {
    using Action = policy::ConfigChangePlan::Action;
    std::vector<std::pair<SourcePtr, supervisor::Session*>> holders;
    std::vector<policy::ConfigReader> readers;
    const auto add = [&](const SourcePtr& source, supervisor::Session* session) {
        const auto* entry = find_entry(source->config, server.name());
        holders.emplace_back(source, session);
        readers.push_back(
            {entry ? std::optional(entry->definition) : std::nullopt, source == managed.origin});
    };
    add(managed.origin, nullptr);
    for (supervisor::Session* session : server.sessions()) {
        if (const auto found = session_sources_.find(session); found != session_sources_.end()) {
            add(found->second, session);
        }
    }
    for (const Registration* registration : registrations_) {
        if (registration->find(server.name()) == &server) {
            add(registration->source_, nullptr);
        }
    }

    const auto plan = policy::plan_config_change(server.definition(), readers, io::real_disk());
    if (plan.action == Action::keep) {
        managed.origin = holders[plan.origin].first;
        for (const auto at : plan.leaving) {
            if (supervisor::Session* session = holders[at].second) {
                session->warn_of_closing(Reason::config_changed);
            }
        }
        return;
    }
    try {
        // For `remove` this throws, with the reason.
        const auto& entry = entry_named(managed.origin->config, server.name());
        server.journal().report(
            notice(Severity::info, Reason::config_changed, "its config changed"));
        if (plan.action == Action::retime) {
            server.retime(entry.definition.settings);
            return;
        }
        if (plan.action == Action::redefine) {
            server.redefine(entry.definition);
            server.journal().redactor.learn_all(entry.redactor);
            return;
        }
    } catch (const Error& error) {
        const bool is_removed = error.status() == ExitStatus::no_such_server;
        server.journal().report(notice(Severity::info, Reason::config_changed,
                                       is_removed ? "removed from the config" : error.what()));
    }
    server.wind_down(Reason::config_changed);
}

void Catalog::reconcile() {
    if (is_closed_) {
        return;
    }
    std::vector<Failure> failures;
    std::set<const supervisor::Server*> registered;
    for (Registration* registration : registrations_) {
        fill(*registration, failures);
        for (const auto& [name, server] : registration->servers_) {
            registered.insert(server);
        }
    }
    failures_ = std::move(failures);
    for (auto& [server, managed] : managed_) {
        const bool is_registered = registered.contains(server);
        const auto plan =
            policy::plan_retention(std::exchange(managed.is_registered, is_registered),
                                   is_registered, has_clients(*server));
        if (plan != policy::Retention::unchanged) {
            server->keep(plan == policy::Retention::keep);
        }
        if (plan == policy::Retention::stop) {
            server->wind_down(Reason::unused);
        }
    }
    start_the_kept();
}

void Catalog::fill(Registration& registration, std::vector<Failure>& failures) {
    registration.servers_.clear();
    for (const auto& [name, entry] : registration.source_->config.servers) {
        if ((entry.disabled && !entry.problem) || registration.only_.value_or(name) != name) {
            continue;
        }
        try {
            supervisor::Server& server = obtain(registration.source_, name);
            registration.servers_[name] = &server;
        } catch (const Error& error) {
            note_failure({{}, name, registration.source_->context.workspace, error.what()},
                         failures);
        }
    }
}

void Catalog::note_failure(Failure failure, std::vector<Failure>& failures) {
    const auto is_it = [&](const Failure& other) {
        return other.name == failure.name && other.workspace == failure.workspace &&
               other.text == failure.text;
    };
    if (std::ranges::any_of(failures, is_it)) {
        return;
    }
    if (const auto known = std::ranges::find_if(failures_, is_it); known != failures_.end()) {
        failures.push_back(*known);
        return;
    }
    failure.id = supervisor_.ids().next();
    supervisor_.report({.kind = Event::Kind::state,
                        .reason = Reason::config,
                        .severity = Severity::error,
                        .text = failure.text,
                        .state = "failed",
                        .server = failure.name,
                        .id = failure.id,
                        .workspace = failure.workspace});
    failures.push_back(std::move(failure));
}

void Catalog::start_the_kept() {
    for (const Registration* registration : registrations_) {
        for (const auto& [name, server] : registration->servers_) {
            // This runs at every change, so the others are listed only for one that is down.
            if (registration->starts_ && !is_closed_ && !server->is_retired() &&
                server->live_instances().empty() && !server->is_stopped() &&
                policy::may_start_kept(view_of(*server),
                                       Candidates(supervisor_, name, server).views,
                                       io::real_disk())) {
                server->add_instance().begin();
            }
        }
    }
}

void Catalog::on_change() {
    if (std::exchange(removals_seen_, supervisor_.removals()) != supervisor_.removals()) {
        forget_removed();
    }
    files_.tidy();
    start_the_kept();
}

void Catalog::forget_removed() {
    std::set<const supervisor::Server*> present;
    for (const supervisor::Server& server : supervisor_.servers()) {
        present.insert(&server);
    }
    std::erase_if(managed_, [&](const auto& entry) { return !present.contains(entry.first); });
    for (Registration* registration : registrations_) {
        std::erase_if(registration->servers_,
                      [&](const auto& entry) { return !present.contains(entry.second); });
    }
}

}  // namespace mcpvisor::daemon
