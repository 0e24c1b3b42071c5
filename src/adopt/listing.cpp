#include "listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::adopt {
namespace {

struct FoundConfig {
    config::Location location;
    std::vector<ClientEntry> entries{};
    std::string problem{};

    std::string_view scope() const {
        return location.scope == config::Scope::user ? "user" : "project";
    }
};

std::vector<FoundConfig> find_configs(const config::Context& context) {
    std::vector<FoundConfig> configs;
    for (const auto& location : config::find_client_files(context, io::real_disk())) {
        configs.push_back({location});
        try {
            configs.back().entries = client_entries(location.file, context, io::real_disk());
        } catch (const Error& error) {
            configs.back().problem = error.what();
        }
    }
    return configs;
}

void add_if_any(json::Value& object, const char* key, const std::string& text) {
    if (!text.empty()) {
        object[key] = printable(text);
    }
}

json::Value config_as_json(const FoundConfig& found) {
    json::Value object{{"client", found.location.client},
                       {"scope", found.scope()},
                       {"file", printable(found.location.file)},
                       {"servers", entries_as_json(found.entries)}};
    add_if_any(object, "problem", found.problem);
    return object;
}

std::string config_as_text(const FoundConfig& found) {
    const auto heading = fmt::format("{} ({}, {})\n", printable(found.location.file),
                                     found.location.client, found.scope());
    if (!found.problem.empty()) {
        return fmt::format("{}  error: {}\n", heading, printable(found.problem));
    }
    return heading + (found.entries.empty() ? "  no servers\n" : list_entries(found.entries));
}

std::string what_is_watched(const ClientEntry& entry) {
    const Disk& disk = io::real_disk();
    try {
        const auto plan =
            watch::plan_for(entry.definition, watch::infer(entry.definition, disk), disk);
        if (!plan) {
            return "watching nothing";
        }
        const auto hint =
            entry.is_dev ? "" : "; if an agent is writing it, add --dev " + entry.name;
        return entry.redactor.redact("watching " + plan->selection.describe()) + hint;
    } catch (const Error& error) {
        return entry.redactor.redact(error.what());
    }
}

std::string remark_on(const ClientEntry& entry) {
    if (!entry.reason.empty()) {
        return "left alone: " + entry.reason;
    }
    if (!entry.is_adopted()) {
        return "not supervised";
    }
    return fmt::format("{}{}{}, {}", entry.state == EntryState::run ? "supervised" : "shared",
                       entry.is_lazy ? ", lazy" : "", entry.is_dev ? ", dev" : "",
                       what_is_watched(entry));
}

}  // namespace

std::string list_client_configs(const config::Context& context, bool as_json) {
    const auto configs = find_configs(context);
    if (as_json) {
        auto objects = json::Value::array();
        for (const auto& found : configs) {
            objects.push_back(config_as_json(found));
        }
        return json::write({{"configs", objects}}) + '\n';
    }
    if (configs.empty()) {
        return std::string(no_config_found);
    }
    std::string text;
    for (const auto& found : configs) {
        text += config_as_text(found) + '\n';
    }
    return text +
           "To supervise a file's servers: mcpvisor adopt FILE\n"
           "For all of them, each started only when it is called: mcpvisor adopt --all --lazy\n";
}

std::map<std::string, std::string> entry_states(const std::string& file,
                                                const config::Context& context) {
    std::map<std::string, std::string> states;
    for (const auto& entry : client_entries(file, context, io::real_disk())) {
        states[entry.name] = name_of(entry.state);
    }
    return states;
}

std::string list_entries(const std::vector<ClientEntry>& entries) {
    constexpr std::size_t widest_aligned = 30;
    std::size_t width = 1;
    for (const auto& entry : entries) {
        width = std::max(width, std::min(entry.title().size(), widest_aligned));
    }
    std::string text;
    for (const auto& entry : entries) {
        text += printable(fmt::format("  {:{}}  {}", entry.title(), width, remark_on(entry)));
        text += '\n';
    }
    return text;
}

json::Value entries_as_json(const std::vector<ClientEntry>& entries) {
    auto servers = json::Value::array();
    for (const auto& entry : entries) {
        json::Value server{{"name", entry.name}};
        add_if_any(server, "project", entry.project);
        server["state"] = name_of(entry.state);
        add_if_any(server, "reason", entry.reason);
        servers.push_back(std::move(server));
    }
    return servers;
}

}  // namespace mcpvisor::adopt
