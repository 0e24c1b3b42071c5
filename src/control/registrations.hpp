#pragma once

#include <list>
#include <string>

#include "mcpvisor/daemon/catalog.hpp"

namespace mcpvisor::control {

/// The configs and entries that one connection keeps in the daemon.
class Registrations {
public:
    using Registration = daemon::Catalog::Registration;

    /// In place of any of the same files and workspace. Throws if there are too many.
    const Registration& add(daemon::Catalog& catalog, const Strings& files,
                            const config::Context& caller, bool starts);
    /// Keeps one entry running, unless it does so already.
    void hold(daemon::Catalog& catalog, const daemon::SourcePtr& source, const std::string& name);
    /// Returns false if there was none.
    bool remove(const Strings& files, const std::string& workspace);
    bool empty() const { return all_.empty(); }

private:
    std::list<Registration> all_;
};

}  // namespace mcpvisor::control
