#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/config/locations.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/control/client.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "remarks.hpp"
#include "stores.hpp"
#include "undoing.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::string_view debians_binary = "/usr/bin/mcpvisor";
constexpr std::string_view no_program_known =
    "If you installed it with npm or as an editor's extension, remove that too.";

/// The clients that still have one of our processes, which goes on until they close.
std::set<std::string> open_clients(const Environment& environment) {
    const auto processes = platform::read_process_table();
    std::set<std::string> clients;
    for (const auto& [pid, process] : processes) {
        const auto& argv = process.argv;
        if (argv.size() > 1 && path::name(argv[0]) == config::our_name &&
            command::WordList{"run connect rpc"}.has(argv[1]) &&
            variable(process.environment, "HOME") == variable(environment, "HOME")) {
            const auto parent = processes.find(process.parent);
            clients.insert(fmt::format("{} (pid {})",
                                       parent == processes.end() ? "" : parent->second.name,
                                       process.parent));
        }
    }
    return clients;
}

void stop_daemon(const control::Runtime& runtime) {
    constexpr auto patience = control::Runtime::longest_change_over;
    control::Client client({}, runtime);
    const auto pid = client.find_daemon(patience);
    if (!pid) {
        return;
    }
    client.ask({"shutdown", {{runtime.daemon_socket(), "{}"}}, patience}).front().result();
    // An open client's connect may start another.
    if (!control::poll_until(
            [&] { return !runtime.expects_daemon() || runtime.daemon_lock_holder() != *pid; },
            patience)) {
        throw Error(fmt::format("the daemon (pid {}) is still stopping its servers", *pid),
                    "run uninstall again");
    }
}

void clear_runtime_folder(const control::Runtime& runtime, const Environment& environment) {
    platform::sweep(runtime.folder());
    runtime.remove_stale_sockets();
    if (!runtime.sockets().empty() || runtime.expects_daemon()) {
        return;
    }
    for (const auto* pattern :
         {"daemon.lock", "serve.lock", "build-*", "unbuilt-*", "uninstalled"}) {
        std::ranges::for_each(find_paths(runtime.folder(), pattern, io::real_disk()),
                              io::remove_file);
    }
    if (variable(environment, "MCPVISOR_RUNTIME_DIR").empty()) {
        io::remove_folder(runtime.folder());
    }
}

/// By where this binary lies.
std::string how_to_remove(const std::string& self) {
    const auto package = path::name(path::parent(path::parent(self)));
    std::string command = "rm " + command::quote(self);
    if (lies_beneath(self, "node_modules")) {
        command =
            fmt::format("npm uninstall {}mcpvisor{}", is_global_package(self) ? "--global " : "",
                        lies_beneath(self, "node_modules/@mcpvisor")
                            ? fmt::format(" @mcpvisor{}{}", path::separator, package)
                            : "");
    } else if (lies_beneath(self, "extensions")) {
        command = "code --uninstall-extension mcpvisor.mcpvisor";
    } else if (self == debians_binary) {
        command = "sudo apt remove mcpvisor";
    } else if (io::status_of(path::resolve(self, "../../share/mcpvisor/servers.schema.json"))) {
        command = "sudo ninja -C build uninstall, where you built it";
    }
    return "Next, remove the program itself: " + command;
}

class Uninstallation {
public:
    Uninstallation(const config::Context& context, const Prompt& prompt)
        : context_(context), prompt_(prompt) {
        try {
            runtime_.emplace(context.environment);
        } catch (const Error& error) {
            prompt.warn(error.what());  // then nothing can have run there
        }
    }

    ExitStatus run() && {
        const auto steps = list_steps();
        prompt_.print(steps.empty() ? "There is nothing to undo or remove.\n"
                                    : "This will:\n" + steps);
        for (const auto& file : undoing_.gone()) {
            prompt_.print(remark_on_gone(file));
        }
        if (steps.empty() ? prompt_.is_dry_run : !prompt_.seek_consent(undoing_.diff())) {
            return status();
        }
        io::remove_file(io::uninstall_mark());  // as an undo makes a backup
        undoing_.commit();
        remove_stores();
        say_what_is_next();
        return status();
    }

private:
    void say(const std::string& line) const { prompt_.print(printable(line) + '\n'); }

