#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mcpvisor/base/disk.hpp"
#include "mcpvisor/config/definition.hpp"

// Which of the daemon's servers a caller gets, and what an edit to a config file does to one.
//
// Callers with different environments get different servers for one entry. These are its variants:
// one that nobody uses gives way to one that a client wants, and comes back when that has gone.
//
// A plan names things by their place in the list that it was made from. The disk only tells which
// of a command's words are files.
namespace mcpvisor::policy {

/// A server that isn't being shut down, at the moment of asking.
struct ServerView {
    const config::Definition& definition;
    std::string_view workspace;
    bool has_sessions = false;
    bool has_process = false;
};

using ServerViews = std::span<const ServerView>;

/// The server for a caller who asks for `wanted`. Nothing if one must be made.
std::optional<std::size_t> find_server(const config::Definition& wanted, std::string_view workspace,
                                       ServerViews servers, const Disk& disk);

struct ClaimPlan {
    /// If set, the client is refused: the one process allowed is in use with these variables set
    /// otherwise.
    std::optional<Strings> conflict{};
    /// The unused variants whose processes stop.
    std::vector<std::size_t> displaced{};
};

/// What it takes to give a client `server`. `others` doesn't include it.
ClaimPlan plan_claim(const ServerView& server, ServerViews others, const Disk& disk);

/// Whether a server that is to be kept running starts now. It waits for its variants to end.
bool may_start_kept(const ServerView& server, ServerViews others, const Disk& disk);

/// A session or a registration that has a server by way of config files.
struct ConfigReader {
    /// The entry as it reads it now. Nothing if that is gone, disabled or broken.
    std::optional<config::Definition> wanted;
    /// Whether it reads the files just as the server's origin does.
    bool shares_origin = false;
};

struct ConfigChangePlan {
    enum class Action : std::uint8_t {
        keep,      ///< somebody still wants it as it is
        retime,    ///< only the times of its sleep differ, which no process can tell
        redefine,  ///< restart it under its sessions, with the origin's new definition
        replace,   ///< wind it down, since its sessions may no longer belong together
        remove,    ///< wind it down, since its origin has no usable entry
    };

    Action action;
    /// For `keep`: the reader that is its origin from now on.
    std::size_t origin = 0;
    /// For `keep`: the readers that want something else, which they find on reconnecting.
    std::vector<std::size_t> leaving{};

    bool operator==(const ConfigChangePlan&) const = default;
};

/// The first reader is the origin: the one that `running` was made for.
ConfigChangePlan plan_config_change(const config::Definition& running,
                                    std::span<const ConfigReader> readers, const Disk& disk);

enum class Retention : std::uint8_t {
    unchanged,
    keep,
    release,  ///< it lasts as long as its sessions do
    stop,
};

/// What becomes of a server when the registrations have been gone through again.
Retention plan_retention(bool was_registered, bool is_registered, bool has_sessions);

}  // namespace mcpvisor::policy
