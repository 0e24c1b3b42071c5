#include "mcpvisor/platform/sweep.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <thread>
#include <tuple>

#include "helpers.hpp"
#include "lifeline.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/containers.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view record_prefix = "tree-";
constexpr std::string_view released_prefix = "released-";
constexpr std::string_view claim_prefix = "claim-";
constexpr Duration longest_wait = 3s;
constexpr Duration poll_interval = 5ms;

std::string record_file(const std::string& runtime_folder, const std::string& marker) {
    return path::join(runtime_folder, std::string(record_prefix) + marker);
}

std::string beside(const std::string& record, std::string_view prefix) {
    return record.empty()
               ? ""
               : path::join(path::parent(record), fmt::format("{}{}", prefix, path::name(record)));
}

std::string members_path(const std::string& record) {
    return beside(record, "members-");
}

/// Its tree's `Containers`, if it has any.
std::string containers_path(const std::string& record) {
    return beside(record, "containers-");
}

bool is_released(const std::string& record) {
    return io::real_disk().kind(beside(record, released_prefix)) == Disk::Kind::file;
}

/// A line for each: its pid and its start.
void write_processes(const std::string& file, const std::vector<ProcessInfo>& processes) {
    std::string text;
    for (const auto& process : processes) {
        text += fmt::format("{} {}\n", process.pid, process.started);
    }
    if (!file.empty()) {
        io::replace_private_file(file, text);
    }
}

/// Those that still run.
std::vector<ProcessInfo> read_processes(const std::string& file) {
    const auto text = io::read_file(file, mib).value_or("");
    const WallTime written(Duration(io::real_disk().modified(file).value_or(0)));
    std::vector<ProcessInfo> processes;
    for (const auto line : split(text, "\n")) {
        auto process =
            inspect_process(parse_integer<pid_t>(line.substr(0, line.find(' '))).value_or(0));
        // One that is younger than the file is of a later boot, which counts from 0 again.
        if (process && line == fmt::format("{} {}", process->pid, process->started) &&
            std::chrono::system_clock::now() - age_of(*process) <= written + 1s) {
            processes.push_back(std::move(*process));
        }
    }
    return processes;
}

/// Of a supervisor in another pid namespace we can tell nothing.
bool has_lost_supervisor(std::string_view marker) {
    const auto parts = split(marker, ".");
    if (parts.size() != 4 || parts[0] != pid_space()) {
        return false;
    }
    const auto supervisor = inspect_process(parse_integer<pid_t>(parts[1]).value_or(0));
    return !supervisor || supervisor->is_exiting || std::to_string(supervisor->started) != parts[2];
}

Strings abandoned_markers(const std::string& runtime_folder) {
    Strings markers;
    for (const auto& name : io::list_folder(runtime_folder)) {
        auto marker = name.starts_with(record_prefix) ? name.substr(record_prefix.size()) : "";
        if (has_lost_supervisor(marker)) {
            markers.push_back(std::move(marker));
        }
    }
    return markers;
}

std::vector<ProcessInfo> find_leftovers(const std::string& record, const std::string& marker,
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
    std::vector<ProcessInfo> leftovers;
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
    helpers.note_server(policy.group, policy.group);
    helpers.spare_if_used(find_leftovers(record, marker, policy), Clock::now());
    return helpers;
}

Event cleanup_failed(std::string text) {
    return {.kind = Event::Kind::cleanup_failed,
            .reason = Reason::unkillable,
            .severity = Severity::warning,
            .text = std::move(text)};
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
        constexpr auto failed = Containers::Outcome::failed;
        return Containers::event(failed, containers.describe(failed));
    }
    const auto order = keeper::Order::expect_no_successor;
    send(lifeline.get(), &order, sizeof order, MSG_NOSIGNAL);
    const Instant deadline = Clock::now() + (2 * longest_wait);
    keeper::Report report;
    while (io::await(lifeline, io::Readiness::readable, deadline)) {
        const auto count = read(lifeline.get(), &report, sizeof report);
        if (count == sizeof report && report.kind == Kind::stopped_containers) {
            return Containers::event(static_cast<Containers::Outcome>(report.value),
                                     report.text.data());
        }
        if (count == 0 ||
            (count < 0 && errno != ECONNRESET)) {  // a reset precedes the last reports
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
            events.push_back(
                cleanup_failed("a server of an earlier mcpvisor is still being ended"));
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
    std::vector<ProcessInfo> spared;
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
            events.push_back(
                cleanup_failed("a process left by an earlier mcpvisor outlives SIGKILL"));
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
        unlink(containers_path(path).c_str());
    }
    // The record stays for a later sweep, as nobody else will end them.
    spared.empty() ? remove_record(path) : note_released(path, spared);
}

}  // namespace

