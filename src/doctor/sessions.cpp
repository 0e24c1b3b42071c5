#include "sessions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "mcpvisor/config/naming.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/mcp/json.hpp"

namespace mcpvisor::doctor {
namespace {

std::string field_of(std::string_view row, std::string_view key) {
    return json::text_of(json::member(row, key));
}

/// Whether a client could have made `value` of `written`. Its variables are not ours to know.
bool could_become(std::string_view written, std::string_view value) {
    const auto first =
        written.starts_with('~')
            ? 0
            : std::min({written.find('$'), written.find("{env:"), written.find("{file:")});
    if (first == std::string_view::npos) {
        return written == value;
    }
    const auto tail = written.substr(written.rfind('}') + 1);
    const bool is_tail_plain = tail.size() < written.size() && !contains(tail, "$");
    return value.starts_with(written.substr(0, first)) && (!is_tail_plain || value.ends_with(tail));
}

bool was_launched_from(const config::Entry& entry, const platform::ListedProcess& process) {
    const auto has_it = [&](const auto& variable) {
        const auto& [name, written] = variable;
        const auto found = process.environment.find(name);
        // A client may put folders of its own before the entry's PATH, and leave out an empty
        // value.
        return found == process.environment.end()
                   ? could_become(written, "")
                   : could_become(written, found->second) ||
                         (name == "PATH" &&
                          (contains(written, "$") || found->second.ends_with(written)));
    };
    const auto& words = entry.written.words;
    return std::equal(words.begin() + 1, words.end(), process.argv.begin() + 1, process.argv.end(),
                      could_become) &&
           std::ranges::all_of(entry.written.env, has_it);
}

/// What `status` would call the server behind the prefix in `words`; empty if there is no prefix.
std::string name_in_prefix(const Strings& words, const config::Definition& definition,
                           const Disk& disk) {
    const auto prefix = config::read_prefix(words);
    if (!prefix) {
        return {};
    }
    if (auto name = prefix->arguments.last("--name")) {
        return std::move(*name);
    }
    return config::infer_name(definition, disk);
}

/// Whether it is a `connect` for a command, whose server has that name.
bool connects_to(const std::string& name, const platform::ListedProcess& process,
                 const Disk& disk) {
    const auto prefix = config::read_prefix(process.argv);
    if (!prefix || process.argv[1] != "connect") {
        return false;
    }
    const auto command = std::span(process.argv).subspan(prefix->length);
    const config::Definition definition{.name = {},
                                        .command = command.front(),
                                        .args = {command.begin() + 1, command.end()},
                                        .cwd = process.cwd,
                                        .inherited = process.environment};
    return name_in_prefix(process.argv, definition, disk) == name;
}

/// The `run` behind a row, or the `connect`s that its clients have started for a command.
std::set<int> wrappers_of(std::string_view row, const Socket& socket,
                          const platform::ProcessTable& processes, const Disk& disk) {
    std::set<std::string> clients;
    for (const auto client : json::elements(json::member(row, "clients"))) {
        clients.insert(field_of(client, "pid"));
    }
    const auto name = field_of(row, "name");
    std::set<int> pids;
    for (const auto& [pid, process] : processes) {
        const bool is_rows = socket.is_daemons
                                 ? clients.contains(std::to_string(process.parent)) &&
                                       connects_to(name, process, disk)
                                 : pid == socket.pid && config::read_prefix(process.argv);
        if (is_rows && !is_run_by_hand(process)) {
            pids.insert(pid);
        }
    }
    return pids;
}

/// The adopted entries, by what their prefix names, as a client in each workspace would find them.
class AdoptedEntries {
public:
    AdoptedEntries(const Strings& named, const config::Context& context, const Disk& disk)
        : named_(named), context_(context), disk_(disk) {}

    std::vector<config::Entry> find(const std::string& name, const std::string& workspace) {
        std::vector<config::Entry> found;
        for (const auto& folder : std::set{context_.workspace, workspace}) {
            for (const auto& entry : seen_from(folder)) {
                if (disk_.real_path(entry.definition.cwd) == workspace &&
                    name_in_prefix(entry.written.words, entry.definition, disk_) == name) {
                    found.push_back(entry);
                }
            }
        }
        return found;
    }

private:
    const std::vector<config::Entry>& seen_from(const std::string& folder) {
        const auto [place, is_new] = by_folder_.try_emplace(folder);
        if (is_new) {
            auto sources = read_sources(named_, {folder, context_.environment}, disk_, parsed_);
            for (auto* subjects : {&sources.subjects, &sources.opaque}) {
                for (auto& subject : *subjects) {
                    if (!subject.entry.wrapper.empty() && !subject.entry.problem) {
                        place->second.push_back(std::move(subject.entry));
                    }
                }
            }
        }
        return place->second;
    }

    const Strings& named_;
    const config::Context& context_;
    const Disk& disk_;
    config::ParsedFiles parsed_;
    std::map<std::string, std::vector<config::Entry>> by_folder_;
};

Finding edited_entry(const config::Entry& entry, int pid, const platform::ListedProcess& process) {
    return {.kind = Kind::outdated,
            .weight = Weight::warning,
            .cause = fmt::format("mcpvisor {} (pid {}) was launched with other arguments or "
                                 "variables than its entry now has",
                                 process.argv[1], pid),
            .fix = "the client must restart it, since mcpvisor restart keeps the old ones",
            .server = entry.definition.name,
            .file = entry.file};
}

}  // namespace

Findings judge_edited_entries(const std::vector<Socket>& sockets,
                              const platform::ProcessTable& processes, const Strings& named,
                              const config::Context& context, const Disk& disk) {
    AdoptedEntries adopted(named, context, disk);
    std::map<int, Finding> by_pid;
    for (const Socket& socket : sockets) {
        for (const auto row : json::elements(json::member(socket.status, "servers"))) {
            const auto workspace = disk.real_path(field_of(row, "workspace"));
            for (const int pid : wrappers_of(row, socket, processes, disk)) {
                const auto& process = processes.at(pid);
                const auto entries = adopted.find(field_of(row, "name"), workspace);
                const auto fits = [&](const config::Entry& entry) {
                    return was_launched_from(entry, process);
                };
                if (process.cwd == workspace && !entries.empty() &&
                    std::ranges::none_of(entries, fits)) {
                    by_pid.emplace(pid, edited_entry(entries.back(), pid, process));
                }
            }
        }
    }
    Findings findings;
    for (auto& [pid, finding] : by_pid) {
        findings.push_back(std::move(finding));
    }
    return findings;
}

}  // namespace mcpvisor::doctor
