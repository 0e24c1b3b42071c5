#include "registrations.hpp"

#include <algorithm>

#include "mcpvisor/base/error.hpp"

namespace mcpvisor::control {
namespace {

using Registration = Registrations::Registration;

constexpr std::size_t most_registrations = 256;

bool is_of(const Registration& registration, const Strings& files, const std::string& workspace) {
    return registration.source().files == files &&
           registration.source().context.workspace == workspace;
}

}  // namespace

const Registration& Registrations::add(daemon::Catalog& catalog, const Strings& files,
                                       const config::Context& caller, bool starts) {
    if (all_.size() >= most_registrations) {
        throw Error("too many configs are registered on this connection", "remove some");
    }
    // The new one comes first, so that a server that both have never goes unregistered.
    const auto& added = all_.emplace_front(catalog, catalog.files().open(files, caller), starts);
    all_.remove_if([&](const Registration& other) {
        return &other != &added && is_of(other, files, added.source().context.workspace);
    });
    return added;
}

void Registrations::hold(daemon::Catalog& catalog, const daemon::SourcePtr& source,
                         const std::string& name) {
    const auto has_it = [&](const Registration& registration) {
        return registration.only().value_or(name) == name &&
               is_of(registration, source->files, source->context.workspace);
    };
    if (source && all_.size() < most_registrations && std::ranges::none_of(all_, has_it)) {
        all_.emplace_back(catalog, source, true, name);
    }
}

bool Registrations::remove(const Strings& files, const std::string& workspace) {
    return all_.remove_if([&](const Registration& one) { return is_of(one, files, workspace); }) >
           0;
}

}  // namespace mcpvisor::control
