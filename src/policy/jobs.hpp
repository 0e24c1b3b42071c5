#pragma once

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

    void note_launch();
    /// Before the process's first call goes. Without it, no process counts as a job.
    void note_first_call();
    bool is_watching() const { return own_.has_value(); }

    bool any() const { return !read().empty(); }
    /// Watches them for one `span` after another. Returns when to ask again; or nothing, if there
    /// are none or they only ticked over during the last.
    std::optional<Instant> busy_until(Duration span, Instant now);

private:
    using Name = std::pair<int, std::uint64_t>;

    static Name name_of(const ProcessUse& process) { return {process.pid, process.started}; }
    std::vector<ProcessUse> read() const;
    double load_of(const std::vector<ProcessUse>& jobs, Duration elapsed) const;

    const Host& host_;
    std::optional<std::set<Name>> own_;  ///< the server's own processes
    std::map<Name, Duration> cpu_;       ///< of each job, at the last look
    Instant looked_at_{};
};

}  // namespace mcpvisor::policy