    ExitStatus status() const {
        return has_failed_ || !undoing_.stuck().empty() ? ExitStatus::failed : ExitStatus::done;
    }

    std::string list_steps() const {
        auto steps = undoing_.steps();
        if (runtime_ && runtime_->expects_daemon()) {
            steps.emplace_back("stop the daemon");
        }
        for (const auto& stored : stores_.list(undoing_.needs_copy())) {
            steps.push_back("remove " + stored);
        }
        std::string text;
        for (const auto& step : steps) {
            text += "  " + printable(step) + '\n';
        }
        return text;
    }

    void remove_stores() {
        const bool is_in_use = !open_clients(context_.environment).empty();
        try {
            if (runtime_) {
                std::ignore = io::replace_private_file(io::uninstall_mark(), "");
                stop_daemon(*runtime_);
            }
        } catch (const Error& error) {
            prompt_.warn(error.what());
            has_failed_ = true;
        }
        stores_.remove(undoing_.stuck(), undoing_.needs_copy());
        if (runtime_ && !is_in_use) {
            clear_runtime_folder(*runtime_, context_.environment);
        }
        for (const auto& record : AdoptedFiles::all(context_.environment)) {
            for (const auto& file : Backups::files_in(record.state_folder())) {
                const bool is_kept = includes(undoing_.stuck(), file);
                say(file + (is_kept ? " could not be undone, so its backups are kept."
                                    : " has backups that could not be removed."));
                has_failed_ = true;
            }
        }
    }

    void say_what_is_next() const {
        std::ranges::for_each(undoing_.staying(), [&](const auto& line) { say(line); });
        if (undoing_.needs_copy() && io::status_of(copy_)) {
            say(fmt::format("Kept {}, as servers that name it could not start without it.", copy_));
        }
        if (const auto left = stores_.left(); !left.empty()) {
            say("Still there: " + join(left, ", "));
        }
        if (const auto clients = open_clients(context_.environment); !clients.empty()) {
            say(fmt::format("Restart {}, where servers still run under mcpvisor.",
                            list_some({clients.begin(), clients.end()}, 4)));
        }
        if (const auto unit = config::locate(config::config_home, context_.environment,
                                             "systemd/user/default.target.wants/mcpvisor.service");
            io::link_status_of(unit)) {
            say("systemd would start the daemon again: run systemctl --user disable mcpvisor");
        }
        const auto own = own_command(context_);
        if (status() != ExitStatus::done) {
            const bool is_gone = path::has_folder(own) && !io::status_of(copy_) && is_copys_;
            say(fmt::format("Next, fix what is named above, and run {}uninstall again.",
                            is_gone ? "" : own + " "));
        } else if (!undoing_.staying().empty()) {
            say("Next, change those entries. Until then, keep the mcpvisor that they run.");
        } else {
            say("No config that was found runs mcpvisor any more. " +
                (is_copys_ ? std::string(no_program_known) : how_to_remove(self_)));
        }
    }

    const config::Context& context_;
    const Prompt& prompt_;
    const std::string self_ = own_file();
    const std::string copy_ = path_of_copy(context_.environment);
    /// The copy is all there is of us that lasts.
    const bool is_copys_ = lies_beneath(self_, "_npx") || self_ == io::real_disk().real_path(copy_);
    Undoing undoing_{context_, prompt_};
    Stores stores_{context_.environment};
    std::optional<control::Runtime> runtime_;
    bool has_failed_ = false;
};

}  // namespace

ExitStatus uninstall(const config::Context& context, const Prompt& prompt) {
    return Uninstallation(context, prompt).run();
}

}  // namespace mcpvisor::adopt
