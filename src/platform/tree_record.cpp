#include "tree_record.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

constexpr std::string_view record_prefix = "tree-";
constexpr std::string_view members_prefix = "members-";
constexpr std::string_view containers_prefix = "containers-";
constexpr std::string_view released_prefix = "released-";

std::string beside(const std::string& record, std::string_view prefix) {
    return record.empty()
               ? ""
               : path::join(path::parent(record), fmt::format("{}{}", prefix, path::name(record)));
}

/// It counts while it is locked, so a killed keeper keeps nobody waiting. Keepers share the lock.
std::string claim_path(const std::string& record, const std::string& claim) {
    return path::join(path::parent(record), "claim-" + claim);
}

/// Returns whether it is held.
bool remove_unless_held(const std::string& file) {
    const io::Fd claim(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!claim) {
        return false;
    }
    if (flock(claim.get(), LOCK_EX | LOCK_NB) != 0) {
        return true;
    }
    io::remove_file(file);
    return false;
}

/// A line for each: its pid and its start.
void write_processes(const std::string& file, const Processes& processes) {
    std::string text;
    for (const auto& process : processes) {
        text += fmt::format("{} {}\n", process.pid, process.started);
    }
    if (!file.empty()) {
        std::ignore = io::replace_private_file(file, text);
    }
}

/// Those that still run.
Processes read_processes(const std::string& file) {
    const auto text = io::read_file(file, mib).value_or("");
    const WallTime written = io::status_of(file).modified;
    Processes processes;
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

}  // namespace

std::string record_file(const std::string& runtime_folder, const std::string& marker) {
    return path::join(runtime_folder, std::string(record_prefix) + marker);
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

bool is_released(const std::string& record) {
    return io::status_of(beside(record, released_prefix)).kind == Disk::Kind::file;
}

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

void note_members(const std::string& record, const Processes& members) {
    write_processes(beside(record, members_prefix), members);
}

Processes recall_members(const std::string& record) {
    return read_processes(beside(record, members_prefix));
}

void note_released(const std::string& record, const Processes& spared) {
    write_processes(beside(record, released_prefix), spared);
}

Processes recall_spared_beside(const std::string& record) {
    const std::string folder(record.empty() ? "" : path::parent(record));
    Processes spared;
    for (const auto& name : io::list_folder(folder)) {
        if (name.starts_with(released_prefix)) {
            std::ranges::move(read_processes(path::join(folder, name)), std::back_inserter(spared));
        }
    }
    return spared;
}

std::optional<Containers> recall_containers(const std::string& record) {
    return Containers::parse(io::read_file(beside(record, containers_prefix), mib).value_or(""));
}

void forget_containers(const std::string& record) {
    io::remove_file(beside(record, containers_prefix));
}

void remove_record(const std::string& record) {
    for (const auto& file :
         {mailbox_path(record), beside(record, members_prefix), beside(record, containers_prefix),
          beside(record, released_prefix), record}) {
        io::remove_file(file);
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
    io::try_write(file_.get(), policy.serialize());
}

void TreeRecord::write(const Containers& containers) const {
    if (file_) {
        std::ignore =
            io::replace_private_file(beside(path_, containers_prefix), containers.serialize());
    }
}

void TreeRecord::release() const {
    if (!is_released(path_)) {
        note_released(path_, {});
    }
}

void TreeRecord::claim(const std::string& claim) {
    if (!file_ || claim_ || claim.empty()) {
        return;
    }
    claim_path_ = claim_path(path_, claim);
    struct stat status{};
    do {  // again, if it was removed before we had locked it
        claim_ = io::Fd(open(claim_path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR));
    } while (claim_ && flock(claim_.get(), LOCK_SH) == 0 && fstat(claim_.get(), &status) == 0 &&
             status.st_nlink == 0);
}

bool TreeRecord::is_claimed_by_another(const std::string& claim) const {
    return file_ && !claim.empty() && remove_unless_held(claim_path(path_, claim));
}

void TreeRecord::forget_containers() {
    platform::forget_containers(path_);
    claim_ = {};
    remove_unless_held(claim_path_);
}

}  // namespace mcpvisor::platform
