#include "mcpvisor/daemon/config_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::daemon {
namespace {

bool have_same_entries(const config::Config& one, const config::Config& other) {
    return std::ranges::equal(one.servers, other.servers, [](const auto& a, const auto& b) {
        return a.second.definition == b.second.definition &&
               a.second.disabled == b.second.disabled && a.second.problem == b.second.problem;
    });
}

/// Tells whether sources are up to date. It reads a file once, however many of them use it.
class TextCheck {
public:
    bool is_current(const Source& source) {
        const auto is_unchanged = [&](const auto& used) {
            const auto& [file, digest] = used;
            return source.context.inline_files.contains(file) || is_still(file, digest);
        };
        return source.broken.empty() && std::ranges::all_of(source.config.sources, is_unchanged);
    }

private:
    bool is_still(const std::string& file, std::optional<Digest> known) {
        const auto kind = io::real_disk().kind(file);
        if (!known || kind != Disk::Kind::file) {
            return !known && kind == Disk::Kind::missing;
        }
        const auto [digest, is_new] = digests_.try_emplace(file);
        if (const auto text = is_new ? io::read_file(file, 64 * mib) : std::nullopt) {
            digest->second = digest_of(*text);
        }
        return digest->second == known;
    }

    std::map<std::string, std::optional<Digest>> digests_;
};

void insist_on_whole(const config::Config& config) {
    if (!config.broken.empty()) {
        throw Error(join(describe(config.broken), "\n"), ExitStatus::usage);
    }
}

}  // namespace

const config::Entry* find_entry(const config::Config& config, const std::string& name) {
    const auto found = config.servers.find(name);
    const bool is_usable =
        found != config.servers.end() && !found->second.problem && !found->second.disabled;
    return is_usable ? &found->second : nullptr;
}

const config::Entry& entry_named(const config::Config& config, const std::string& name) {
    insist_on_whole(config);
    if (const auto* entry = find_entry(config, name)) {
        return *entry;
    }
    if (const auto found = config.servers.find(name); found != config.servers.end()) {
        const auto& entry = found->second;
        throw Error(entry.problem ? entry.problem->failure()
                                  : Failure{name + " is disabled", "enable it in " + entry.file},
                    ExitStatus::usage);
    }
    if (includes(config.skipped, name)) {
        throw Error(name + " is not a stdio server, so there is no process to supervise",
                    ExitStatus::usage);
    }
    Strings names;
    for (const auto& [other, entry] : config.servers) {
        names.push_back(other);
    }
    const auto near = closest(name, names);
    throw Error(fmt::format("there is no server '{}' in the config", name),
                near ? fmt::format("did you mean '{}'?", *near)
                     : "add it, or name the file that has it with -c",
                ExitStatus::no_such_server);
}

ConfigFiles::ConfigFiles(supervisor::Supervisor& supervisor, io::Callback on_reread)
    : supervisor_(supervisor),
      on_reread_(std::move(on_reread)),
      faults_(supervisor.loop(),
              [this](std::string_view what) {
                  supervisor_.report(notice(
                      Severity::error, Reason::config,
                      fmt::format("can't apply a config edit: {}; try mcpvisor reload", what)));
              }),
      reread_(faults_.scope(), [this] { reread_changed(); }) {}

std::vector<SourcePtr> ConfigFiles::held() const {
    std::vector<SourcePtr> sources;
    for (const auto& weak : sources_) {
        if (auto source = weak.lock()) {
            sources.push_back(std::move(source));
        }
    }
    return sources;
}

/// The last good version is what is kept, since each caller fills in variables of its own.
Source ConfigFiles::read(const Strings& files, const config::Context& context,
                         config::ParsedFiles& now) {
    Strings own = files;
    own.push_back(config::user_config_path(context.environment));
    std::erase_if(
        own, [&](const auto& file) { return file.empty() || context.inline_files.contains(file); });
    config::ParsedFiles parsed;
    for (const auto& file : own) {
        if (!now.contains(file)) {
            now[file] = newest_[file] = config::parse_file(file, io::real_disk(), newest_[file]);
        }
        parsed[file] = now[file];
    }
    auto config = config::load(files, context, io::real_disk(), parsed);
    auto broken = config.broken;
    for (const auto& file : own) {
        if (std::ranges::count(broken, file, &config::Problem::file) == 0) {
            last_good_[file] = parsed[file];
        } else if (last_good_.contains(file)) {
            parsed[file] = last_good_[file];
        }
    }
    if (!broken.empty()) {
        config = config::load(files, context, io::real_disk(), parsed);
    }
    supervisor_.loop().trim_soon();
    return {files, context, std::move(config), std::move(broken), {context.environment}};
}

