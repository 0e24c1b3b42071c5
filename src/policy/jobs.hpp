#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "mcpvisor/policy/host.hpp"

namespace mcpvisor::policy {

/// The processes that calls have started, which are those that the tree lacked at its first call,
/// and whether they are at work.
class Jobs {
public:
    /// Long enough to see a job that pauses between bursts.
    static constexpr Duration shortest_watch = 3s;

    explicit Jobs(const Host& host) : host_(host) {}

    void note_launch() {
        own_.reset();
        cpu_.clear();
    }

    /// Before the process's first call goes. Without it, no process counts as a job.
    void note_first_call() {
        own_.emplace();
        for (const ProcessUse& process : host_.processes()) {
            own_->insert(name_of(process));
        }
    }

    bool is_watching() const { return own_.has_value(); }

    bool any() const { return !read().empty(); }

    /// Watches them for one `span` after another. Returns when to ask again; or nothing, if there
    /// are none or they only ticked over during the last.
    std::optional<Instant> busy_until(Duration span, Instant now) {
        if (!cpu_.empty() && now < looked_at_ + span) {
            return looked_at_ + span;
        }
        const auto jobs = read();
        const Duration elapsed = now - looked_at_;
        // Over a longer time, work that has just begun would be averaged away.
        const bool has_watched = !cpu_.empty() && elapsed < 2 * span;
        const bool is_quiet = jobs.empty() || (has_watched && load_of(jobs, elapsed) < least_load);
        cpu_.clear();
        if (is_quiet) {
            return std::nullopt;
        }
        for (const ProcessUse& job : jobs) {
            cpu_.emplace(name_of(job), job.cpu);
        }
        looked_at_ = now;
        return now + span;
    }

private:
    /// In cores. An idle browser or language server stays below it.
    static constexpr double least_load = 0.02;
    /// The system counts a process's age and CPU time in steps of this.
    static constexpr Duration clock_tick = 10ms;

    using Name = std::pair<int, std::uint64_t>;

    static Name name_of(const ProcessUse& process) { return {process.pid, process.started}; }

    std::vector<ProcessUse> read() const {
        if (!own_) {
            return {};
        }
        auto jobs = host_.processes();
        std::erase_if(jobs, [&](const ProcessUse& one) { return own_->contains(name_of(one)); });
        return jobs;
    }

    /// One that is new since the last look is judged by its own life, as it may be one step of
    /// many.
    double load_of(const std::vector<ProcessUse>& jobs, Duration elapsed) const {
        double load = 0;
        for (const ProcessUse& job : jobs) {
            const auto before = cpu_.find(name_of(job));
            const bool is_new = before == cpu_.end();
            const std::chrono::duration<double> used = is_new ? job.cpu : job.cpu - before->second;
            load += used / std::max(is_new ? job.age : elapsed, clock_tick);
        }
        return load;
    }

    const Host& host_;
    std::optional<std::set<Name>> own_;  ///< the server's own processes
    std::map<Name, Duration> cpu_;       ///< of each job, at the last look
    Instant looked_at_{};
};

}  // namespace mcpvisor::policy
