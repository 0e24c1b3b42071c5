#pragma once

#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "../unit/fake_profiles.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/relay.hpp"
#include "mcpvisor/policy/stop_list.hpp"
#include "world.hpp"

// Several servers in one daemon, and the windows that use them. The policies of sharing, launch
// order and config changes are the real ones, over real relays; the processes are plain.
namespace mcpvisor::sim::desk {

class Daemon;
struct Server;
class Slot;

/// A client in one workspace, with one environment and one handshake.
struct Window {
    SessionId id;
    std::string name;
    std::string workspace;
    std::string token;
    std::string version;  ///< empty in the modern era
    Server* server = nullptr;
    Slot* slot = nullptr;
    std::map<std::string, unsigned> open{};  ///< requests, with the config edit that each must see
    unsigned last_id = 0;
};

/// An instance: a relay, and a process that answers everything and takes its time to die.
class Slot final : policy::Host, Pinned {
public:
    Slot(World& world, Daemon& daemon, Server& server);
    ~Slot() = default;

    void command(const lifecycle::Input& input);
    void settle();
    policy::InstanceStatus status() const;

    policy::Relay relay;
    policy::Usage usage;
    std::map<SessionId, Window*> windows;
    // The world's own record of the process.
    bool is_alive = false;
    Instant busy_until{};
    Instant expires = never;

private:
    void to_server(Pieces pieces) override;
    void to_client(SessionId session, const routing::Delivery& delivery) override;
    void log_stray(std::string_view /*line*/) override {}
    void report(Event event) override;
    routing::RequestObserver& observer() override { return observer_; }
    void perform(lifecycle::Effect effect, Generation generation) override;
    bool may_launch() override;
    std::size_t weigh(std::size_t /*limit*/) const override { return 0; }
    bool has_read_input() const override { return false; }
    policy::ProfileStore& profiles() override { return profiles_; }
    const watch::Verdict& verdict() const override { return verdict_; }
    void hurry_verdict() override {}
    std::string last_words() override { return {}; }
    std::string redact(std::string_view text) const override { return std::string(text); }
    void finished(SessionId /*session*/, std::string /*why*/) override {}

    void check_sharing(const Window& window);

    World& world_;
    Daemon& daemon_;
    Server& server_;
    routing::RequestObserver observer_;
    testing::FakeProfiles profiles_{world_.now};
    watch::Verdict verdict_;
    std::string edit_;  ///< of the config that the process was launched from
    std::vector<Window> served_;
    Instant up_at_{};
    Instant timer_ = never;
};

struct Server {
    config::Definition definition;
    std::string workspace;
    std::list<Slot> slots{};
    std::set<Window*> windows{};
    Reason retired_for = Reason::none;
    bool is_kept = false;

    std::vector<Slot*> live();
};

/// Joins the policies as the supervisor and the daemon's catalog do.
class Daemon : Pinned {
public:
    Daemon(World& world, unsigned entries);

    // What happens to it.
    void open_window();
    void close_window(Window& window);
    void call(Window& window);
    void edit_config();
    void set_stopped(bool is_stopped);
    void keep_one();

    /// Does what has become possible.
    void review();
    bool may_launch(const Server& server);
    /// What must hold of a launch, by the world's own records.
    void check_launch(const Server& server) const;
    void check_at_rest();

    std::list<Window> windows;

private:
    struct Entry {
        config::Share share;
        unsigned edit = 0;
    };

    config::Definition read(const std::string& name, const std::string& workspace,
                            const std::string& token) const;
    std::string any_name();
    Server& obtain(const config::Definition& definition, const std::string& workspace);
    std::vector<Server*> others(const Server& server);
    void send(Window& window, mcp::Method method, const std::string& params);
    void review(Server& server);
    void start_the_kept();

    World& world_;
    std::map<std::string, Entry> config_;
    std::set<std::string> kept_;
    std::list<Server> servers_;
    policy::StopList stops_;
    SessionId last_session_;
    Instant retry_at_ = never;
};

void play(World& world);

}  // namespace mcpvisor::sim::desk
