#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/io/loop.hpp"
#include "mcpvisor/policy/release_record.hpp"

namespace mcpvisor::supervisor {

/// The package that a definition launches as things are now, and its record in the user's cache
/// folder. What can't be stored or read is only a lost saving.
class ReleaseStore {
public:
    /// Nothing for any other command, with `keepLauncher`, or with no place for a record.
    static std::optional<ReleaseStore> open(const config::Definition& definition,
                                            const Environment& own_environment);

    const command::PackageLaunch& package() const { return *package_; }
    /// Tells the user's entries for one package apart.
    Digest entry() const { return entry_; }
    /// As that entry sees it. Empty if the launcher would not run what it has.
    policy::ReleaseRecord load() const;
    /// Saves what `change` makes of the latest record, and returns that.
    policy::ReleaseRecord amend(const std::function<void(policy::ReleaseRecord&)>& change) const;
    /// Keeps the record from expiring, and removes what is spent and unused, on another thread.
    void tidy(io::Scope scope) const;
    /// For the one window that asks the registry.
    std::string lease_file() const { return file_ + ".lock"; }

private:
    ReleaseStore(std::shared_ptr<const command::PackageLaunch> package, std::string file,
                 Digest entry)
        : package_(std::move(package)), file_(std::move(file)), entry_(entry) {}

    std::shared_ptr<const command::PackageLaunch> package_;
    std::string file_;
    Digest entry_;
};

}  // namespace mcpvisor::supervisor
