#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "back_end.hpp"
#include "lifeline.hpp"
#include "mcpvisor/platform/process_tree.hpp"
#include "reaper.hpp"

namespace mcpvisor::platform {

/// The supervisor's side of one tree's keeper. It starts the keeper, gives it orders, turns its
/// reports into news, and finishes its job if it is killed. Destroying it has the keeper end the
/// tree.
class KeeperLink : Pinned {
public:
    struct Handlers {
        /// Passes on all that the tree has written, ahead of the news of an exit.
        io::Callback read_to_end;
        /// The last call: nothing is left that we need wait for.
        io::Callback gone;
    };

    KeeperLink(io::Scope scope, Reaper& reaper, io::Upstream::Observer& observer,
               Handlers handlers);
    ~KeeperLink() { let_keeper_go(); }

    /// Throws if it can't.
    void start(TreePlan plan, const std::string& runtime_folder, std::array<int, 3> standard);
    void order(keeper::Order order);
    /// Takes those that have come, now.
    void read_reports();

    /// Parents first, without those that would be spared.
    Processes members() const;
    /// The launched process, while it lives.
    std::optional<ProcessInfo> server() const;

private:
    void follow(keeper::Started keeper, std::uint64_t errors);
    void take(const keeper::Report& report);
    void keeper_exited(ProcessExit exit);
    void let_keeper_go();
    void kill_orphans();
    bool hand_on_containers();
    void finish();

    io::Scope scope_;
    Reaper& reaper_;
    io::Upstream::Observer& observer_;
    Handlers handlers_;
    keeper::Brief brief_;
    Pid keeper_ = 0;
    std::unique_ptr<Lineage> lineage_;
    io::Fd lifeline_;
    std::optional<io::Poll> reports_;
    io::Timer next_kill_;
    Duration kill_interval_ = 1ms;
    io::Task released_;
    bool keeper_is_alive_ = false;
    bool has_exited_ = false;
    bool has_successor_ = true;
    bool owes_containers_ = true;  ///< no keeper has yet been started just for them
};

}  // namespace mcpvisor::platform
