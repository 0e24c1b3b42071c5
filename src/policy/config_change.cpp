#include "mcpvisor/policy/config_change.hpp"

#include <algorithm>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/environment.hpp"

namespace mcpvisor::policy {
namespace {

/// Whether one who asks for `wanted` may be given a server that runs `given`.
bool will_do(const config::Definition& given, const config::Definition& wanted, const Disk& disk) {
    return given == wanted || (config::are_one_single(given, wanted, disk) &&
                               config::conflicting_variables(given, wanted).empty());
}

bool accepts(const ConfigReader& reader, const config::Definition& given, const Disk& disk) {
    return reader.wanted && reader.wanted->settings == given.settings &&
           will_do(given, *reader.wanted, disk);
}

bool are_variants(const ServerView& a, const ServerView& b, const Disk& disk) {
    return a.definition.name == b.definition.name &&
           (a.workspace == b.workspace || config::are_one_single(a.definition, b.definition, disk));
}

}  // namespace

std::optional<std::size_t> find_server(const config::Definition& wanted, std::string_view workspace,
                                       ServerViews servers, const Disk& disk) {
    const bool is_single = wanted.settings.share == config::Share::single;
    const auto found = std::ranges::find_if(servers, [&](const ServerView& server) {
        // A single server can't start again once the folder of its first caller is gone.
        const bool is_homeless = server.definition.cwd != wanted.cwd && !server.has_sessions &&
                                 disk.kind(server.definition.cwd) == Disk::Kind::missing;
        return ((is_single && !is_homeless) || server.workspace == workspace) &&
               will_do(server.definition, wanted, disk);
    });
    return found == servers.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - servers.begin());
}

ClaimPlan plan_claim(const ServerView& server, ServerViews others, const Disk& disk) {
    ClaimPlan plan;
    for (std::size_t at = 0; at < others.size() && !server.has_process; ++at) {
        const ServerView& other = others[at];
        if (other.has_sessions &&
            config::are_one_single(other.definition, server.definition, disk)) {
            return {.conflict = config::conflicting_variables(other.definition, server.definition)};
        }
        if (other.has_process && !other.has_sessions && are_variants(other, server, disk)) {
            plan.displaced.push_back(at);
        }
    }
    return plan;
}

bool may_start_kept(const ServerView& server, ServerViews others, const Disk& disk) {
    const auto is_active = [](const ServerView& one) {
        return one.has_sessions || one.has_process;
    };
    return !is_active(server) && std::ranges::none_of(others, [&](const ServerView& other) {
        return is_active(other) && are_variants(other, server, disk);
    });
}

ConfigChangePlan plan_config_change(const config::Definition& running,
                                    std::span<const ConfigReader> readers, const Disk& disk) {
    using enum ConfigChangePlan::Action;
    ensure(!readers.empty());
    if (const auto content =
            std::ranges::find(readers, std::optional(running), &ConfigReader::wanted);
        content != readers.end()) {
        ConfigChangePlan plan{keep, static_cast<std::size_t>(content - readers.begin())};
        for (std::size_t at = 0; at < readers.size(); ++at) {
            // A single server will do for many definitions, so only an exact match shows that the
            // entry which it came from is unchanged.
            const ConfigReader& reader = readers[at];
            if (reader.shares_origin ? reader.wanted != running : !accepts(reader, running, disk)) {
                plan.leaving.push_back(at);
            }
        }
        return plan;
    }
    const auto& next = readers.front().wanted;
    if (!next) {
        return {remove};
    }
    const auto agrees = [&](const ConfigReader& reader) { return accepts(reader, *next, disk); };
    const bool stay_together =
        next->settings.share == running.settings.share && std::ranges::all_of(readers, agrees);
    if (!stay_together) {
        return {replace};
    }
    auto retimed = running;
    retimed.settings.sleep_after = next->settings.sleep_after;
    retimed.settings.recheck = next->settings.recheck;
    return {retimed == *next ? retime : redefine};
}

Retention plan_retention(bool was_registered, bool is_registered, bool has_sessions) {
    if (was_registered == is_registered) {
        return Retention::unchanged;
    }
    if (is_registered) {
        return Retention::keep;
    }
    return has_sessions ? Retention::release : Retention::stop;
}

}  // namespace mcpvisor::policy