std::string new_marker() {
    static const auto supervisor =
        fmt::format("{}.{}.{}", pid_space(), getpid(),
                    inspect_process(getpid()).value_or(ProcessInfo{}).started);
    static std::uint64_t trees = 0;
    return fmt::format("{}.{}", supervisor, ++trees);
}

std::string record_path(const std::string& runtime_folder, const std::string& marker) {
    return runtime_folder.empty() || getpid() == 1 ? "" : record_file(runtime_folder, marker);
}

std::string mailbox_path(const std::string& record) {
    return beside(record, "mailbox-");
}

void note_members(const std::string& record, const std::vector<ProcessInfo>& members) {
    write_processes(members_path(record), members);
}

std::vector<ProcessInfo> recall_members(const std::string& record) {
    return read_processes(members_path(record));
}

void note_released(const std::string& record, const std::vector<ProcessInfo>& spared) {
    write_processes(beside(record, released_prefix), spared);
}

std::vector<ProcessInfo> recall_spared_beside(const std::string& record) {
    const std::string folder(record.empty() ? "" : path::parent(record));
    std::vector<ProcessInfo> spared;
    for (const auto& name : io::list_folder(folder)) {
        if (name.starts_with(released_prefix)) {
            std::ranges::move(read_processes(path::join(folder, name)), std::back_inserter(spared));
        }
    }
    return spared;
}

std::optional<Containers> recall_containers(const std::string& record) {
    return Containers::parse(io::read_file(containers_path(record), mib).value_or(""));
}

void remove_record(const std::string& record) {
    for (const auto& file :
         {mailbox_path(record), members_path(record), containers_path(record),
          beside(record, released_prefix), beside(record, claim_prefix), record}) {
        unlink(file.c_str());
    }
}

TreeRecord::TreeRecord(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    flock(file_.get(), LOCK_EX);
}

void TreeRecord::write(const KillPolicy& policy) const {
    lseek(file_.get(), 0, SEEK_SET);
    std::ignore = ftruncate(file_.get(), 0);
    io::write_all(file_.get(), policy.serialize());
}

void TreeRecord::write(const Containers& containers) const {
    if (file_) {
        io::replace_private_file(containers_path(path_), containers.serialize());
    }
}

void TreeRecord::release() const {
    if (!is_released(path_)) {
        note_released(path_, {});
    }
}

void TreeRecord::claim(const std::string& claim) {
    if (claim_ || claim.empty()) {
        return;
    }
    // It counts while it is locked, so a killed keeper keeps nobody waiting.
    claim_ = io::Fd(open(beside(path_, claim_prefix).c_str(),
                         O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    io::write_all(claim_.get(), claim);
    flock(claim_.get(), LOCK_EX);
}

bool TreeRecord::is_claimed_by_another(const std::string& claim) const {
    if (!file_ || claim.empty()) {
        return false;
    }
    const std::string folder(path::parent(path_));
    return std::ranges::any_of(io::list_folder(folder), [&](const std::string& name) {
        const auto file = path::join(folder, name);
        if (!name.starts_with(claim_prefix) || io::read_file(file, kib) != claim) {
            return false;
        }
        const io::Fd theirs(open(file.c_str(), O_RDONLY | O_CLOEXEC));
        return theirs && flock(theirs.get(), LOCK_SH | LOCK_NB) != 0;
    });
}

void TreeRecord::forget_containers() {
    unlink(containers_path(path_).c_str());
    unlink(beside(path_, claim_prefix).c_str());
    claim_ = {};
}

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
