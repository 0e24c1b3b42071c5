#include "mcpvisor/control/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/control/client.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/io/socket.hpp"
#include "mcpvisor/mcp/json_value.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "mcpvisor/platform/process.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::control {
namespace {

constexpr std::string_view run_prefix = "run-";

bool is_stale(const std::string& socket) {
    return io::connect_to_path(socket).error == std::errc::connection_refused;
}

}  // namespace

bool poll_until(const std::function<bool()>& condition, Duration patience) {
    const Instant deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            return false;
        }
        std::this_thread::sleep_for(poll_interval);
    }
    return true;
}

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
            is_stale(socket)) {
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
        if ((lock || !is_daemons) && is_stale(socket)) {
            io::remove_file(socket);
        }
    }
}

bool Runtime::expects_daemon() const {
    return io::is_locked(file("daemon.lock")) || io::is_locked(file("serve.lock"));
}

Pid Runtime::daemon_lock_holder() const {
    return io::holder_of(file("daemon.lock")).value_or(0);
}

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

io::Fd Runtime::lock_serve() const {
    io::Fd lock = io::try_lock(file("serve.lock"));
    if (!lock) {
        const auto holder = [&] { return io::holder_of(file("serve.lock")).value_or(0); };
        poll_until([&] { return holder() != 0; }, 1s);  // a race's winner may not have signed yet
        throw Error(fmt::format("another mcpvisor serve is running, as pid {}", holder()),
                    "end it with mcpvisor shutdown");
    }
    io::sign(lock);
    return lock;
}

io::Fd Runtime::take_over() const {
    io::Fd lock;
    const auto has_lock = [&] {
        lock = io::try_lock(file("daemon.lock"));
        return static_cast<bool>(lock);
    };
    const auto agrees_to_leave = [&] {
        const auto answers =
            Client({}, *this).ask({"shutdown",
                                   {{daemon_socket(), json::write({{"takeover", true}})}},
                                   longest_change_over});
        return !answers.front().is_worth_retrying() && !answers.front().result().empty();
    };
    if (!poll_until([&] { return has_lock() || agrees_to_leave(); }, longest_change_over)) {
        throw Error(fmt::format("the daemon (pid {}) won't make way", daemon_lock_holder()),
                    "end it");
    }
    while (!lock && !has_lock()) {  // it takes as long as its servers' timeouts allow
        std::this_thread::sleep_for(poll_interval);
    }
    io::sign(lock);
    return lock;
}

}  // namespace mcpvisor::control
