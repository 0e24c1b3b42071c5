#include "processes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/platform/keeper.hpp"
#include "recognition.hpp"

namespace mcpvisor::doctor {
namespace {

/// A server's first process, and all beneath it.
struct Unsupervised {
    std::string name;
    std::set<int> pids{};
};

std::size_t memory_of(const std::vector<Finding::Process>& processes) {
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
        const bool is_by_hand =
            process.input.starts_with("/dev/pts/") || process.input.starts_with("/dev/tty");
        if (process.is_ours && !is_by_hand) {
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
    const platform::Process& process = processes.at(pid);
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
                            (process.parent == 1 && !process.input.starts_with("socket:"));
    return is_adopted || (process.input.starts_with("pipe:") && parent->second.is_ours &&
                          std::ranges::none_of(processes, feeds_it));
}

Finding judge_orphan(const std::string& name, const Finding::Process& tree,
                     const Unsupervised& server) {
    Strings pids;
    for (const int pid : server.pids) {
        pids.push_back(std::to_string(pid));
    }
    return {
        .kind = Kind::orphan,
        .weight = Weight::warning,
        .text = fmt::format("it seems to have outlived its client, and holds {}",
                            format_size(tree.memory)),
        .mend = fmt::format("if so, kill {}; mcpvisor adopt has the next one end with its client",
                            join(pids, " ")),
        .server = name,
        .processes = {tree},
        .saving = tree.memory};
}

Finding judge_copies(const std::string& name, const std::vector<Finding::Process>& trees) {
    const auto saving =
        memory_of(trees) - std::ranges::max(trees, {}, &Finding::Process::memory).memory;
    return {.kind = Kind::duplicate,
            .weight = Weight::warning,
            .text = fmt::format("{} copies run in one folder; sharing one would save about {}",
                                trees.size(), format_size(saving)),
            .mend =
                "if its clients can share it, put mcpvisor connect -- in front of its command, "
                "as mcpvisor adopt --share NAME does",
            .server = name,
            .processes = trees,
            .saving = saving};
}

}  // namespace

Finding judge_leftover(const platform::Leftover& leftover, const platform::ProcessTable& processes,
                       const std::vector<Subject>& subjects) {
    Finding finding{.kind = Kind::stale_file,
                    .weight = Weight::warning,
                    .text = "it records a server that is gone",
                    .mend = "mcpvisor doctor --fix removes it",
                    .file = leftover.record};
    for (const int pid : leftover.pids) {
        if (const auto found = processes.find(pid); found != processes.end()) {
            const platform::Process& process = found->second;
            finding.processes.push_back(
                {pid, process.age, process.memory, show_command(process, subjects)});
        }
    }
    if (finding.processes.empty()) {
        return finding;
    }
    finding.kind = Kind::leftover;
    finding.saving = memory_of(finding.processes);
    finding.text = fmt::format("an mcpvisor that was killed left {} process{}, holding {}",
                               finding.processes.size(), finding.processes.size() == 1 ? "" : "es",
                               format_size(finding.saving));
    finding.weight = leftover.has_keeper ? Weight::warning : Weight::problem;
    finding.mend = leftover.has_keeper ? "none is needed yet: its keeper is ending them"
                                       : "mcpvisor doctor --fix ends them";
    return finding;
}

Findings judge_strangers(const platform::ProcessTable& processes, const std::set<int>& known,
                         const std::vector<Subject>& subjects, const Disk& disk) {
    Findings findings;
    std::map<std::tuple<std::string, Strings, std::string>, std::vector<Finding::Process>> copies;
    for (const auto& [pid, server] : find_unsupervised(processes, known, subjects, disk)) {
        const platform::Process& root = processes.at(pid);
        Finding::Process tree{pid, root.age, 0, show_command(root, subjects)};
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

}  // namespace mcpvisor::doctor
