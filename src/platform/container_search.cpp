#include "container_search.hpp"

#include <algorithm>
#include <set>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "sockets.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

/// A `docker run` or its like.
struct EngineClient {
    ProcessInfo process;
    Command command;
    command::ContainerRun run;
};

std::optional<EngineClient> as_client(const ProcessInfo& process, const Stdio& servers) {
    // With only stdout, it is at the end of a pipeline, as after `tee`.
    const Stdio own = stdio_of(process.pid);
    if (own.input == 0 || (own.input != servers.input && own.output != servers.output)) {
        return std::nullopt;
    }
    Strings words = arguments_of(process.pid);
    if (words.size() > 1 && path::name(words[1]) == process.name) {
        words.erase(words.begin());  // a script's interpreter
    }
    auto run = words.empty() ? std::nullopt : command::read_container_run(words);
    if (!run || !run->is_attached) {
        return std::nullopt;
    }
    Command command{"", words, working_folder_of(process.pid), environment_of(process.pid)};
    command.program =
        find_program(io::real_disk(), words.front(), command.cwd, command.environment).value_or("");
    return EngineClient{process, std::move(command), std::move(*run)};
}

/// Podman is attached to its container by a socket to conmon, whose arguments name it.
std::string id_from_monitor(const ProcessInfo& client) {
    std::set<std::string> peers;
    for (const Socket& socket : sockets_of({client.pid})) {
        if (!socket.is_listening()) {
            peers.insert(socket.far_end);
        }
    }
    std::vector<pid_t> monitors = peers.empty() ? std::vector<pid_t>{} : all_processes();
    std::erase_if(monitors, [&](pid_t pid) {
        const auto process = inspect_process(pid);
        return !process || process->name != "conmon" || process->started < client.started;
    });
    for (const Socket& socket : sockets_of(monitors)) {
        // Only on a socket that it has accepted, which has its listener's address.
        const bool is_attached = peers.contains(socket.end) && !socket.address.empty();
        const auto words = is_attached ? arguments_of(socket.holder) : Strings{};
        if (const auto flag = std::ranges::find(words, "-c"); words.end() - flag > 1) {
            return command::is_container_id(flag[1]) ? flag[1] : "";
        }
    }
    return "";
}

/// The client of a daemon has a request open for as long as its container runs, and so has the
/// path of that request in memory. Neither it nor the daemon shows that link in any other way.
std::string id_from_request(const ProcessInfo& client) {
    constexpr std::string_view prefix = "/containers/";
    constexpr std::size_t id_length = 64;
    const auto is_path = [&](std::string_view text) {
        const auto id = text.substr(prefix.size(), id_length);
        const auto verb = text.substr(prefix.size() + id.size());
        return command::is_container_id(id) &&
               (verb.starts_with("/wait") || verb.starts_with("/attach"));
    };
    const auto path = find_in_memory(client.pid, prefix, prefix.size() + id_length + 7, is_path);
    return path.empty() ? "" : path.substr(prefix.size(), id_length);
}

}  // namespace

std::optional<Containers> ContainerSearch::look(const std::vector<ProcessInfo>& tree,
                                                bool has_answered) {
    unresolved_.clear();
    if (is_over_ || (resolved_ && is_running(*resolved_))) {
        return std::nullopt;
    }
    // There may be several: podman can run itself again, and `docker` may be a script.
    std::vector<EngineClient> clients;
    for (const auto& process : tree) {
        if (auto client = as_client(process, servers_)) {
            clients.push_back(std::move(*client));
        }
    }
    if (clients.empty()) {
        return std::nullopt;
    }
    const EngineClient& first = clients.front();
    std::string id;
    for (const auto read_id : {id_from_monitor, id_from_request}) {
        for (const auto& client : clients) {
            id = id.empty() ? read_id(client.process) : id;
        }
    }
    // Its own has answered, and runs while the client does. So if only one matches, that is it.
    if (id.empty() && has_answered) {
        id = Containers::only_match(first.command, first.run);
        id = is_running(first.process) ? id : "";
    }
    if (id.empty()) {
        if (is_running(first.process)) {
            unresolved_ = path::name(first.command.argv.front());
        }
        return std::nullopt;
    }
    resolved_ = first.process;
    return Containers::with_id(id, first.command, first.run, claim_);
}

}  // namespace mcpvisor::platform
