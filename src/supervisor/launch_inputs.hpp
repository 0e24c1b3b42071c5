#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/process.hpp"
#include "mcpvisor/command/target.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/observation.hpp"
#include "mcpvisor/secrets/redactor.hpp"

namespace mcpvisor::supervisor {

/// Reads what a server's answers may depend on, from its definition and the disk. What lies in its
/// folder is named from there, so that it is the same in another checkout.
class LaunchInputs {
public:
    /// The watcher accounts for the user's own code, if it `is_watched`.
    LaunchInputs(const config::Definition& definition, bool is_watched);

    /// Of its words. All launches with the same learn from one another.
    static Digest command(const config::Definition& definition);

    policy::Inputs all() const;
    secrets::Secrets secrets_in_files() const;
    policy::Package package(const std::vector<ProcessView>& tree) const;
    /// Of one path in a package, as it is now. Nothing if it tells us nothing any more.
    std::optional<Digest> release(const std::string& code) const;

private:
    Environment variables() const;
    void add_variables(policy::Inputs& inputs) const;
    /// Each with whether it is a secret as a whole.
    std::map<std::string, bool> named_files(const Strings& code) const;
    Strings unwatched(const Strings& code) const;

    const config::Definition& definition_;
    command::Command launch_;
    bool is_watched_;
};

}  // namespace mcpvisor::supervisor
