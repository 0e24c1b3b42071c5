#include "mcpvisor/platform/sweep.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <thread>

#include "containers.hpp"
#include "helpers.hpp"
#include "lifeline.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration longest_wait = 3s;
constexpr Duration poll_interval = 5ms;

Processes find_leftovers(const std::string& record, const std::string& marker,
                         const KillPolicy& policy) {
    std::map<pid_t, ProcessInfo> marked;
    for (const auto& process : recall_members(record)) {
        marked.emplace(process.pid, process);
    }
    for (const pid_t pid : all_processes()) {
        if (pid == getpid() || variable_of(pid, tree_marker) != marker) {
            continue;
        }
        // Asked again, so that the marker and the start time are those of one process.
        if (auto process = inspect_process(pid);
            process && variable_of(pid, tree_marker) == marker) {
            marked.emplace(pid, std::move(*process));
        }
    }
    std::map<pid_t, std::vector<pid_t>> roots;  // by parent
    for (const auto& [pid, process] : marked) {
        if (!marked.contains(process.parent)) {
            roots[process.parent].push_back(pid);
        }
    }
    Processes leftovers;
    for (const auto& [parent, children] : roots) {
        const auto beneath = policy.divide(children, parent).victims;
        leftovers.insert(leftovers.end(), beneath.begin(), beneath.end());
    }
    std::erase_if(leftovers,
                  [](const auto& process) { return process.is_dead || process.pid == getpid(); });
    return leftovers;
}

Helpers helpers_in_use(const std::string& record, const std::string& marker,
                       const KillPolicy& policy) {
    Helpers helpers(record);
    helpers.choose(find_leftovers(record, marker, policy), policy.group, {}, Clock::now());
    return helpers;
}

/// By a new keeper, with a record of its own. Returns what it has to say within about a second.
std::optional<Event> stop_containers(const Containers& containers,
                                     const std::string& runtime_folder) {
    using Kind = keeper::Report::Kind;
    const auto marker = new_marker();
    io::Fd lifeline;
    try {
        lifeline = keeper::start_for_containers(
                       {marker, record_path(runtime_folder, marker), {}, containers})
                       .lifeline;
    } catch (const Error&) {
        return containers.failure();
    }
    keeper::give(keeper::Order::expect_no_successor, lifeline);
    const Instant deadline = Clock::now() + (2 * longest_wait);
    keeper::Report report;
    while (io::await(lifeline, io::Readiness::readable, deadline)) {
        const auto heard = keeper::take_report(lifeline, report);
        if (heard == keeper::Heard::report && report.kind == Kind::stopped_containers) {
            return Containers::event(static_cast<Containers::Outcome>(report.value),
                                     report.text.data());
        }
        if (heard == keeper::Heard::end) {
            break;
        }
    }
    return std::nullopt;
}

void sweep_tree(const std::string& path, const std::string& marker, Instant keepers_due,
                std::vector<Event>& events) {
    const io::Fd record(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    while (record && flock(record.get(), LOCK_EX | LOCK_NB) != 0) {
        if (is_released(path)) {
            return;
        }
        if (Clock::now() >= keepers_due) {
            events.push_back(cleanup_failed(
                Reason::unkillable, "a server of an earlier mcpvisor is still being ended"));
            return;
        }
        std::this_thread::sleep_for(poll_interval);
    }
    const auto content = io::read_file(path, 64 * kib);
    if (!content) {
        return;  // its keeper has finished
    }
    const auto policy = KillPolicy::parse(*content);
    const Helpers helpers = helpers_in_use(path, marker, policy);
    Processes spared;
    const auto find_victims = [&] {
        auto found = find_leftovers(path, marker, policy);
        spared = helpers.withhold(found);
        return found;
    };
    const Instant give_up_at = Clock::now() + longest_wait;
    std::map<pid_t, ProcessInfo> killed;
    // A dying process loses its marker before it lets go of its ports and locks.
    const auto is_dying = [](const auto& entry) { return is_running(entry.second); };
    for (auto leftovers = find_victims();
         !leftovers.empty() || std::ranges::any_of(killed, is_dying); leftovers = find_victims()) {
        if (Clock::now() >= give_up_at) {
            events.push_back(cleanup_failed(
                Reason::unkillable, "a process left by an earlier mcpvisor outlives SIGKILL"));
            return;
        }
        for (const auto& process : leftovers) {
            if (send_signal(process, SIGKILL) == 0 && killed.emplace(process.pid, process).second) {
                events.push_back(
                    {.kind = Event::Kind::escapee_killed,
                     .reason = Reason::leftover,
                     .text = fmt::format("killed {} (pid {}), left by an earlier mcpvisor",
                                         process.name, process.pid)});
            }
        }
        std::this_thread::sleep_for(poll_interval);
    }
    if (const auto containers = recall_containers(path)) {
        if (auto event = stop_containers(*containers, std::string(path::parent(path)))) {
            event->text = "a server of an earlier mcpvisor: " + event->text;
            events.push_back(std::move(*event));
        }
        forget_containers(path);
    }
    // The record stays for a later sweep, as nobody else will end them.
    spared.empty() ? remove_record(path) : note_released(path, spared);
}

}  // namespace

std::vector<Event> sweep(const std::string& runtime_folder) {
    std::vector<Event> events;
    const Instant keepers_due = Clock::now() + longest_wait;
    for (const auto& marker : abandoned_markers(runtime_folder)) {
        sweep_tree(record_file(runtime_folder, marker), marker, keepers_due, events);
    }
    return events;
}

std::vector<Leftover> list_leftovers(const std::string& runtime_folder) {
    std::vector<Leftover> leftovers;
    for (const auto& marker : abandoned_markers(runtime_folder)) {
        const auto path = record_file(runtime_folder, marker);
        const io::Fd record(open(path.c_str(), O_RDONLY | O_CLOEXEC));
        const bool has_keeper = record && flock(record.get(), LOCK_SH | LOCK_NB) != 0;
        const auto content = io::read_file(path, 64 * kib);
        if (!content || (has_keeper && is_released(path))) {
            continue;
        }
        const auto policy = KillPolicy::parse(*content);
        auto victims = find_leftovers(path, marker, policy);
        const auto spared = helpers_in_use(path, marker, policy).withhold(victims);
        if (spared.empty() || !victims.empty()) {
            auto& leftover = leftovers.emplace_back(Leftover{path, {}, has_keeper});
            std::ranges::transform(victims, std::back_inserter(leftover.pids), &ProcessInfo::pid);
        }
    }
    return leftovers;
}

}  // namespace mcpvisor::platform
