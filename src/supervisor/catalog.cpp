#include "mcpvisor/supervisor/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/suggest.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/likeness.hpp"
#include "mcpvisor/os/files.hpp"
#include "mcpvisor/supervisor/session.hpp"

namespace mcpvisor::supervisor {
namespace {

const config::Entry* usable_entry(const config::Config& config, const std::string& name) {
    const auto found = config.servers.find(name);
    const bool is_usable =
        found != config.servers.end() && !found->second.problem && !found->second.disabled;
    return is_usable ? &found->second : nullptr;
}

bool is_same_entry(const config::Entry& a, const config::Entry& b) {
    return a.definition == b.definition && a.disabled == b.disabled && a.problem == b.problem;
}

/// Whether one who asks for `wanted` may be given `server`.
bool serves(const Server& server, const config::Definition& wanted, const std::string& workspace) {
    const auto& running = server.definition();
    return (running == wanted && server.workspace() == workspace) ||
           (config::are_one_single(running, wanted, os::real_disk()) &&
            config::conflicting_variables(running, wanted).empty());
}

}  // namespace

const config::Entry& entry_named(const config::Config& config, const std::string& name) {
    if (!config.broken.empty()) {
        throw Error(join(describe(config.broken), "\n"), ExitStatus::usage);
    }
    if (const auto* entry = usable_entry(config, name)) {
        return *entry;
    }
    if (const auto found = config.servers.find(name); found != config.servers.end()) {
        const auto& entry = found->second;
        throw Error(entry.problem
                        ? entry.problem->describe()
                        : fmt::format("{} is disabled; enable it in {}", name, entry.file),
                    ExitStatus::usage);
    }
    if (std::ranges::count(config.skipped, name) > 0) {
        throw Error(name + " is not a stdio server, so there is no process to supervise",
                    ExitStatus::usage);
    }
    Strings names;
    for (const auto& [other, entry] : config.servers) {
        names.push_back(other);
    }
    const auto near = closest(name, names);
    throw Error(fmt::format("there is no server '{}'; {}", name,
                            near ? fmt::format("did you mean '{}'?", *near)
                                 : "name its config file with -c"),
                ExitStatus::no_such_server);
}

Catalog::Registration::Registration(Catalog& catalog, SourcePtr source, bool starts,
                                    std::optional<std::string> only)
    : catalog_(catalog), source_(std::move(source)), starts_(starts), only_(std::move(only)) {
    catalog_.registrations_.insert(this);
    catalog_.reconcile();
}

Catalog::Registration::~Registration() {
    catalog_.registrations_.erase(this);
    catalog_.reconcile();
}

Server* Catalog::Registration::find(std::string_view name) const {
    const auto found = servers_.find(name);
    return found == servers_.end() || found->second->is_retired() ? nullptr : found->second;
}

Catalog::Catalog(Supervisor& supervisor)
    : Observer(supervisor),
      supervisor_(supervisor),
      reload_(supervisor.loop(), [this] { reload(); }) {}

std::vector<Catalog::SourcePtr> Catalog::sources() const {
    std::vector<SourcePtr> held;
    for (const auto& weak : sources_) {
        if (auto source = weak.lock()) {
            held.push_back(std::move(source));
        }
    }
    return held;
}

Catalog::SourcePtr Catalog::open(const Strings& files, config::Context context) {
    auto fresh = config::load(files, context, os::real_disk());
    const auto environment = config::without_window_variables(context.environment);
    const auto is_unchanged = [&](const Source& source) {
        return std::ranges::equal(
            source.config.servers, fresh.servers,
            [](const auto& a, const auto& b) { return is_same_entry(a.second, b.second); });
    };
    for (auto& source : sources()) {
        if (source->files != files || source->context.workspace != context.workspace ||
            config::without_window_variables(source->context.environment) != environment) {
            continue;
        }
        if (!fresh.broken.empty() || is_unchanged(*source)) {
            return source;
        }
    }
    if (!fresh.broken.empty()) {
        throw Error(join(describe(fresh.broken), "\n"), ExitStatus::usage);
    }
    // An edit that the watcher has yet to tell of must move the running servers first, or the
    // caller would get a second one beside them.
    if (watcher_) {
        watcher_->catch_up();
        if (!watcher_->verdict().is_settled()) {
            reload();
        }
    }
    auto source = std::make_shared<Source>(Source{files, std::move(context), std::move(fresh)});
    sources_.push_back(source);
    for (const auto& warning : source->config.warnings) {
        supervisor_.report(notice(Severity::warning, Reason::config, warning.describe()));
    }
    watch_sources();
    return source;
}

Catalog::SourcePtr Catalog::open_for(const std::string& name, const Strings& files,
                                     const config::Context& context) {
    auto own = open(files, context);
    if (!files.empty() || own->config.servers.contains(name)) {
        return own;
    }
    std::map<std::string, SourcePtr> by_workspace;
    for (auto& source : sources()) {
        if (source->config.servers.contains(name)) {
            by_workspace.emplace(source->context.workspace, std::move(source));
        }
    }
    const auto found =
        by_workspace.size() == 1 ? by_workspace.begin() : by_workspace.find(context.workspace);
    return found == by_workspace.end()
               ? own
               : open(found->second->files, {found->first, context.environment});
}

Server& Catalog::obtain(const SourcePtr& source, const std::string& name) {
    const auto& entry = entry_named(source->config, name);
    Server& server = obtain(entry.definition, source->context.workspace);
    if (auto& origin = managed_.at(&server).origin; !origin) {
        origin = source;
        server.learn_secrets(entry.redactor);
    }
    return server;
}

Server& Catalog::obtain(const config::Definition& definition, const std::string& workspace) {
    std::vector<Server*> rivals;
    for (const auto& [server, managed] : managed_) {
        if (server->name() != definition.name || server->is_retired()) {
            continue;
        }
        if (serves(*server, definition, workspace)) {
            return *server;
        }
        const bool is_one_single =
            config::are_one_single(server->definition(), definition, os::real_disk());
        if (is_one_single && !server->sessions().empty()) {
            throw Error(fmt::format(
                "{} has a single process, whose clients gave it another {}; use "
                "the same, or another share mode",
                definition.name,
                list_some(config::conflicting_variables(server->definition(), definition), 3)));
        }
        if ((is_one_single || server->workspace() == workspace) && server->sessions().empty()) {
            rivals.push_back(server);
        }
    }
    Server& server = supervisor_.add(definition, workspace);
    managed_[&server] = {};
    // One that nobody uses is replaced, not doubled.
    for (Server* rival : rivals) {
        for (Instance* instance : rival->live_instances()) {
            instance->retire(Reason::unused);
        }
        if (std::exchange(managed_.at(rival).is_pinned, false)) {
            rival->keep(false);
            pin(server);
        }
    }
    return server;
}

bool Catalog::is_from(Server& server, const Strings& files) const {
    const auto& origin = managed_.at(&server).origin;
    return origin && origin->files == files;
}

void Catalog::note_source(const Session& session, SourcePtr source) {
    if (source) {
        session_sources_[&session] = std::move(source);
    } else {
        session_sources_.erase(&session);
    }
}

void Catalog::pin(Server& server) {
    Managed& managed = managed_.at(&server);
    managed.is_pinned |= !managed.is_registered;
    server.keep(true);
}

void Catalog::reload() {
    for (const auto& source : sources()) {
        reread(*source, config::load(source->files, source->context, os::real_disk()));
    }
    for (auto& [server, managed] : managed_) {
        if (managed.origin && !server->is_retired()) {
            follow_edit(*server, managed);
        }
    }
    reconcile();
    watch_sources();
}

void Catalog::reread(Source& source, config::Config fresh) {
    const auto already_told = broken_files();
    for (const auto& problem : describe(fresh.broken)) {
        if (std::ranges::count(already_told, problem) == 0) {
            supervisor_.report(notice(Severity::warning, Reason::config,
                                      problem + "; keeping the last good config"));
        }
    }
    source.broken = std::exchange(fresh.broken, {});
    if (source.broken.empty()) {
        source.config = std::move(fresh);
    }
}

void Catalog::follow_edit(Server& server, Managed& managed) {
    const auto* entry = usable_entry(managed.origin->config, server.name());
    try {
        if (entry == nullptr) {
            entry_named(managed.origin->config, server.name());
        } else if (entry->definition != server.definition()) {
            server.report(notice(Severity::info, Reason::config_changed, "its config changed"));
            server.redefine(entry->definition);
            server.learn_secrets(entry->redactor);
        }
    } catch (const Error& error) {
        const bool is_removed = error.status() == ExitStatus::no_such_server;
        server.report(notice(Severity::info, Reason::config_changed,
                             is_removed ? "removed from the config" : error.what()));
        server.wind_down(Reason::config_changed);
        return;
    }
    for (Session* session : std::set(server.sessions())) {
        const auto found = session_sources_.find(session);
        if (found == session_sources_.end()) {
            continue;
        }
        const auto* theirs = usable_entry(found->second->config, server.name());
        if (theirs == nullptr ||
            !serves(server, theirs->definition, found->second->context.workspace)) {
            session->close(Reason::config_changed, "was redefined before it answered");
        }
    }
}

void Catalog::fill(Registration& registration, std::vector<Failure>& failures) {
    const auto before = std::exchange(registration.servers_, {});
    const auto& workspace = registration.source_->context.workspace;
    for (const auto& [name, entry] : registration.source_->config.servers) {
        if ((entry.disabled && !entry.problem) || registration.only_.value_or(name) != name) {
            continue;
        }
        try {
            Server& server = obtain(registration.source_, name);
            registration.servers_[name] = &server;
            const bool is_new = !before.contains(name) || before.at(name) != &server;
            server.keep(true);
            if (is_new && registration.starts_ && server.live_instances().empty()) {
                server.add_instance().command(lifecycle::Start{});
            }
        } catch (const Error& error) {
            Failure failure{{}, name, workspace, error.what()};
            const auto is_it = [&](const Failure& other) {
                return other.name == failure.name && other.workspace == workspace &&
                       other.text == failure.text;
            };
            const auto known = std::ranges::find_if(failures_, is_it);
            if (std::ranges::any_of(failures, is_it)) {
                continue;
            }
            failure.id = known == failures_.end() ? supervisor_.next_id() : known->id;
            if (known == failures_.end()) {
                supervisor_.report({.kind = Event::Kind::state,
                                    .reason = Reason::config,
                                    .severity = Severity::error,
                                    .text = failure.text,
                                    .state = "failed",
                                    .server = name,
                                    .id = failure.id,
                                    .workspace = workspace});
            }
            failures.push_back(std::move(failure));
        }
    }
}

void Catalog::reconcile() {
    if (is_closed_) {
        return;
    }
    std::vector<Failure> failures;
    std::set<const Server*> registered;
    for (Registration* registration : registrations_) {
        fill(*registration, failures);
        for (const auto& [name, server] : registration->servers_) {
            registered.insert(server);
        }
    }
    failures_ = std::move(failures);
    for (auto& [server, managed] : managed_) {
        const bool was_registered =
            std::exchange(managed.is_registered, registered.contains(server));
        if (was_registered && !managed.is_registered && !managed.is_pinned) {
            server->keep(false);
            if (server->sessions().empty()) {
                server->wind_down(Reason::unused);
            }
        }
    }
}

Strings Catalog::broken_files() const {
    std::set<std::string> lines;
    for (const auto& source : sources()) {
        for (auto& line : describe(source->broken)) {
            lines.insert(std::move(line));
        }
    }
    return {lines.begin(), lines.end()};
}

void Catalog::on_change() {
    std::set<const Server*> present;
    for (const Server& server : supervisor_.servers()) {
        present.insert(&server);
    }
    const auto forgotten =
        std::erase_if(managed_, [&](const auto& entry) { return !present.contains(entry.first); });
    for (Registration* registration : registrations_) {
        std::erase_if(registration->servers_,
                      [&](const auto& entry) { return !present.contains(entry.second); });
    }
    if (sources_.remove_if([](const auto& weak) { return weak.expired(); }) + forgotten > 0) {
        watch_sources();
    }
}

void Catalog::watch_sources() {
    std::set<std::string> files;
    for (const auto& source : sources()) {
        files.insert(source->config.sources.begin(), source->config.sources.end());
    }
    if (files == watched_) {
        return;
    }
    watched_ = std::move(files);
    watcher_.reset();
    std::vector<watch::Rule> rules;
    for (const auto& file : watched_) {
        rules.push_back({file});
    }
    // Its first verdict makes us read once more, so that no edit falls between reading and
    // watching.
    watcher_.emplace(
        supervisor_.loop(), supervisor_.inotify(),
        Watcher::Plan{{std::move(rules), {}, "/"}, {"/", {}, config::Settings{}.debounce}},
        Watcher::Handlers{.verdict = [this](const auto&) { reload_.schedule(); },
                          .report = [this](Event event) { supervisor_.report(std::move(event)); }});
}

}  // namespace mcpvisor::supervisor
