#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/profile_store.hpp"

namespace mcpvisor::supervisor {

/// How a user's windows take turns to start a server that no client waits for. Where there can be
/// no lock, each has its turn at once.
class Turns {
public:
    using Turn = policy::ProfileStore::Turn;

    /// Both outlive it.
    Turns(const config::Definition& definition, const Environment& own_environment)
        : definition_(definition), own_environment_(own_environment) {}

    // Each is null while another has it.

    /// For any command.
    std::unique_ptr<Turn> to_check() const;
    /// This command, for a client that has left.
    std::unique_ptr<Turn> to_list() const;

    bool is_another_listing() const;
    void end_listing() const;
    /// This process has had that turn since before there was a `Turns` for its server.
    void note_own_listing() { is_own_listing_ = true; }

    /// Whether the command may be started with no client. Each try may open a login tab, so it may
    /// only once an hour, unless that has given a profile.
    bool spend_lister() const;
    void refund_lister() const;

private:
    /// Empty if there is no place for it.
    std::string file(std::string_view name) const;
    std::string own_file(std::string_view name) const;

    const config::Definition& definition_;
    const Environment& own_environment_;
    bool is_own_listing_ = false;
};

}  // namespace mcpvisor::supervisor
