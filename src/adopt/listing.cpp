#include "listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "mcpvisor/adopt/adopt.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr Duration patience_with_git = 10s;

/// Those of every project included. Throws an `Error` for a broken file.
std::vector<ClientEntry> client_entries(const std::string& file, const config::Context& context) {
    const Disk& disk = io::real_disk();
    const ClientFile content(file, config::read_config(file, disk), context, disk);
    std::vector<ClientEntry> entries;
    std::ranges::transform(content.launches(), std::back_inserter(entries), &Launch::entry);
    return entries;
}

void add_if_any(json::Value& object, const char* key, const std::string& text) {
    if (!text.empty()) {
        object[key] = printable(text);
    }
}

/// A client's file, and its entries or why it has none.
struct FoundConfig {
    FoundConfig(const config::Location& location, const config::Context& context)
        : client(location.client),
          scope(location.scope == config::Scope::user ? "user" : "project"),
          file(printable(location.file)) {
        try {
            entries = client_entries(location.file, context);
        } catch (const Error& error) {
            problem = error.what();
        }
    }

    json::Value as_json() const {
        json::Value object{{"client", client},
                           {"scope", scope},
                           {"file", file},
                           {"servers", entries_as_json(entries)}};
        add_if_any(object, "problem", problem);
        return object;
    }

    std::string as_text() const {
        const auto heading = fmt::format("{} ({}, {})\n", file, client, scope);
        if (!problem.empty()) {
            return fmt::format("{}  error: {}\n", heading, printable(problem));
        }
        return heading + (entries.empty() ? "  no servers\n" : list_entries(entries));
    }

    std::string_view client;
    std::string_view scope;
    std::string file;
    std::vector<ClientEntry> entries;
    std::string problem;
};

std::string what_is_watched(const ClientEntry& entry) {
    const Disk& disk = io::real_disk();
    try {
        const auto inference = watch::infer(entry.definition, disk);
        const auto plan = watch::plan_for(entry.definition, inference, disk);
        if (!plan) {
            return inference.awaits_look && !entry.definition.settings.watch
                       ? "watching what it turns out to run"
                       : "watching nothing";
        }
        const auto hint = entry.definition.settings.dev
                              ? ""
                              : "; if an agent is writing it, add --dev " + entry.name;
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
    const auto& settings = entry.definition.settings;
    return fmt::format("{}{}{}, {}", entry.state == EntryState::run ? "supervised" : "shared",
                       settings.lazy ? ", lazy" : "", settings.dev ? ", dev" : "",
                       what_is_watched(entry));
}

}  // namespace

bool is_tracked_by_git(const std::string& file, const Environment& environment) {
    const auto real = io::real_disk().real_path(file);
    const auto git =
        find_program(io::real_disk(), "git", std::string(path::root(real)), environment);
    if (!git) {
        return false;
    }
    // A repository's own config could otherwise name a program for git to run.
    const auto outcome = platform::run_and_capture(
        {.program = *git,
         .argv = {"git", "-c", "core.fsmonitor=", "--literal-pathspecs", "ls-files",
                  "--error-unmatch", "--", std::string(path::name(real))},
         .cwd = std::string(path::parent(real)),
         .environment = environment},
        {.deadline = std::chrono::steady_clock::now() + patience_with_git});
    if (outcome.was_cut_off()) {
        throw Error(fmt::format("git didn't say within {} whether it tracks {}",
                                format_duration(patience_with_git), printable(file)),
                    "see why git ls-files hangs in that folder");
    }
    return outcome.succeeded();
}

std::string list_client_configs(const config::Context& context, bool as_json) {
    const auto locations = config::find_client_files(context, io::real_disk());
    if (as_json) {
        auto objects = json::Value::array();
        for (const auto& location : locations) {
            objects.push_back(FoundConfig(location, context).as_json());
        }
        return json::write({{"configs", objects}}) + '\n';
    }
    if (locations.empty()) {
        return std::string(no_config_found);
    }
    const auto could_be_lazy = [](const ClientEntry& entry) {
        return entry.state == EntryState::direct || entry.is_adopted_but_eager();
    };
    std::string text;
    bool has_work_for_all = false;
    for (const auto& location : locations) {
        const FoundConfig found(location, context);
        text += found.as_text() + '\n';
        has_work_for_all =
            has_work_for_all || (std::ranges::any_of(found.entries, could_be_lazy) &&
                                 !is_tracked_by_git(location.file, context.environment));
    }
    text += "To supervise a file's servers: mcpvisor adopt FILE\n";
    if (has_work_for_all) {
        text +=
            "For all of them, each started only when it is called: mcpvisor adopt --all --lazy\n";
    }
    return text;
}

std::map<std::string, std::string> entry_states(const std::string& file,
                                                const config::Context& context) {
    std::map<std::string, std::string> states;
    for (const auto& entry : client_entries(file, context)) {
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
