#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mcpvisor/doctor/sources.hpp"

namespace mcpvisor::doctor {

struct Process {
    int parent = 0;
    int session = 0;
    std::string name{};
    Duration age{};
    std::size_t memory = 0;
    bool is_ours = true;  ///< this user's, and open to view; otherwise what follows is unknown

    Strings argv{};
    std::string cwd{};
    Environment environment{};
    std::string input{};              ///< what its stdin is: a path, "pipe:[N]" or "socket:[N]"
    std::set<std::string> written{};  ///< the pipes that it has open for writing
    std::size_t inotify_instances = 0;
    std::size_t inotify_watches = 0;
};

/// Every living process, by pid.
using Census = std::map<int, Process>;

/// A tree of this runtime folder whose supervisor is dead.
struct Leftover {
    std::string record;
    std::vector<int> pids;
    bool has_keeper = false;
};

Finding judge_leftover(const Leftover& leftover, const Census& census,
                       const std::vector<Subject>& subjects);

/// What look like MCP servers that no mcpvisor started, where they have lost their client or run
/// more than once. The pids in `known` are left out.
Findings judge_strangers(const Census& census, const std::set<int>& known,
                         const std::vector<Subject>& subjects, const Disk& disk);

}  // namespace mcpvisor::doctor
