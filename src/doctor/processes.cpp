#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>

#include "checks.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/command/tool.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/platform/keeper.hpp"

namespace mcpvisor::doctor {
namespace {

using Input = platform::ListedProcess::Input;

/// npm and others overwrite their arguments with one title.
Strings words_of(const platform::ListedProcess& process) {
    if (process.argv.size() != 1 || path::is_absolute(process.argv.front())) {
        return process.argv;
    }
    const auto words = split(process.argv.front(), " ");
    return {words.begin(), words.end()};
}

bool mentions_mcp(std::string_view text) {
    constexpr std::string_view between_words = "/@-_.: ";
    const auto lower = lowercase(text);
    return std::ranges::any_of(split(lower, between_words), [](std::string_view word) {
        return command::WordList{"mcp fastmcp mcpserver modelcontextprotocol"}.has(word);
    });
}

/// A script's interpreter comes before it, and a launcher's path may have been resolved.
bool runs(const Strings& words, const platform::ListedProcess& process,
          const config::Definition& definition) {
    const auto count = definition.args.size();
    if (words.size() <= count ||
        !std::ranges::equal(definition.args, std::span(words).last(count))) {
        return false;
    }
    const auto at = words.size() - count - 1;
    // The same relative path in another folder is another program.
    const auto is_relative_script = [](const std::string& word) {
        return !path::is_absolute(word) && command::language_of(word) != nullptr;
    };
    return path::name(words[at]) == path::name(definition.command) &&
           (at == 0 || (at == 1 && command::find_tool(words[0]) != nullptr)) &&
           (process.cwd == definition.cwd ||
            std::ranges::none_of(definition.args, is_relative_script));
}

/// Of a package's file, the part that names the package; the project around it says nothing.
std::string_view installed_part(std::string_view file) {
    for (const std::string_view folder : {"node_modules", "site-packages"}) {
        if (const auto part = path::after_folder(file, folder); !part.empty()) {
            return part;
        }
    }
    return path::name(file);
}

/// A server's first process, and all beneath it.
struct Unsupervised {
    std::string name;
    std::set<int> pids{};
};

std::size_t memory_of(const std::vector<Finding::ProcessRow>& processes) {
    return std::transform_reduce(processes.begin(), processes.end(), std::size_t{0}, std::plus{},
                                 [](const auto& process) { return process.memory; });
}

/// It and its ancestors, the eldest first. Pids reused while the table was read can make a ring.
std::vector<int> lineage_of(int pid, const platform::ProcessTable& processes) {
    std::vector<int> lineage;
    for (; processes.contains(pid) && std::ranges::count(lineage, pid) == 0;
         pid = processes.at(pid).parent) {
        lineage.insert(lineage.begin(), pid);
    }
    return lineage;
}

std::map<int, Unsupervised> find_unsupervised(const platform::ProcessTable& processes,
                                              const std::set<int>& known,
                                              const std::vector<Subject>& subjects,
                                              const Disk& disk) {
    std::map<int, std::string> names;
    for (const auto& [pid, process] : processes) {
        if (process.is_ours && !is_run_by_hand(process)) {
            names[pid] = recognise(process, subjects, disk);
        }
    }
    const auto is_accounted_for = [&](int pid) {
        const auto& argv = processes.at(pid).argv;
        return known.contains(pid) || processes.at(pid).name == platform::keeper::name ||
               (!argv.empty() && argv[0] == platform::keeper::name);
    };
    std::map<int, Unsupervised> servers;
    for (const auto& [pid, process] : processes) {
        const auto lineage = lineage_of(pid, processes);
        const auto root =
            std::ranges::find_if(lineage, [&](int one) { return !names[one].empty(); });
        if (root != lineage.end() && std::ranges::none_of(lineage, is_accounted_for)) {
            servers.try_emplace(*root, Unsupervised{names[*root]}).first->second.pids.insert(pid);
        }
    }
    return servers;
}

/// An orphan's new parent need not be pid 1, and pid 1 may be a client.
bool has_lost_client(int pid, const Unsupervised& server, const platform::ProcessTable& processes) {
    const platform::ListedProcess& process = processes.at(pid);
    const auto parent = processes.find(process.parent);
    if (parent == processes.end() || parent->second.written.contains(process.input) ||
        variable(process.environment, "SYSTEMD_EXEC_PID") == std::to_string(pid)) {
        return false;
    }
    const auto feeds_it = [&](const auto& other) {
        return !server.pids.contains(other.first) && other.second.written.contains(process.input);
    };
    constexpr command::WordList subreapers{"systemd init tini dumb-init docker-init catatonit"};
    // A child stays in its parent's session unless it starts one of its own.
    const bool is_adopted = subreapers.has(parent->second.name) ||
                            (process.session != pid && process.session != parent->second.session) ||
                            (process.parent == 1 && process.input_kind() != Input::socket);
    return is_adopted || (process.input_kind() == Input::pipe && parent->second.is_ours &&
                          std::ranges::none_of(processes, feeds_it));
}

Finding judge_orphan(const std::string& name, const Finding::ProcessRow& tree,
                     const Unsupervised& server) {
    Strings pids;
    for (const int pid : server.pids) {
        pids.push_back(std::to_string(pid));
    }
    return {
        .kind = Kind::orphan,
        .weight = Weight::warning,
        .cause = fmt::format("it seems to have outlived its client, and holds {}",
                             format_size(tree.memory)),
        .fix = fmt::format("if so, kill {}; mcpvisor adopt has the next one end with its client",
                           join(pids, " ")),
        .server = name,
        .processes = {tree},
        .saving = tree.memory};
}

Finding judge_copies(const std::string& name, const std::vector<Finding::ProcessRow>& trees) {
    const auto saving =
        memory_of(trees) - std::ranges::max(trees, {}, &Finding::ProcessRow::memory).memory;
    return {.kind = Kind::duplicate,
            .weight = Weight::warning,
            .cause = fmt::format("{} copies run in one folder; sharing one would save about {}",
                                 trees.size(), format_size(saving)),
            .fix = "if its clients can share it: mcpvisor adopt --share " + command::quote(name),
            .server = name,
            .processes = trees,
            .saving = saving};
}

/// Descriptors that a fork has shared count twice, so only a refusal proves that none is left.
Findings judge_limit(std::string_view what, platform::WatchLimits::Limit limit, std::size_t advised,
                     std::size_t platform::ListedProcess::* held,
                     const platform::ProcessTable& processes) {
    std::size_t used = 0;
    std::map<std::string, std::size_t> by_name;
    for (const auto& [pid, process] : processes) {
        used += process.*held;
        by_name[process.name] += process.*held;
    }
    const bool is_near = limit.most > 0 && used >= limit.most - (limit.most / 10);
    if (!limit.is_reached && !is_near) {
        return {};
    }
    auto text =
        limit.is_reached
            ? fmt::format("no inotify {} are left, so files are polled and reloads lag", what)
            : fmt::format("about {} of {} inotify {} are in use", used, limit.most, what);
    if (used > 0) {
        const auto& most =
            *std::ranges::max_element(by_name, {}, [](const auto& pair) { return pair.second; });
        text += fmt::format("; {} holds {}", most.first, most.second);
    }
    return {{Kind::inotify, limit.is_reached ? Weight::problem : Weight::warning, std::move(text),
             fmt::format("sudo sysctl fs.inotify.max_user_{}={}, and put that in /etc/sysctl.d",
                         what, std::max(advised, 2 * limit.most))}};
}

}  // namespace

config::Definition definition_in(const platform::ListedProcess& process, const Strings& words) {
    return {.name = {},
            .command = words.front(),
            .args = {words.begin() + 1, words.end()},
            .cwd = process.cwd,
            .inherited = process.environment};
}

std::string recognise(const platform::ListedProcess& process, const std::vector<Subject>& subjects,
                      const Disk& disk) {
    const auto words = words_of(process);
    if (words.empty() || path::name(words.front()).starts_with("mcpvisor")) {
        return {};
    }
    for (const Subject& subject : subjects) {
        if (runs(words, process, subject.entry.definition)) {
            return subject.entry.definition.name;
        }
    }
    if (!path::is_absolute(process.cwd) ||
        (!mentions_mcp(process.cwd) && std::ranges::none_of(words, mentions_mcp))) {
        return {};
    }
    const auto definition = definition_in(process, words);
    const auto target = follow(command_of(definition, disk));
    auto name = config::infer_name(definition, disk);
    // A project's name is also that of its build scripts, which have no client on their stdin.
    const bool is_piped =
        process.input_kind() == Input::pipe || process.input_kind() == Input::socket;
    const bool is_server = (mentions_mcp(name) && is_piped) || mentions_mcp(target.package) ||
                           mentions_mcp(installed_part(target.entry));
    // A launcher of mcpvisor has its server supervised.
    return is_server && !config::runs_mcpvisor(words, {disk, process.cwd, process.environment})
               ? name
               : "";
}

std::string show_command(const platform::ListedProcess& process,
                         const std::vector<Subject>& subjects) {
    const auto line = process.argv.empty() ? process.name : join(process.argv, " ");
    secrets::Redactor redactor;
    redactor.learn_arguments(process.argv);
    redactor.learn_inherited(process.environment);
    for (const Subject& subject : subjects) {
        redactor.learn_all(subject.entry.redactor);
    }
    redactor.learn_keys_in(line);
    return shorten(redactor.show(line), 200);
}

Finding judge_leftover(const platform::Leftover& leftover, const platform::ProcessTable& processes,
                       const std::vector<Subject>& subjects) {
    Finding finding{.kind = Kind::stale_file,
                    .weight = Weight::warning,
                    .cause = "it records a server that is gone",
                    .fix = "mcpvisor doctor --fix removes it",
                    .file = leftover.record};
    for (const int pid : leftover.pids) {
        if (const auto found = processes.find(pid); found != processes.end()) {
            const platform::ListedProcess& process = found->second;
            finding.processes.push_back(
                {pid, process.age, process.memory, show_command(process, subjects)});
        }
    }
    if (finding.processes.empty()) {
        return finding;
    }
    finding.kind = Kind::leftover;
    finding.saving = memory_of(finding.processes);
    finding.cause = fmt::format("an mcpvisor that was killed left {} process{}, holding {}",
                                finding.processes.size(), finding.processes.size() == 1 ? "" : "es",
                                format_size(finding.saving));
    finding.weight = leftover.has_keeper ? Weight::warning : Weight::problem;
    finding.fix = leftover.has_keeper ? "none is needed yet: its keeper is ending them"
                                      : "mcpvisor doctor --fix ends them";
    return finding;
}

Findings judge_unsupervised(const platform::ProcessTable& processes, const std::set<int>& known,
                            const std::vector<Subject>& subjects, const Disk& disk) {
    Findings findings;
    std::map<std::tuple<std::string, Strings, std::string>, std::vector<Finding::ProcessRow>>
        copies;
    for (const auto& [pid, server] : find_unsupervised(processes, known, subjects, disk)) {
        const platform::ListedProcess& root = processes.at(pid);
        Finding::ProcessRow tree{pid, root.age, 0, show_command(root, subjects)};
        for (const int member : server.pids) {
            tree.memory += processes.at(member).memory;
        }
        if (has_lost_client(pid, server, processes)) {
            findings.push_back(judge_orphan(server.name, tree, server));
        } else {
            copies[{server.name, root.argv, root.cwd}].push_back(std::move(tree));
        }
    }
    for (const auto& [launch, trees] : copies) {
        if (trees.size() > 1) {
            findings.push_back(judge_copies(std::get<0>(launch), trees));
        }
    }
    return findings;
}

Findings judge_inotify(const platform::WatchLimits& limits,
                       const platform::ProcessTable& processes) {
    auto findings = judge_limit("instances", limits.instances, 1024,
                                &platform::ListedProcess::inotify_instances, processes);
    append(findings, judge_limit("watches", limits.watches, 524'288,
                                 &platform::ListedProcess::inotify_watches, processes));
    return findings;
}

}  // namespace mcpvisor::doctor
