#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/policy/relay.hpp"
#include "package.hpp"
#include "process.hpp"
#include "sleep_rules.hpp"
#include "store.hpp"
#include "tasks.hpp"

namespace mcpvisor::sim {

class Client;

/// The real relay for the clients of one era, driven as the supervisor drives it.
class Instance final : policy::Host, Pinned {
public:
    /// A `twin` is another window on the same command, with which it shares its store.
    Instance(World& world, Files& files, mcp::Era era, Instance* twin = nullptr);
    ~Instance() = default;

    void command(const lifecycle::Input& input);
    /// Most often, an earlier supervisor has left a profile.
    void begin_lazily();
    /// A request, an edit or a command: anything that may call for a launch.
    void note_stir() { was_stirred_ = true; }
    void reconfigure();
    void files_changed(const watch::Changes& changes);
    void join(Client& client);
    void leave(Client& client, std::string_view why);
    /// Other servers take up all the room for launches, for a while.
    void crowd();
    void settle();
    /// What must hold between any two steps.
    void check() const;
    /// What must hold once it has long had no faults and no requests.
    void check_at_rest() const;
    /// Destroys the relay, and returns how many blocks of memory it held.
    std::size_t dismantle();

    const std::string& name() const { return name_; }
    mcp::Era era() const { return era_; }
    policy::Relay& relay() { return *relay_; }
    const policy::Relay& relay() const { return *relay_; }
    Tasks& tasks() { return tasks_; }
    Store& store() { return store_; }
    SleepRules& sleep() { return sleep_; }
    Instant deadline() const { return deadline_; }
    /// The latest launch, until the supervisor has heard that its tree is gone.
    Process* process() const { return process_; }
    /// Whether what the process was sent is still its to answer.
    bool is_process_heeded() const { return process_ != nullptr && process_->is_serving(); }
    std::size_t launches() const { return processes_.size(); }
    const std::map<SessionId, Client*>& clients() const { return clients_; }

private:
    void to_server(Pieces pieces) override;
    void to_client(SessionId session, const routing::Delivery& delivery) override;
    void report(Event event) override;
    routing::RequestObserver& observer() override { return observer_; }
    void perform(lifecycle::Effect effect, Generation generation) override;
    bool may_launch() override { return world_.now >= crowded_until_; }
    bool has_read_input() const override { return process_->has_read_input(); }
    policy::ProfileStore& profiles() override { return store_.profiles(); }
    policy::Releases& releases() override {
        return world_.habits.is_package ? package_ : Host::releases();
    }
    const watch::Verdict& verdict() const override { return files_.verdict(); }
    std::size_t weigh(std::size_t /*limit*/) const override { return process_->server().size(); }
    std::vector<ProcessUse> processes() const override { return process_->server().processes(); }
    void hurry_verdict() override { files_.hurry(); }
    void log_stray(std::string_view line) override { world_.trace(name_, "logs:", line); }
    std::string last_words() override { return {}; }
    std::string redact(std::string_view text) const override { return std::string(text); }
    void finished(SessionId session, std::string why) override;
    void misplaced(SessionId session) override;

    void launch(Generation generation);
    void take_output(std::string_view bytes);
    void take_line(const mcp::Line& line);
    std::size_t open_questions() const;
    void take_news(const lifecycle::News& news);
    void note_doom();
    void note_sent(const mcp::Message& message);
    void check_stop(Reason reason) const;

    World& world_;
    Files& files_;
    mcp::Era era_;
    std::string name_;
    std::unique_ptr<policy::Relay> relay_;
    routing::RequestObserver observer_;
    Store store_;
    Tasks tasks_;
    SleepRules sleep_{world_, files_, *this};
    Package package_{world_, [this] { settle(); }};
    mcp::Framer framer_;
    std::map<SessionId, Client*> clients_;
    std::deque<Process> processes_;
    Process* process_ = nullptr;
    Instant deadline_ = never;
    Instant crowded_until_{};
    Instant last_output_{};
    Instant silent_since_ = never;  ///< the first call since its last output
    bool ignores_probes_ = false;
    bool was_stirred_ = true;  ///< since the latest launch, or unanswered then
    Instant kill_due_ = never;
    bool is_stopped_ = false;
};

}  // namespace mcpvisor::sim
