#pragma once

#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::daemon {

/// Config files as one caller reads them.
struct Source {
    Strings files;
    config::Context context;
    config::Config config;  ///< from the last good version of each file
    std::vector<config::Problem> broken{};
    /// Callers' environments that are known to make the same `config`, so that a session doesn't
    /// cost a parse of every server's entry.
    std::vector<Environment> environments{};
};

using SourcePtr = std::shared_ptr<Source>;

/// The usable entry of that name, or null.
const config::Entry* find_entry(const config::Config& config, const std::string& name);
/// The same, but throws an `Error` that says why there is none.
const config::Entry& entry_named(const config::Config& config, const std::string& name);

/// The daemon's config files. Each source is watched and kept up to date while anyone holds it.
class ConfigFiles : Pinned {
public:
    /// `on_reread` is called after sources have been read again.
    ConfigFiles(supervisor::Supervisor& supervisor, io::Callback on_reread);

    /// Saves parsing these again, unless they have changed.
    void remember(config::ParsedFiles parsed) { newest_.merge(parsed); }
    /// Reads the files as they are now. Throws if one is broken and never was good.
    SourcePtr open(const Strings& files, const config::Context& context);
    /// The same, but a caller who names no file also gets those that others have named.
    SourcePtr open_for(const std::string& name, const Strings& files,
                       const config::Context& context);

    void reread() { reread(held()); }
    /// Applies the edits that the watcher has yet to tell of.
    void catch_up();
    /// Stops watching what nobody holds any more.
    void tidy();
    Strings broken() const;
    /// What is thrown in it is reported, and the daemon goes on.
    io::Scope scope() const { return faults_.scope(); }

private:
    std::vector<SourcePtr> held() const;
    /// `now` has the files that were already read for this edit, and gains the others.
    Source read(const Strings& files, const config::Context& context, config::ParsedFiles& now);
    void reread(const std::vector<SourcePtr>& sources);
    void reread_changed();
    void watch_held();

    supervisor::Supervisor& supervisor_;
    io::Callback on_reread_;
    io::FaultBoundary faults_;
    std::list<std::weak_ptr<Source>> sources_;
    config::ParsedFiles newest_;  ///< so that no version is parsed twice
    config::ParsedFiles last_good_;
    std::set<std::string> watched_;
    std::optional<supervisor::Watcher> watcher_;
    io::Task reread_;
};

}  // namespace mcpvisor::daemon
