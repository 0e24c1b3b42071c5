#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "instance.hpp"
#include "known_tools.hpp"
#include "load.hpp"
#include "losses.hpp"

namespace mcpvisor::sim {

/// A client that keeps to the protocol, apart from its faults, and checks all that it is told.
class Client : Pinned {
public:
    /// Joins, and opens the conversation.
    Client(World& world, Files& files, Instance& instance, SessionId id, bool is_guest);

    void ask_something();
    void call();
    void list();
    /// For changes of the tools, in the era that needs it.
    void listen();
    void tell_of_roots();
    void flood(unsigned count);
    void cancel();
    void babble();
    void stall();
    void finish();
    void leave(std::string_view why = {});

    void hear(const std::string& text, routing::StreamId stream, bool is_final);
    /// A request of its own has gone to the process.
    void note_sent(const Errand& errand);
    void note_process_gone();
    void note_end(const lifecycle::Ending& ending) { losses_.note_end(ending); }

    /// What must hold between any two steps.
    void check() const;
    /// What must hold once faults have ceased and a last call has had its time.
    void check_served() const;

    SessionId id() const { return id_; }
    bool is_guest() const { return is_guest_; }
    /// One that crowds the waiting room is not read.
    bool can_ask() const;
    std::size_t open_questions() const { return questions_.size(); }
    std::size_t listens() const;
    bool has_subscription() const { return !subscriptions_.empty(); }
    bool needs_process() const;
    /// Of the tools that it believes in; nothing if it has cause to look again.
    std::optional<Edition> edition() const { return tools_.edition(); }

private:
    Load load() const { return {world_, instance_, open_, subscriptions_}; }
    void check_call_time(const Errand& errand) const;
    void ask(mcp::Method method, std::string params = "{}", std::string tool = {});
    void send(std::string line, routing::StreamId stream = {});
    void take_answer(std::size_t index, const mcp::Message& message);
    void take_success(std::size_t index, const mcp::Message& message);
    void take_task(const Errand& errand, std::string_view task);
    void take_failure(const Errand& errand, const mcp::Message& message);
    void drop_question(const std::string& id);
    void take_question(const mcp::Message& message);
    void take_roots_question(const std::string& id);
    void take_notification(const mcp::Message& message, routing::StreamId stream);

    World& world_;
    Files& files_;
    Instance& instance_;
    SessionId id_;
    std::string name_;
    mcp::Framer framer_;
    bool has_string_ids_;
    bool is_guest_;

    bool is_ready_ = false;
    bool is_talking_ = true;
    bool has_left_ = false;
    Instant stalled_until_{};
    Instant finish_due_ = never;
    unsigned next_id_ = 0;
    unsigned roots_given_ = world_.roots;
    std::set<std::size_t> open_;
    std::map<std::string, Errand*> questions_;  ///< that it has yet to answer, with any causes
    Instant last_questioned_{};                 ///< when the latest of those ended
    Losses losses_;
    unsigned junk_unanswered_ = 0;
    bool last_call_succeeded_ = false;
    std::size_t last_call_ = 0;

    // What it has been led to believe. It changes one setting at a time.
    std::optional<std::size_t> setting_;
    std::string wish_;
    std::set<std::string> subscriptions_;
    bool wants_debug_ = false;
    KnownTools tools_{world_, files_, instance_, is_guest_};
};

}  // namespace mcpvisor::sim
