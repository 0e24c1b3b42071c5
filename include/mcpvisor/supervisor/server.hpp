#pragma once

#include <functional>
#include <list>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/launch_gate.hpp"
#include "mcpvisor/policy/process_pool.hpp"
#include "mcpvisor/policy/stop_list.hpp"
#include "mcpvisor/supervisor/builder.hpp"
#include "mcpvisor/supervisor/instance.hpp"
#include "mcpvisor/supervisor/profile_cache.hpp"
#include "mcpvisor/supervisor/understudy.hpp"

namespace mcpvisor::supervisor {

/// Names that are unique in one supervisor.
class Ids {
public:
    SessionId next_session() { return last_session_.advance(); }
    /// For a server or an instance; unique on the machine too.
    std::string next();

private:
    SessionId last_session_;
    std::uint64_t last_ = 0;
};

/// One definition in one workspace: its files, its journal, its sessions, and as many instances as
/// those need. An exception in its own work retires it.
class Server : Pinned {
public:
    /// What all the servers of a supervisor share, which outlives them.
    struct Services {
        io::Loop& loop;
        Environment environment;
        std::function<bool(policy::LaunchGate::Applicant)> may_launch;
        /// See `Supervisor::before_requests`.
        const io::Callback& before_requests;
        /// Scheduled when a server, or an instance of one, changes.
        io::Task changed;
        Observers observers{};
        platform::FileEvents file_events{loop};
        platform::ProcessTrees trees{loop};
        Ids ids{};
        policy::StopList stops{};
    };

    /// With a `remote` it is a proxy, which watches nothing. Throws if a watch pattern is
    /// malformed.
    Server(Services& services, config::Definition definition, std::string workspace,
           std::string log_path, Remote* remote);

    Instance& add_instance();
    /// Replaces a process at a person's word, which also lifts a stop and retries a failed build.
    void restart(Instance& instance);
    /// Restarts its processes under their sessions. Throws, and changes nothing, if it can't.
    void redefine(config::Definition definition);
    /// For settings that differ in nothing that a process could tell.
    void retime(const config::Settings& settings);
    /// The same for a proxy, which launches that definition itself from now on.
    void end_proxy(config::Definition definition, std::string log_path);
    /// Closes its sessions and stops its processes. The supervisor destroys it when they are gone.
    void retire(Reason reason, std::string_view why, bool urgent = false);
    /// The same, but calls in flight may finish first.
    void wind_down(Reason reason);
    /// While it is kept, it and one of its processes stay though nobody uses them.
    void keep(bool kept);
    /// A stop outlasts the server; see `policy::StopList`.
    void note_stopped(bool is_stopped) { services_.stops.set({name(), workspace()}, is_stopped); }
    bool is_stopped() const { return services_.stops.contains({name(), workspace()}); }

    // For sessions

    SessionId add_session(Session& session);
    /// Takes in every finished edit of its files or its config. Call it between reading a request
    /// and ruling on it.
    void catch_up();
    void remove_session(Session& session);
    /// A client has left it. If that was its last, and too soon, an `Understudy` takes over.
    void see_listing_through(Instance& instance);
    /// One that would be left without a profile, were its clients to leave now; or null.
    const Instance* unlisted_instance() const;
    /// Whether a process has yet to answer. At a stop, it would only sit out its `eofTimeout`.
    bool is_booting() const;
    bool has_understudy() const { return understudy_ && !understudy_->is_done(); }
    struct Placed {
        Instance* instance = nullptr;
        std::string refusal{};  ///< the answer to its request, if there is none
    };
    Placed place(const mcp::Message& request, const policy::Signature& signature);
    /// Null if there is no room.
    Instance* place_by_roots(const policy::Signature& signature, Digest roots);
    policy::Signature signature_of(const mcp::Message& request, const std::string& workspace,
                                   policy::SessionKind kind) const;
    /// This one or, if that is null, on its way out or in an old folder, any other.
    Instance& place_guest(Instance* wanted);

    const config::Definition& definition() const { return given_; }
    const std::string& id() const { return id_; }
    const std::string& name() const { return journal_.name(); }
    const std::string& workspace() const { return journal_.workspace(); }
    const secrets::Redactor& redactor() const { return journal_.redactor; }
    io::Loop& loop() const { return services_.loop; }
    Journal& journal() { return journal_; }
    Watcher& watcher() { return watcher_; }
    Builder& builder() { return builder_; }
    ProfileCache& profiles() { return profiles_; }
    Launcher& launcher() { return launcher_; }
    std::list<Instance>& instances() { return instances_; }
    /// Those that aren't on their way out for good.
    std::vector<Instance*> live_instances();
    const std::set<Session*>& sessions() const { return sessions_; }
    bool is_proxy() const { return launcher_.remote() != nullptr; }
    bool is_kept() const { return is_kept_; }
    bool is_retired() const { return retired_for_ != Reason::none; }
    Reason retired_for() const { return retired_for_; }
    /// Nothing of it is left, or nothing that we can end.
    bool is_gone() const;

    /// Called from the loop, once there is no longer an understudy.
    io::Callback on_understudy_done;

private:
    void tell_of_login_path(const std::string& missing);
    void start_watching();
    watch::Activity activity_at(Instant when);
    void take_verdict(const watch::Changes& changes);
    std::vector<Instance*> instances_for_newcomer();
    Instance& carry_out(policy::Placement placement, const std::vector<Instance*>& live);
    Instance& ready_for_session(Instance& instance) const;
    void retire_instances(Reason reason, bool urgent);
    void review();
    void close_stranded_sessions();

    Services& services_;
    config::Definition given_;
    config::Definition definition_;  ///< the same, with any `PATH` from the login shell
    std::string id_;
    io::FaultBoundary faults_;
    io::Task review_;
    io::Timer linger_;
    Journal journal_;
    Builder builder_;
    Watcher watcher_;
    Lookout lookout_{definition_, watcher_,
                     [this](Event event) { journal_.report(std::move(event)); }};
    Launcher launcher_;
    ProfileCache profiles_{definition_, watcher_, lookout_, journal_.redactor,
                           services_.environment};
    std::list<Instance> instances_;
    std::set<Session*> sessions_;
    std::unique_ptr<Understudy> understudy_;
    Reason retired_for_ = Reason::none;
    bool is_kept_ = false;
    bool lacks_discovery_ = false;  ///< as some process of this definition has shown
};

}  // namespace mcpvisor::supervisor
