#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"

// The facts about this machine that `doctor` judges. Nothing here disturbs another process.
namespace mcpvisor::platform {

/// One row of the table.
struct ListedProcess {
    enum class Input : std::uint8_t { pipe, socket, terminal, other };

    Pid parent = 0;
    Pid session = 0;
    std::string name{};
    Duration age{};
    std::size_t memory = 0;
    bool is_ours = true;  ///< this user's, and open to view; otherwise what follows is unknown

    Strings argv{};
    std::string cwd{};
    Environment environment{};
    std::string input{};              ///< the system's name for its stdin
    std::set<std::string> written{};  ///< those of the pipes that it has open for writing
    std::size_t inotify_instances = 0;
    std::size_t inotify_watches = 0;

    Input input_kind() const;
};

/// Every living process, by pid.
using ProcessTable = std::map<Pid, ListedProcess>;

/// On what one user may hold of `EventQueue`s, and of watches in them.
struct WatchLimits {
    struct Limit {
        std::size_t most = 0;     ///< 0 if it isn't known
        bool is_reached = false;  ///< we asked for one more, and were refused
    };

    Limit instances;
    Limit watches;
};

/// Where this build, on this machine, falls short of the promises.
struct Limits {
    std::string_view back_end;
    bool holds_every_descendant = false;
    Strings texts{};
};

/// The file that a supervisor runs, beside the one that we do.
enum class ProgramAge : std::uint8_t { current, older, replaced };

ProcessTable read_process_table();
WatchLimits watch_limits();
Limits limits_in(const std::string& folder);
/// Whether another file has taken the place of the binary that it runs. It reads neither.
bool is_program_replaced(Pid pid);
ProgramAge compare_program(Pid pid);

}  // namespace mcpvisor::platform
