#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/lifecycle/machine.hpp"
#include "server.hpp"

namespace mcpvisor::sim {

/// One launch: a server, its pipes, and perhaps a helper that outlives it.
class Process : Pinned {
public:
    struct Handlers {
        std::function<void(std::string_view)> output;
        std::function<void(lifecycle::News::What, ProcessExit)> news;
    };

    Process(World& world, Files& files, mcp::Era era, unsigned token, Handlers handlers);

    // What the supervisor does.
    void write(const std::string& line);
    void close_input();
    void terminate();
    void kill();

    // Faults.
    void crash();
    void close_output();
    void freeze();
    void babble();

    bool is_tree_alive() const { return is_alive_ || has_helper_; }
    bool is_serving() const { return is_alive_ && !is_input_closed_; }
    bool was_killed() const { return was_killed_; }
    bool has_read_input() const { return world_.now >= reads_at_; }
    const Server& server() const { return server_; }

private:
    void say(std::string line);
    void quit(ProcessExit exit);
    void exit(ProcessExit exit);
    void end_helper();
    void tell(lifecycle::News::What what, ProcessExit exit = {});
    void inward(std::function<void()> action);
    void outward(std::function<void()> action);

    World& world_;
    Handlers handlers_;
    Server server_;
    bool ignores_eof_;
    bool ignores_sigterm_;
    bool has_helper_;

    bool is_alive_ = true;
    bool has_told_exit_ = false;
    bool is_input_closed_ = false;
    bool is_output_closed_ = false;
    bool was_killed_ = false;
    Instant reads_at_{};
    Instant is_heard_at_{};
};

}  // namespace mcpvisor::sim
