#pragma once

#include <algorithm>
#include <list>
#include <string>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/daemon/catalog.hpp"

namespace mcpvisor::control {

/// The configs and entries that one connection keeps in the daemon.
class Registrations {
public:
    using Registration = daemon::Catalog::Registration;

    /// In place of any of the same files and workspace. Throws if there are too many.
    const Registration& add(daemon::Catalog& catalog, const Strings& files,
                            const config::Context& caller, bool starts) {
        if (all_.size() >= most_registrations) {
            throw Error("too many configs are registered on this connection", "remove some");
        }
        // The new one comes first, so that a server that both have never goes unregistered.
        const auto& added =
            all_.emplace_front(catalog, catalog.files().open(files, caller), starts);
        all_.remove_if([&](const Registration& other) {
            return &other != &added && is_of(other, files, added.source().context.workspace);
        });
        return added;
    }

    /// Keeps one entry running, unless it does so already.
    void hold(daemon::Catalog& catalog, const daemon::SourcePtr& source, const std::string& name) {
        const auto has_it = [&](const Registration& registration) {
            return registration.only().value_or(name) == name &&
                   is_of(registration, source->files, source->context.workspace);
        };
        if (source && all_.size() < most_registrations && std::ranges::none_of(all_, has_it)) {
            all_.emplace_back(catalog, source, true, name);
        }
    }

    /// Returns false if there was none.
    bool remove(const Strings& files, const std::string& workspace) {
        const auto is_it = [&](const Registration& one) { return is_of(one, files, workspace); };
        return all_.remove_if(is_it) > 0;
    }

    bool empty() const { return all_.empty(); }

private:
    static constexpr std::size_t most_registrations = 256;

    static bool is_of(const Registration& registration, const Strings& files,
                      const std::string& workspace) {
        return registration.source().files == files &&
               registration.source().context.workspace == workspace;
    }

    std::list<Registration> all_;
};

}  // namespace mcpvisor::control