void ConfigFiles::catch_up() {
    if (watcher_) {
        watcher_->catch_up();
        if (!watcher_->verdict().is_settled() || reread_.is_scheduled()) {
            reread_changed();
        }
    }
}

SourcePtr ConfigFiles::open(const Strings& files, const config::Context& context) {
    catch_up();  // or the caller would get a second server beside one that is about to move
    auto alike = held();
    std::erase_if(alike, [&](const SourcePtr& source) {
        return source->files != files || !source->context.differs_at_most_in_environment(context);
    });
    for (auto& source : alike) {
        if (std::ranges::count(source->environments, context.environment) > 0 &&
            TextCheck().is_current(*source)) {
            return source;
        }
    }
    config::ParsedFiles now;
    auto fresh = read(files, context, now);
    if (!fresh.config.broken.empty()) {
        watch_held();  // which forgets its files
    }
    insist_on_whole(fresh.config);
    const auto environment = config::without_window_variables(fresh.context.environment);
    for (auto& source : alike) {
        if (have_same_entries(source->config, fresh.config) &&
            config::without_window_variables(source->context.environment) == environment) {
            constexpr std::size_t most_environments = 16;
            if (source->config.sources == fresh.config.sources &&
                source->environments.size() < most_environments) {
                source->environments.push_back(context.environment);
            }
            return source;
        }
    }
    auto source = std::make_shared<Source>(std::move(fresh));
    sources_.push_back(source);
    for (const auto& warning : source->config.warnings) {
        supervisor_.report(notice(Severity::warning, Reason::config, warning.describe()));
    }
    watch_held();
    return source;
}

SourcePtr ConfigFiles::open_for(const std::string& name, const Strings& files,
                                const config::Context& context) {
    auto own = open(files, context);
    if (!files.empty() || own->config.servers.contains(name)) {
        return own;
    }
    std::map<std::string, SourcePtr> by_workspace;
    for (const auto& source : held()) {
        if (source->config.servers.contains(name)) {
            by_workspace.emplace(source->context.workspace, source);
        }
    }
    const auto found =
        by_workspace.size() == 1 ? by_workspace.begin() : by_workspace.find(context.workspace);
    if (found == by_workspace.end()) {
        return own;
    }
    auto theirs = found->second->context;
    theirs.environment = context.environment;
    return open(found->second->files, theirs);
}

void ConfigFiles::reread_changed() {
    auto sources = held();
    TextCheck check;
    std::erase_if(sources, [&](const SourcePtr& source) { return check.is_current(*source); });
    if (!sources.empty()) {
        reread(sources);
    }
}

void ConfigFiles::reread(const std::vector<SourcePtr>& sources) {
    const auto already_told = broken();
    config::ParsedFiles now;
    for (const auto& source : sources) {
        auto fresh = read(source->files, source->context, now);
        source->broken = std::move(fresh.broken);
        if (fresh.config.broken.empty()) {
            source->config = std::move(fresh.config);
            source->environments = std::move(fresh.environments);
        }
    }
    for (const auto& problem : broken()) {
        if (!includes(already_told, problem)) {
            supervisor_.report(notice(Severity::warning, Reason::config,
                                      problem + "; keeping the last good config"));
        }
    }
    on_reread_();
    watch_held();
}

Strings ConfigFiles::broken() const {
    std::set<std::string> lines;
    for (const auto& source : held()) {
        for (auto& line : describe(source->broken)) {
            lines.insert(std::move(line));
        }
    }
    return {lines.begin(), lines.end()};
}

void ConfigFiles::tidy() {
    if (sources_.remove_if([](const auto& weak) { return weak.expired(); }) > 0) {
        watch_held();
    }
}

void ConfigFiles::watch_held() {
    std::set<std::string> files;
    for (const auto& source : held()) {
        for (const auto& [file, digest] : source->config.sources) {
            files.insert(file);
        }
    }
    for (auto* kept : {&newest_, &last_good_}) {
        std::erase_if(*kept, [&](const auto& entry) { return !files.contains(entry.first); });
    }
    if (files == watched_) {
        return;
    }
    watched_ = std::move(files);
    watcher_.reset();
    std::vector<watch::Rule> rules;
    rules.reserve(watched_.size());
    for (const auto& file : watched_) {
        rules.push_back({file});
    }
    // Its first verdict makes us read once more, so that no edit falls between reading and
    // watching.
    watcher_.emplace(supervisor_.loop(), supervisor_.file_events(),
                     supervisor::Watcher::Handlers{
                         .verdict = [this](const auto&) { reread_.schedule(); },
                         .report = [this](Event event) { supervisor_.report(std::move(event)); }});
    watcher_->watch(
        watch::Plan{{rules, {}, path::top}, {path::top, {}, config::Settings{}.debounce}});
}

}  // namespace mcpvisor::daemon
