#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/kill_policy.hpp"

// What this module asks of its back end: native/, on the calls that only Linux has, or portable/,
// which does without them.
namespace mcpvisor::platform {

class Reaper;

/// Finds the processes of one tree, less those that the policy spares. Parents come first.
class Lineage : Pinned {
public:
    /// What tells a tree's processes from strangers.
    struct Marks {
        ProcessInfo keeper;
        std::string marker;
        std::string record;
        std::uint64_t errors = 0;  ///< its stderr, as `pipe_of` names it
    };

    static std::unique_ptr<Lineage> of(Marks marks);
    virtual ~Lineage() = default;

    virtual void note_server(pid_t server) = 0;

    /// How often a keeper that has nothing else to do must call `look`; -1 for never.
    virtual int look_interval_ms() const = 0;
    /// In the keeper: whether anything may be left.
    virtual bool look(const KillPolicy& policy, bool has_children) = 0;
    /// In the keeper: what has yet to go. Nothing, rather than an empty list, if that is certain.
    virtual std::optional<Processes> survivors(const KillPolicy& policy) = 0;

    /// In the supervisor, while the keeper lives.
    virtual Processes members(const KillPolicy& policy) = 0;
    /// In the supervisor, once the keeper has done its job.
    virtual void note_spared(const KillPolicy& policy, Reaper& reaper) = 0;
    /// In the supervisor, once the keeper has been killed.
    virtual Processes orphans(const KillPolicy& policy, Reaper& reaper) = 0;
};

namespace back_end {

void prepare_process();
/// Has the orphans among our descendants fall to us, if they can. False if that is refused.
bool adopt_orphans();
/// Has the system send us a signal when our parent dies, if it can. False if that is refused.
bool signal_when_orphaned(int signal);
/// Marks every descriptor from 3 up to be closed at exec. False if that can't be done in one call.
bool close_all_on_exec();

/// A private file that the keeper's descendants can open by its path.
struct SharedFile {
    io::Fd fd;
    std::string path;
    std::string our_program;  ///< a path by which they can run this binary
};

/// `place` is used if the file needs one on disk, and is then the caller's to remove.
SharedFile share_file(const std::string& place);

}  // namespace back_end
}  // namespace mcpvisor::platform
