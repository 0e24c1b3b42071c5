#pragma once

#include <string>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/supervisor/watcher.hpp"

namespace mcpvisor::supervisor {

/// One server's profiles in the user's cache folder. mcpvisor(7) has the format.
class ProfileCache final : public policy::ProfileStore {
public:
    /// All of them outlive it, and may change.
    ProfileCache(const config::Definition& definition, const Watcher& watcher,
                 const secrets::Redactor& redactor, const Environment& own_environment)
        : definition_(definition),
          watcher_(watcher),
          redactor_(redactor),
          own_environment_(own_environment) {}

    std::vector<routing::Profile> load() override;
    std::string why_none() override;
    std::string save(const routing::Profile& profile) override;
    void clear() override;

private:
    /// The start of its files' names, with or without the part for its environment.
    std::string prefix(bool has_environment) const;
    Environment keyed_environment() const;
    std::string program_stamp() const;
    Strings files_with(const std::string& prefix) const;

    const config::Definition& definition_;
    const Watcher& watcher_;
    const secrets::Redactor& redactor_;
    const Environment& own_environment_;
};

}  // namespace mcpvisor::supervisor
