#include "mcpvisor/control/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/io/socket.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::string_view run_prefix = "run-";
constexpr std::string_view socket_suffix = ".sock";
/// Longer than a daemon takes to drain and stop its servers, with the default timeouts.
constexpr Duration longest_change_over = 20s;
constexpr int most_starts = 3;

void pause() {
    std::this_thread::sleep_for(2ms);
}

}  // namespace

Runtime::Runtime(Environment environment)
    : environment_(std::move(environment)), folder_(io::runtime_folder(environment_)) {
    io::check_socket_path(daemon_socket());
}

std::string Runtime::file(std::string_view name) const {
    return path::join(folder_, name);
}

std::string Runtime::own_socket() const {
    for (const auto& socket : sockets()) {
        const auto name = path::stem(socket);
        const auto pid = parse_integer<Pid>(name.substr(std::min(run_prefix.size(), name.size())));
        if (name.starts_with(run_prefix) && !platform::inspect_process(pid.value_or(0)) &&
            !io::connect_to_path(socket) && errno == ECONNREFUSED) {
            io::remove_file(socket);
        }
    }
    return file(fmt::format("{}{}{}", run_prefix, io::own_pid(), socket_suffix));
}

Strings Runtime::sockets() const {
    Strings found;
    for (const auto& name : io::list_folder(folder_)) {
        if (name.ends_with(socket_suffix) &&
            (name.starts_with(run_prefix) || file(name) == daemon_socket())) {
            found.push_back(file(name));
        }
    }
    std::ranges::sort(found);
    return found;
}

void Runtime::remove_stale_sockets() const {
    for (const auto& socket : sockets()) {
        const bool is_daemons = socket == daemon_socket();
        const io::Fd lock = is_daemons ? io::try_lock(file("daemon.lock")) : io::Fd();
        if ((lock || !is_daemons) && !io::connect_to_path(socket) && errno == ECONNREFUSED) {
            io::remove_file(socket);
        }
    }
}

std::optional<Caller> Runtime::find(const std::string& socket, bool is_passive) {
    if (io::Fd connected = io::connect_to_path(socket)) {
        return Caller(std::move(connected), is_passive);
    }
    if (errno == EPERM || errno == EACCES) {
        throw Error(
            fmt::format("can't reach the socket {}: {}; if this is a sandbox, as an agent's shell "
                        "often is, run the command outside it or allow Unix sockets",
                        socket, describe_errno(errno)),
            ExitStatus::no_supervisor);
    }
    if (errno == ECONNREFUSED && path::name(socket).starts_with(run_prefix)) {
        io::remove_file(socket);
    }
    return std::nullopt;
}

std::optional<Caller> Runtime::find_daemon(Duration patience, bool is_passive) const {
    for (const Instant deadline = in(patience);; pause()) {
        const bool is_expected =
            io::is_locked(file("daemon.lock")) || io::is_locked(file("serve.lock"));
        auto caller = find(daemon_socket(), is_passive);
        if (caller || !is_expected || in(0s) >= deadline) {
            return caller;
        }
    }
}

/// Returns false if another is ahead of us.
bool Runtime::start_daemon() const {
    const io::Fd lock =
        io::is_locked(file("serve.lock")) ? io::Fd() : io::try_lock(file("daemon.lock"));
    if (!lock) {
        return false;
    }
    Environment environment = environment_;
    environment.erase(std::string(platform::tree_marker));
    environment["MCPVISOR_RUNTIME_DIR"] = folder_;
    platform::Child starter(
        {.program = platform::installed_program(),
         .argv = {std::string(platform::daemon_name), std::to_string(lock.get())},
         .cwd = {},
         .environment = std::move(environment)},
        {.extra_fd = lock.get()});
    if (starter.error()) {
        throw Error("can't start the daemon: " + starter.error().message());
    }
    starter.wait();  // it forks and exits, so that the daemon is no child of ours
    return true;
}

Runtime::Answered Runtime::call_daemon(std::string_view method, std::string_view params,
                                       Instant deadline, const std::atomic<bool>* cancelled,
                                       const Vet& vet) const {
    const Instant give_up_at = in(longest_change_over);
    const auto is_cancelled = [&] { return cancelled != nullptr && *cancelled; };
    const auto await_answer = [&](Caller& caller) {
        std::optional<std::string> result;
        while (!result && !is_cancelled() && in(0s) < deadline) {
            result = caller.try_receive(in(50ms));
        }
        return result ? std::move(*result) : caller.receive(in(0s));
    };
    for (int starts = 0; in(0s) < give_up_at && !is_cancelled(); pause()) {
        if (auto caller = find(daemon_socket())) {
            try {
                if (vet) {
                    caller->send("hello");
                    vet(await_answer(*caller));
                }
                caller->send(method, params);
                auto answer = await_answer(*caller);
                return {std::move(*caller), std::move(answer)};
            } catch (const HungUp&) {
                continue;  // it was just leaving
            }
        }
        starts += start_daemon() ? 1 : 0;
        if (starts > most_starts) {
            throw Error("the daemon exits as soon as it starts; run mcpvisor serve to see why",
                        ExitStatus::no_supervisor);
        }
    }
    throw HungUp(fmt::format("the daemon (pid {}) holds its lock but takes no calls; end it",
                             io::holder_of(file("daemon.lock")).value_or(0)),
                 ExitStatus::no_supervisor);
}

io::Fd Runtime::lock_serve() const {
    io::Fd lock = io::try_lock(file("serve.lock"));
    if (!lock) {
        // The winner of a race may not have signed yet.
        for (const Instant deadline = in(1s);
             !io::holder_of(file("serve.lock")) && in(0s) < deadline;) {
            pause();
        }
        throw Error(fmt::format(
            "another mcpvisor serve is running, as pid {}; end it with mcpvisor shutdown",
            io::holder_of(file("serve.lock")).value_or(0)));
    }
    io::sign(lock);
    return lock;
}

io::Fd Runtime::take_over() const {
    for (Instant deadline = in(longest_change_over); in(0s) < deadline; pause()) {
        if (io::Fd lock = io::try_lock(file("daemon.lock"))) {
            io::sign(lock);
            return lock;
        }
        try {
            if (auto caller = find(daemon_socket())) {
                caller->call("shutdown", json::object({{"takeover", "true"}}), deadline);
                deadline = never;  // it takes as long as its servers' timeouts allow
            }
        } catch (const HungUp&) {
            continue;  // it was leaving anyway
        }
    }
    throw Error(fmt::format("the daemon (pid {}) won't make way; end it",
                            io::holder_of(file("daemon.lock")).value_or(0)));
}

}  // namespace mcpvisor::control
