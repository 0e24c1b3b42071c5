#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "back_end.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform {
namespace {

/// With no subreaper an orphan goes to init, so a tree is found in the process table. A process
/// belongs if it did before, or if it is no older than the keeper and has a parent that belongs, a
/// session that a member began, the tree's marker or the tree's stderr.
class Census final : public Lineage {
public:
    explicit Census(Marks marks) : marks_(std::move(marks)) {}

    void note_server(pid_t server) override {
        const auto process = inspect_process(server);
        sessions_[server] = process && is_keeper(process->parent) ? process->started : 0;
    }

    int look_interval_ms() const override { return 1000; }

    bool look(const KillPolicy& policy, bool has_children) override {
        // A glance keeps up with parentage, which is lost when a parent exits.
        return has_children ? (members(policy), true) : !take(policy).empty();
    }

    std::optional<Processes> survivors(const KillPolicy& policy) override {
        auto found = take(policy);
        return found.empty() ? std::nullopt : std::optional(std::move(found));
    }

    Processes members(const KillPolicy& policy) override { return take(policy, strangers_); }
    void note_spared(const KillPolicy& /*policy*/, Reaper& /*reaper*/) override {}

    Processes orphans(const KillPolicy& policy, Reaper& /*reaper*/) override {
        for (const auto& process : recall_members(marks_.record)) {
            remember(process);
        }
        return take(policy);
    }

private:
    using Table = std::map<pid_t, ProcessInfo>;

    /// To pass over known strangers is quick, but misses one whose pid has since been reused.
    Processes take(const KillPolicy& policy, const std::set<pid_t>& passed_over = {}) {
        std::set<pid_t> listed;
        Table candidates = read_table(passed_over, listed);
        Processes found;
        const auto move_if = [&](const auto& belongs) {
            return std::erase_if(candidates, [&](const auto& entry) {
                return belongs(entry.second) && (found.push_back(entry.second), true);
            });
        };
        forget_ended_sessions(candidates);
        move_if([&](const ProcessInfo& process) { return is_marked(process); });
        while (move_if([&](const ProcessInfo& process) { return is_child(process, found); }) > 0) {
        }

        // A zombie is init's to reap, which in a container it may never do.
        std::erase_if(found, [](const ProcessInfo& process) { return process.is_dead; });
        for (const auto& process : found) {
            listed.erase(process.pid);
        }
        strangers_ = std::move(listed);
        std::ranges::sort(found, {},
                          [](const auto& one) { return std::pair(one.started, one.pid); });
        auto victims = policy.divide(std::move(found)).victims;
        const auto known_before = std::exchange(known_, {});
        for (const auto& process : victims) {
            remember(process);
        }
        if (getpid() == marks_.keeper.pid && known_ != known_before) {
            note_members(marks_.record, victims);
        }
        return victims;
    }

    /// Lists again while a process vanishes under our eyes, as it may have forked first.
    Table read_table(const std::set<pid_t>& passed_over, std::set<pid_t>& listed) const {
        constexpr int most_listings = 8;
        Table table;
        bool is_whole = false;
        for (int count = 0; !is_whole && count < most_listings; ++count) {
            is_whole = true;
            for (const pid_t pid : all_processes()) {
                if (!listed.insert(pid).second || passed_over.contains(pid)) {
                    continue;
                }
                auto process = inspect_process(pid);
                is_whole &= process && !process->is_exiting;
                if (process && process->started >= marks_.keeper.started &&
                    !is_ourselves(*process)) {
                    table.emplace(pid, std::move(*process));
                }
            }
        }
        return table;
    }

    bool is_keeper(pid_t pid) const {
        return pid == marks_.keeper.pid && is_running(marks_.keeper);
    }

    bool is_ourselves(const ProcessInfo& process) const {
        return process.pid == getpid() || process.pid == getppid() || is_keeper(process.pid);
    }

    void remember(const ProcessInfo& member) {
        known_.emplace(member.pid, member.started);
        if (member.session == member.pid) {
            sessions_[member.pid] = member.started;
        }
    }

    /// A session's number can be a stranger's once it has emptied, as it may have while we were
    /// not looking.
    void forget_ended_sessions(const Table& table) {
        const Instant now = std::chrono::steady_clock::now();
        const bool has_kept_watch = now - std::exchange(last_look_, now) < 3s;
        std::erase_if(sessions_, [&](const auto& session) {
            if (const auto leader = table.find(session.first); leader != table.end()) {
                return leader->second.started != session.second;
            }
            const auto is_in_it = [&](const auto& one) {
                return one.second.session == session.first;
            };
            return !has_kept_watch || std::ranges::none_of(table, is_in_it);
        });
    }

    bool is_known(const ProcessInfo& process) const {
        return known_.contains({process.pid, process.started});
    }

    bool is_marked(const ProcessInfo& process) const {
        if (is_known(process) || sessions_.contains(process.session) || is_keeper(process.parent)) {
            return true;
        }
        const bool has_mark =
            (marks_.errors != 0 && pipe_of(process.pid, STDERR_FILENO) == marks_.errors) ||
            (!marks_.marker.empty() && variable_of(process.pid, tree_marker) == marks_.marker);
        return has_mark && is_running(process);  // so the mark was that very process's
    }

    static bool is_child(const ProcessInfo& process, const Processes& parents) {
        const auto parent = std::ranges::find(parents, process.parent, &ProcessInfo::pid);
        return parent != parents.end() && parent->started <= process.started;
    }

    Marks marks_;
    Instant last_look_ = std::chrono::steady_clock::now();
    std::map<pid_t, std::uint64_t> sessions_;  ///< with the start of each leader
    std::set<std::pair<pid_t, std::uint64_t>> known_;
    std::set<pid_t> strangers_;
};

}  // namespace

std::unique_ptr<Lineage> Lineage::of(Marks marks) {
    return std::make_unique<Census>(std::move(marks));
}

}  // namespace mcpvisor::platform
