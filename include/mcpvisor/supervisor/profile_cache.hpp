#pragma once

#include <string>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/profile_store.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

/// One command's observations and profiles in the user's cache folder. mcpvisor(7) has the format.
class ProfileCache final : public policy::ProfileStore {
public:
    /// All of them outlive it, and may change.
    ProfileCache(const config::Definition& definition, const Watcher& watcher,
                 const secrets::Redactor& redactor, const Environment& own_environment)
        : definition_(definition),
          watcher_(watcher),
          redactor_(redactor),
          own_environment_(own_environment) {}

    policy::Inputs inputs() override;
    policy::Package package(const std::vector<Strings>& command_lines) override;
    void load(const Visit& visit) override;
    std::optional<routing::Profile> read(Digest identity) override;
    std::string save(const policy::Observation& observation,
                     const routing::Profile* profile) override;
    void remove(Digest identity) override;
    std::unique_ptr<Turn> take_turn() override;
    bool is_being_listed() override;

    /// Makes that true for as long as the result is kept and renewed. Null if it is true already.
    std::unique_ptr<Turn> announce_listing();
    /// Whether the command may be started with no client. It may once an hour, unless that gives a
    /// profile, as each try may open a login tab.
    bool spend_lister();

private:
    /// Empty if there is no place for it.
    std::string folder() const;
    /// How its files' names begin.
    std::string prefix() const;
    std::string file_of(Digest identity) const;
    /// One that is no profile.
    std::string own_file(std::string_view name) const;

    const config::Definition& definition_;
    const Watcher& watcher_;
    const secrets::Redactor& redactor_;
    const Environment& own_environment_;
};

}  // namespace mcpvisor::supervisor
