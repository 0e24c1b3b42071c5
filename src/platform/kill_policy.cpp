#include "mcpvisor/platform/kill_policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/container.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/command/running.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

/// Programs that, once detached, serve others too.
constexpr command::WordList shared_programs{"tmux screen SCREEN ssh-agent gpg-agent"};

std::vector<pid_t> users_browsers(const KillPolicy& policy, const Processes& tree) {
    std::vector<command::Browser> browsers;
    for (const auto& process : tree) {
        auto arguments = arguments_of(process.pid);
        if (process.pid != policy.group && command::is_browser(names_of(process), arguments)) {
            browsers.push_back(
                {process.pid, process.parent, std::move(arguments), environment_of(process.pid)});
        }
    }
    return command::users_browsers(std::move(browsers));
}

bool spares(const KillPolicy& policy, const ProcessInfo& process, bool has_browser) {
    if (process.is_dead || !policy.has_escaped(process)) {
        return false;
    }
    const auto is_spared = [&](std::string_view name) {
        return shared_programs.has(name) || name == daemon_name ||
               std::ranges::count(policy.spare, name, path::name) > 0;
    };
    const auto names = names_of(process);
    return policy.group_only || std::ranges::any_of(names, is_spared) ||
           (has_browser && command::is_crash_reporter(names)) ||
           command::is_engines_helper(names, arguments_of(process.pid),
                                      environment_of(process.pid));
}

Processes descend(const std::vector<pid_t>& roots, pid_t parent) {
    std::deque<std::pair<pid_t, pid_t>> pending;
    for (const pid_t root : roots) {
        pending.emplace_back(root, parent);
    }
    Processes found;
    for (; !pending.empty(); pending.pop_front()) {
        const auto [pid, listed_by] = pending.front();
        // With another parent, the pid has gone to a stranger since it was listed.
        auto process = inspect_process(pid);
        if (!process || (process->parent != listed_by && process->parent != parent)) {
            continue;
        }
        found.push_back(std::move(*process));
        for (const pid_t child : children_of(pid)) {
            pending.emplace_back(child, pid);
        }
    }
    return found;
}

}  // namespace

KillPolicy::Division KillPolicy::divide(const std::vector<pid_t>& roots, pid_t parent,
                                        const Processes& spared_before) const {
    return divide(descend(roots, parent), spared_before);
}

KillPolicy::Division KillPolicy::divide(Processes tree, const Processes& spared_before) const {
    Division division{std::move(tree), {}};
    std::set<pid_t> safe;
    for (const auto& process : spared_before) {
        if (is_running(process) && safe.insert(process.pid).second) {
            division.spared.push_back(process);
        }
    }
    const auto browsers = users_browsers(*this, division.victims);
    for (const auto& process : division.victims) {
        if (std::ranges::count(browsers, process.pid) > 0 && safe.insert(process.pid).second) {
            division.spared.push_back(process);
        }
    }
    const auto take_if_spared = [&](const ProcessInfo& process) {
        const auto is_safe = [&](pid_t pid) { return safe.contains(pid); };
        const std::array kin{process.pid, process.parent, process.group, process.session};
        const bool is_spared =
            std::ranges::any_of(kin, is_safe) || spares(*this, process, !browsers.empty());
        if (is_spared && safe.insert(process.pid).second) {
            division.spared.push_back(process);
        }
        return is_spared;
    };
    // Again and again, since an orphan may be listed ahead of its leader.
    while (std::erase_if(division.victims, take_if_spared) > 0) {
    }
    return division;
}

std::string KillPolicy::serialize() const {
    std::string text = fmt::format("{}/{}", group_only ? "group" : "tree", group);
    for (const auto& name : spare) {
        text.append("/").append(path::name(name));
    }
    return text;
}

KillPolicy KillPolicy::parse(std::string_view text) {
    const auto words = split(text, "/");
    if (words.size() < 2) {
        return {};
    }
    return {.group_only = words[0] == "group",
            .spare = Strings(words.begin() + 2, words.end()),
            .group = parse_integer<pid_t>(words[1]).value_or(0)};
}

}  // namespace mcpvisor::platform
