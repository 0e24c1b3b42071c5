#include "mcpvisor/policy/process_pool.hpp"

namespace mcpvisor::policy {

Signature signature_of(const mcp::Message& first_request, bool has_workspace) {
    if (first_request.method != mcp::Method::initialize) {
        return {.era = first_request.era()};
    }
    const auto capabilities = json::member(first_request.body, "capabilities");
    return {.version = json::unquote(json::member(first_request.body, "protocolVersion")),
            .capabilities = json::canonical(capabilities),
            .is_private = !has_workspace && !json::member(capabilities, "roots").empty()};
}

OldFolder plan_for_old_folder(const config::Settings& settings, const Usage& usage) {
    if (usage.clients == 0) {
        return OldFolder::retire;
    }
    return settings.share == config::Share::single ? OldFolder::restart
                                                   : OldFolder::leave_to_its_clients;
}

Placement ProcessPool::place(const Signature& signature, Instant now) const {
    using enum Placement::Kind;
    const bool is_single = settings_.share == config::Share::single;
    const bool is_shared = (settings_.share == config::Share::workspace && !signature.is_private) ||
                           signature.is_stateless;
    const auto fits = [&](const InstanceStatus& instance) {
        const auto& theirs = instance.usage.signature;
        if (!theirs) {
            return false;
        }
        return is_single ? theirs == signature ||
                               (theirs->era == signature.era && !is_unused(instance, now))
                         : theirs == signature && is_shared;
    };
    if (const auto index = first(fits); index < live_.size()) {
        return {join, index};
    }
    // Those who are on a process that nobody has claimed have only probed it.
    const auto is_unclaimed = [&](const InstanceStatus& instance) {
        return !instance.usage.signature && (is_unused(instance, now) || is_shared || is_single);
    };
    if (const auto index = first(is_unclaimed); index < live_.size()) {
        return {join, index};
    }
    return make_room(now);
}

Placement ProcessPool::place_by_roots(const Signature& signature, Digest roots, Instant now) const {
    const auto index = first([&](const InstanceStatus& instance) {
        return instance.usage.signature == signature && instance.roots == roots;
    });
    const bool is_shared = settings_.share == config::Share::workspace && !signature.is_private;
    return is_shared && index < live_.size() ? Placement{Placement::Kind::join, index}
                                             : make_room(now);
}

bool ProcessPool::is_unused(const InstanceStatus& instance, Instant now) const {
    return instance.usage.clients == 0 &&
           (settings_.share == config::Share::single || now >= instance.usage.reserved_until);
}

Placement ProcessPool::make_room(Instant now) const {
    using enum Placement::Kind;
    const auto index = first([&](const auto& instance) { return is_unused(instance, now); });
    if (index < live_.size()) {
        return {replace, index};
    }
    if (settings_.share == config::Share::single && !live_.empty()) {
        return {wrong_era};
    }
    return {live_.size() < most_processes ? add : full};
}

Placement ProcessPool::place_probe(const Signature& signature, bool lacks_discovery,
                                   Instant now) const {
    using enum Placement::Kind;
    const Placement placement = place(signature, now);
    if (placement.kind == join || live_.empty()) {
        return placement;
    }
    if (lacks_discovery) {
        return {no_discovery};
    }
    if (placement.kind != replace || !live_[placement.index].usage.has_had_client) {
        return placement;
    }
    if (settings_.share == config::Share::single) {
        return {wrong_era};
    }
    return live_.size() < most_processes ? Placement{add} : placement;
}

Instant ProcessPool::expiry(std::size_t index, bool is_kept) const {
    const InstanceStatus& instance = live_[index];
    const Usage& usage = instance.usage;
    // A slow first start is seen through, so that a client that tries again finds it done.
    if (usage.sessions > 0 || instance.is_greeting) {
        return never;
    }
    const auto signature = usage.signature.value_or(Signature{});
    const bool is_only_probed = !usage.signature && usage.has_had_client;
    const bool is_reusable = (settings_.share != config::Share::session && !signature.is_private) ||
                             signature.is_stateless || is_only_probed;
    // One that was a client's own is of no use to the next, except to remember a stop.
    if (is_kept && live_.size() == 1 &&
        (is_reusable || !usage.has_had_client || instance.is_held_down)) {
        return never;
    }
    const Instant since =
        std::max(usage.unused_since, instance.ready_at == never ? Instant{} : instance.ready_at);
    return is_reusable ? std::max(since + settings_.linger, usage.reserved_until) : since;
}

}  // namespace mcpvisor::policy
