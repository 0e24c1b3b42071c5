#include "helpers.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "mcpvisor/command/options.hpp"
#include "mcpvisor/command/running.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform {
namespace {

/// Enough for another window's server to be reloaded, and to connect again.
constexpr Duration time_to_return = 2s;
/// These may put the server itself in another session or group, as `setsid --wait` does.
constexpr command::WordList wrappers{"setsid timeout sudo su runuser sh dash bash zsh"};

}  // namespace

std::map<pid_t, pid_t> Helpers::helper_of_each(const Processes& tree) const {
    std::map<pid_t, pid_t> helpers;
    for (const auto& process : tree) {
        if (servers_.contains(process.group)) {
            continue;
        }
        const auto parents = helpers.find(process.parent);
        const pid_t own = servers_.contains(process.session) ? process.group : process.session;
        helpers.emplace(process.pid, parents == helpers.end() ? own : parents->second);
    }
    return helpers;
}

std::set<pid_t> Helpers::in_use(const Processes& tree) const {
    const auto helpers = helper_of_each(tree);
    if (helpers.empty()) {
        return {};
    }
    std::vector<pid_t> insiders;
    for (const auto& processes : {tree, recall_spared_beside(record_)}) {
        std::ranges::transform(processes, std::back_inserter(insiders), &ProcessInfo::pid);
    }
    const auto sockets = sockets_of(insiders);
    std::set<std::string_view> inside;
    std::set<std::pair<pid_t, std::string_view>> listeners;
    for (const Socket& socket : sockets) {
        inside.insert(socket.end);
        if (socket.is_listening() && helpers.contains(socket.holder)) {
            listeners.emplace(helpers.at(socket.holder), socket.address);
        }
    }
    std::set<pid_t> used;
    for (const Socket& socket : sockets) {
        const auto helper = helpers.find(socket.holder);
        if (helper != helpers.end() && !socket.is_listening() && !inside.contains(socket.far_end) &&
            listeners.contains({helper->second, socket.address})) {
            used.insert(helper->second);
        }
    }
    return used;
}

void Helpers::choose(const Processes& tree, pid_t launched, std::optional<Stdio> stdio,
                     Instant now) {
    const auto is_wrapper = [](const std::string& name) { return wrappers.has(name); };
    servers_.insert(launched);
    std::set<pid_t> wrapping;
    for (const auto& process : tree) {
        // A helper too may have inherited the stdio, but it has more than wrappers above it.
        const bool is_launch = process.pid == launched || wrapping.contains(process.parent);
        if (is_launch && std::ranges::any_of(names_of(process), is_wrapper)) {
            wrapping.insert(process.pid);
        }
        // debugpy detaches an adapter, which would keep its port from the next launch.
        if ((is_launch && stdio_of(process.pid) == stdio) ||
            command::invites_debugger(arguments_of(process.pid), {})) {
            servers_.insert({process.group, process.session});
        }
    }
    spare_if_used(tree, now);
}

void Helpers::spare_if_used(const Processes& tree, Instant now) {
    for (const pid_t helper : in_use(tree)) {
        last_used_[helper] = now;
    }
}

bool Helpers::review(const Processes& tree, Instant now) {
    spare_if_used(tree, now);
    lapsed_.clear();
    for (const auto& [helper, last_used] : last_used_) {
        if (now - last_used >= time_to_return) {
            lapsed_.insert(helper);
        }
    }
    return std::erase_if(last_used_, [&](const auto& one) { return lapsed_.contains(one.first); }) >
           0;
}

Processes Helpers::withhold(Processes& tree) const {
    if (!are_any_spared()) {
        return {};
    }
    // What has appeared since the server's end is some helper's own, and goes with the last.
    const auto helpers = helper_of_each(tree);
    const auto goes = [&](const ProcessInfo& process) {
        const auto helper = helpers.find(process.pid);
        return helper == helpers.end() || (lapsed_.empty() ? !last_used_.contains(helper->second)
                                                           : lapsed_.contains(helper->second));
    };
    Processes going;
    Processes spared;
    std::ranges::partition_copy(tree, std::back_inserter(going), std::back_inserter(spared), goes);
    tree = std::move(going);
    return spared;
}

}  // namespace mcpvisor::platform
