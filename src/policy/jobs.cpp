#include "jobs.hpp"

#include <algorithm>

namespace mcpvisor::policy {
namespace {

/// In cores. An idle browser or language server stays below it.
constexpr double least_load = 0.02;
/// The system counts a process's age and CPU time in steps of this.
constexpr Duration clock_tick = 10ms;

}  // namespace

void Jobs::note_launch() {
    own_.reset();
    cpu_.clear();
}

void Jobs::note_first_call() {
    own_.emplace();
    for (const ProcessUse& process : host_.processes()) {
        own_->insert(name_of(process));
    }
}

std::vector<ProcessUse> Jobs::read() const {
    if (!own_) {
        return {};
    }
    auto jobs = host_.processes();
    std::erase_if(jobs, [&](const ProcessUse& one) { return own_->contains(name_of(one)); });
    return jobs;
}

/// One that is new since the last look is judged by its own life, as it may be one step of many.
double Jobs::load_of(const std::vector<ProcessUse>& jobs, Duration elapsed) const {
    double load = 0;
    for (const ProcessUse& job : jobs) {
        const auto before = cpu_.find(name_of(job));
        const bool is_new = before == cpu_.end();
        const std::chrono::duration<double> used = is_new ? job.cpu : job.cpu - before->second;
        load += used / std::max(is_new ? job.age : elapsed, clock_tick);
    }
    return load;
}

std::optional<Instant> Jobs::busy_until(Duration span, Instant now) {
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

}  // namespace mcpvisor::policy
