#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/command/target.hpp"
#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/observation.hpp"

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
    policy::Package package(const std::vector<Strings>& command_lines) const;
    /// Of one path in a package, as it is now. Nothing if it tells us nothing any more.
    std::optional<Digest> release(const std::string& code) const;

private:
    void add_variables(policy::Inputs& inputs) const;
    void add_files(const Strings& code, policy::Inputs& inputs) const;
    Strings code_of(Strings words) const;

    const config::Definition& definition_;
    command::Command launch_;
    bool is_watched_;
};

}  // namespace mcpvisor::supervisor
