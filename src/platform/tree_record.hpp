#pragma once

#include <optional>
#include <string>

#include "containers.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/kill_policy.hpp"

// Each tree has a marker that names its supervisor, and a record file of that name in the runtime
// folder. The keeper locks the record while it lives and removes it when the tree is dead. So a
// record that is unlocked, and whose supervisor is gone, stands for a tree that nobody will end.
namespace mcpvisor::platform {

/// A marker that no other tree on this machine has.
std::string new_marker();
/// Those of the folder's records whose supervisors are gone.
Strings abandoned_markers(const std::string& runtime_folder);
std::string record_file(const std::string& runtime_folder, const std::string& marker);
/// The same for a new tree: empty if there is no runtime folder, and for pid 1, whose trees the
/// kernel ends with it.
std::string record_path(const std::string& runtime_folder, const std::string& marker);

/// Beside a record: its tree's `Mailbox`, if that is on disk. Empty if `record` is.
std::string mailbox_path(const std::string& record);
/// For a keeper whose tree wouldn't fall to anyone: leaves its members beside the record, for
/// whoever has to finish the job.
void note_members(const std::string& record, const Processes& members);
/// Those of them that still run.
Processes recall_members(const std::string& record);
/// For a keeper that stays on after its server, and that nobody need wait for: says so beside the
/// record, with the helpers that it has spared.
void note_released(const std::string& record, const Processes& spared);
bool is_released(const std::string& record);
/// What the keepers of all records in that one's folder have spared so.
Processes recall_spared_beside(const std::string& record);
/// What its keeper knew of them.
std::optional<Containers> recall_containers(const std::string& record);
void forget_containers(const std::string& record);
/// With the files beside it.
void remove_record(const std::string& record);

/// The keeper's hold on a record. Failing to make one costs only the sweep.
class TreeRecord {
public:
    explicit TreeRecord(std::string path);

    void write(const KillPolicy& policy) const;
    void write(const Containers& containers) const;
    const std::string& path() const { return path_; }
    /// Says that no sweep need wait for the keeper, which only has containers left to stop.
    void release() const;

    /// Says that containers with this claim are being stopped, until they are forgotten.
    void claim(const std::string& claim);
    bool is_claimed_by_another(const std::string& claim) const;
    void forget_containers();

private:
    std::string path_;
    io::Fd file_;
    std::string claim_path_;
    io::Fd claim_;
};

}  // namespace mcpvisor::platform
