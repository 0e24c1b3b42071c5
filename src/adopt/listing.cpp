#include "listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/watch/plan.hpp"
#include "own_program.hpp"
#include "survey.hpp"

namespace mcpvisor::adopt {
namespace {

void add_if_any(json::Value& object, const char* key, const std::string& text) {
    if (!text.empty()) {
        object[key] = printable(text);
    }
}

std::string_view scope_of(const FoundFile& found) {
    return found.scope == config::Scope::user ? "user" : "project";
}

json::Value config_as_json(const FoundFile& found) {
    json::Value object{{"client", found.client},
                       {"scope", scope_of(found)},
                       {"file", printable(found.file)},
                       {"servers", entries_as_json(found.entries)}};
    add_if_any(object, "problem", found.problem);
    return object;
}

std::string config_as_text(const FoundFile& found) {
    const auto heading = fmt::format("{} ({}{}{})\n", printable(found.file), found.client,
                                     found.client.empty() ? "" : ", ", scope_of(found));
    if (!found.problem.empty()) {
        return fmt::format("{}  error: {}\n", heading, printable(found.problem));
    }
    return heading + (found.entries.empty() ? "  no servers\n" : list_entries(found.entries));
}

/// Of an entry that could have a prefix; empty for any other.
std::string remark_by(const Reach& reach, const FoundFile& found, const ClientEntry& entry) {
    if (entry.state != EntryState::direct) {
        return {};
    }
    const auto row = std::ranges::find_if(reach.unsupervised, [&](const auto& one) {
        return one.file == found.file && one.name == entry.title();
    });
    return row == reach.unsupervised.end() ? "supervised by the hook"
                                           : "not supervised: " + row->reason;
}

std::string remark_on(const ClientEntry& entry) {
    if (!entry.remark.empty()) {
        return entry.remark;
    }
    if (!entry.reason.empty()) {
        return "left alone: " + entry.reason;
    }
    if (!entry.is_adopted()) {
        return "not supervised";
    }
    const auto& settings = entry.definition.settings;
    const auto watched = what_is_watched(entry);
    return fmt::format("{}{}{}{}{}", entry.state == EntryState::run ? "supervised" : "shared",
                       settings.lazy ? ", lazy" : "", settings.dev ? ", dev" : "",
                       watched.empty() ? "" : ", ", watched);
}

}  // namespace

std::string what_is_watched(const ClientEntry& entry) {
    const Disk& disk = io::real_disk();
    try {
        const auto inference = watch::infer(entry.definition, disk);
        const auto plan = watch::plan_for(entry.definition, inference, disk);
        if (!plan) {
            return inference.awaits_look && !entry.definition.settings.watch
                       ? "watching what it turns out to run"
                       : "";
        }
        const auto hint = entry.definition.settings.dev
                              ? ""
                              : "; if an agent is writing it, add --dev " + entry.name;
        return entry.redactor.redact("watching " + plan->selection.describe()) + hint;
    } catch (const Error& error) {
        return entry.redactor.redact(error.what());
    }
}

std::string list_client_configs(const config::Context& context, bool as_json) {
    auto files = find_files(context);
    const auto reach = reach_of(files, context);
    std::erase_if(files, [&](const FoundFile& found) {
        return !found.is_here && (as_json || !found.has_adopted_entry());
    });
    if (as_json) {
        auto objects = json::Value::array();
        std::ranges::transform(files, std::back_inserter(objects), config_as_json);
        return json::write({{"configs", objects}, {"unsupervised", reach.json()}}) + '\n';
    }
    std::string text(files.empty() ? no_config_found : "");
    Strings listed;
    for (auto& found : files) {
        listed.push_back(found.file);
        for (auto& entry : found.entries) {
            entry.remark = remark_by(reach, found, entry);
        }
        text += config_as_text(found) + '\n';
    }
    const auto has_eager_server = [](const FoundFile& found) {
        return std::ranges::any_of(found.entries, &ClientEntry::is_adopted_but_eager);
    };
    text += reach.text(listed);
    if (!contains(text, "--all --lazy") && std::ranges::any_of(files, has_eager_server)) {
        text += fmt::format("To start each server only when it is called: {} adopt --all --lazy\n",
                            own_command(context));
    }
    return text;
}

std::map<std::string, std::string> entry_states(const std::string& file,
                                                const config::Context& context) {
    std::map<std::string, std::string> states;
    const Disk& disk = io::real_disk();
    const ClientFile content(file, config::read_config(file, disk), context, disk);
    for (const Launch& launch : content.launches()) {
        states[launch.entry.name] = name_of(launch.entry.state);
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
