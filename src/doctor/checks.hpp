#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "mcpvisor/telemetry/failures.hpp"
#include "sources.hpp"

// What doctor makes of the facts. None of these runs or changes anything.
namespace mcpvisor::doctor {

// An entry: entries.cpp.

/// What can be told of an entry without running it. `obstacle` is why a supervisor would refuse to
/// launch it, and `environment` is the user's.
Findings judge_entry(const Subject& subject, const std::optional<Error>& obstacle,
                     const Environment& environment, const Disk& disk);

/// Of one that runs a container, also behind `sudo`, `env` or `sh -c`: containers.cpp.
Findings judge_container(const config::Entry& entry);

// What the running supervisors say of themselves: supervisors.cpp.

/// A socket in the runtime folder, and whoever listens there.
struct Socket {
    enum class State : std::uint8_t { stale, silent, answering };

    std::string path;
    bool is_daemons = false;
    State state = State::stale;
    int pid = 0;
    std::string status{};  ///< its answer to `status`
    platform::ProgramAge program = platform::ProgramAge::current;
    std::optional<Failure> refusal{};  ///< the error that it gave instead
};

Findings judge_socket(const Socket& socket, std::string_view own_version);

/// But for those that the `report` has fresher news of. Each is only a warning, as it may have been
/// put right since.
Findings judge_failed_starts(std::vector<telemetry::FailedStart> failures, const Report& report,
                             WallTime now);

// What the table of this machine's processes shows: processes.cpp.

inline bool is_run_by_hand(const platform::ListedProcess& process) {
    return process.input_kind() == platform::ListedProcess::Input::terminal;
}

/// The server that `words`, which are all or the last of its own, stand for.
config::Definition definition_in(const platform::ListedProcess& process, const Strings& words);

/// The name of the MCP server that a process seems to be; empty if it seems to be none. It is one
/// if it runs an entry's command, or code that has "mcp" in its name.
std::string recognise(const platform::ListedProcess& process, const std::vector<Subject>& subjects,
                      const Disk& disk);

/// Its command line, cut short and with secrets masked.
std::string show_command(const platform::ListedProcess& process,
                         const std::vector<Subject>& subjects);

Finding judge_leftover(const platform::Leftover& leftover, const platform::ProcessTable& processes,
                       const std::vector<Subject>& subjects);

/// What look like MCP servers that no mcpvisor started, where they have lost their client or run
/// more than once. The pids in `known` are left out.
Findings judge_unsupervised(const platform::ProcessTable& processes, const std::set<int>& known,
                            const std::vector<Subject>& subjects, const Disk& disk);

Findings judge_inotify(const platform::WatchLimits& limits,
                       const platform::ProcessTable& processes);

// The entries beside the sessions that clients have started from them: sessions.cpp.

/// Each `run` or `connect` that was launched from an adopted entry which has since been edited.
Findings judge_edited_entries(const std::vector<Socket>& sockets,
                              const platform::ProcessTable& processes, SourceFinder& finder,
                              const Disk& disk);

}  // namespace mcpvisor::doctor
