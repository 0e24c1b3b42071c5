#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/config/load.hpp"
#include "mcpvisor/supervisor/supervisor.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

/// The usable entry of that name. Throws an `Error` that says why there is none.
const config::Entry& entry_named(const config::Config& config, const std::string& name);

/// The daemon's servers: which one a caller means, who keeps each alive, and what an edit to a
/// config file does to them.
class Catalog final : Observer {
public:
    /// Config files as one caller reads them. It is watched for as long as anyone holds it.
    struct Source {
        Strings files;
        config::Context context;
        config::Config config;  ///< the last good one
        std::vector<config::Problem> broken{};
    };
    using SourcePtr = std::shared_ptr<Source>;

    /// Keeps a source's servers in the daemon until it is destroyed.
    class Registration : mcpvisor::Pinned {
    public:
        /// With `only`, just that entry. With `starts`, each is started as it appears.
        Registration(Catalog& catalog, SourcePtr source, bool starts,
                     std::optional<std::string> only = {});
        ~Registration();

        const Source& source() const { return *source_; }
        Server* find(std::string_view name) const;

    private:
        friend class Catalog;

        Catalog& catalog_;
        SourcePtr source_;
        bool starts_;
        std::optional<std::string> only_;
        std::map<std::string, Server*, std::less<>> servers_;
    };

    /// An entry that can't be made into a server.
    struct Failure {
        std::string id;
        std::string name;
        std::string workspace;
        std::string text;
    };

    explicit Catalog(Supervisor& supervisor);

    /// Reads the files as they are now. Throws if they are broken and never were good.
    SourcePtr open(const Strings& files, config::Context context);
    /// The same, but a caller who names no file also gets those that others have registered.
    SourcePtr open_for(const std::string& name, const Strings& files,
                       const config::Context& context);

    /// The server for an entry or a definition, which is made if no other will do. Throws.
    Server& obtain(const SourcePtr& source, const std::string& name);
    Server& obtain(const config::Definition& definition, const std::string& workspace);

    bool is_from(Server& server, const Strings& files) const;

    /// Notes by which source a session came, so that it is closed if an edit makes the server
    /// another than it asked for. Null takes that back.
    void note_source(const Session& session, SourcePtr source);
    /// Keeps a server for as long as the daemon lives, unless a registration keeps it.
    void pin(Server& server);

    /// Reads every source again and applies the differences.
    void reload();
    /// Registrations that end from now on release nothing: all is being shut down.
    void close() { is_closed_ = true; }

    const std::vector<Failure>& failures() const { return failures_; }
    Strings broken_files() const;

private:
    struct Managed {
        SourcePtr origin;  ///< null for a server given by its command
        bool is_pinned = false;
        bool is_registered = false;
    };

    void on_change() override;
    std::vector<SourcePtr> sources() const;
    void reread(Source& source, config::Config fresh);
    void watch_sources();
    void follow_edit(Server& server, Managed& managed);
    void fill(Registration& registration, std::vector<Failure>& failures);
    void reconcile();

    Supervisor& supervisor_;
    std::list<std::weak_ptr<Source>> sources_;
    std::set<Registration*> registrations_;
    std::map<Server*, Managed> managed_;
    std::map<const Session*, SourcePtr> session_sources_;
    std::vector<Failure> failures_;
    std::set<std::string> watched_;
    std::optional<Watcher> watcher_;
    os::Task reload_;
    bool is_closed_ = false;
};

}  // namespace mcpvisor::supervisor
