#include "container_watch.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::platform::keeper {
namespace {

/// A supervisor that is leaving stays this long to be told that the engine is silent.
constexpr Duration time_to_warn = 3s;
constexpr Duration time_to_create = 2s;

std::optional<Containers> take_containers(Environment& environment) {
    const auto given = environment.extract(containers_variable);
    return Containers::parse(given ? given.mapped() : "", environment);
}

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

ContainerWatch::ContainerWatch(Command& command, Stdio servers, TreeRecord& record,
                               Lifeline& lifeline)
    : record_(record),
      lifeline_(lifeline),
      containers_(take_containers(command.environment)),
      is_labelled_(containers_.has_value()),
      claim_(containers_ ? containers_->claim() : Containers::claim_of(command.argv)),
      servers_(servers) {
    if (containers_) {
        record_.write(*containers_);
    }
}

bool ContainerWatch::must_wait() {
    const bool is_claimed = record_.is_claimed_by_another(claim_);
    if (is_claimed && !std::exchange(has_waited_, true)) {
        lifeline_.report(Report::Kind::awaiting_container);
    }
    return is_claimed;
}

void ContainerWatch::look(const std::function<Processes()>& tree, bool has_answered) {
    if (!is_labelled_ && !is_search_over_) {
        search(tree(), has_answered);
    }
    if (!has_answered) {
        return;
    }
    if (!unresolved_.empty()) {
        lifeline_.report(Report::Kind::unknown_container, 0, unresolved_);
    }
    is_search_over_ = true;  // what starts later is some tool's
}

bool ContainerWatch::is_being_created(const Processes& tree, Instant now) {
    search(tree, false);
    note_ending();
    created_by_ = std::min(created_by_, now + time_to_create);
    return !unresolved_.empty() && now < created_by_;
}

/// For where no label could be added: behind `env`, `sh -c` or a script. A `docker run -i` in the
/// tree that holds the server's stdin or stdout is the server. Which container is its own is read
/// off that very process, so two that start together aren't mixed up. `tree` has parents first.
void ContainerWatch::search(const Processes& tree, bool has_answered) {
    unresolved_.clear();
    if (is_search_over_ || (resolved_ && is_running(*resolved_))) {
        return;
    }
    // There may be several: podman can run itself again, and `docker` may be a script.
    std::vector<EngineClient> clients;
    for (const auto& process : tree) {
        if (auto client = as_client(process, servers_)) {
            clients.push_back(std::move(*client));
        }
    }
    if (clients.empty()) {
        return;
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
        return;
    }
    resolved_ = first.process;
    if (!is_labelled_) {
        containers_ = Containers::with_id(id, first.command, first.run, claim_);
        record_.write(*containers_);
    }
}

void ContainerWatch::note_ending() {
    if (containers_) {
        record_.claim(containers_->claim());
    }
}

void ContainerWatch::stop(const std::function<bool()>& is_awaited) {
    if (!containers_) {
        return;
    }
    note_ending();
    const Instant warn_at = std::chrono::steady_clock::now() + time_to_warn;
    const auto on_wait = [&](bool has_answered) {
        lifeline_.report(Report::Kind::stopping_containers);
        if (is_awaited()) {
            return;
        }
        record_.release();
        if (has_answered) {
            lifeline_.release();
        } else if (std::chrono::steady_clock::now() >= warn_at) {
            report(Containers::Outcome::unanswered);
            lifeline_.release();
        }
    };
    if (lifeline_.is_broken()) {
        record_.release();
    }
    lifeline_.report(Report::Kind::stopping_containers);
    report(containers_->stop(on_wait));
    record_.forget_containers();
}

void ContainerWatch::report(Containers::Outcome outcome) const {
    if (containers_ && outcome != Containers::Outcome::none_left) {
        lifeline_.report(Report::Kind::stopped_containers, static_cast<int>(outcome),
                         containers_->describe(outcome));
    }
}

}  // namespace mcpvisor::platform::keeper
