#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <set>

#include "file_change.hpp"
#include "hook_change.hpp"
#include "mcpvisor/adopt/install.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/command/options.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/control/client.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "mcpvisor/platform/sweep.hpp"
#include "stores.hpp"
#include "survey.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::string_view debians_binary = "/usr/bin/mcpvisor";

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
    if (lies_beneath(self, "_npx") || path::ends_with(self, end_of_copys_path)) {
        return "If you installed mcpvisor with npm or as an editor's extension, remove that too.";
    }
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
        : context_(context), prompt_(prompt) {}

    ExitStatus run() && {
        for (const auto& found : find_files(context_)) {
            attempt(found.file, [&] { plan(found); });
        }
        if (HookChange::is_to_undo(context_)) {
            attempt({}, [&] { hook_.emplace(undo_, context_, prompt_.is_dry_run); });
        }
        attempt({}, [&] { runtime_.emplace(context_.environment); });
        const auto steps = list_steps();
        prompt_.print(steps.empty() ? "mcpvisor has changed and stored nothing.\n"
                                    : "This will:\n" + steps);
        show_problems();
        std::string diff = hook_ ? hook_->diff() : "";
        for (const auto& change : changes_) {
            diff += change.diff();
        }
        if (steps.empty() ? prompt_.is_dry_run : !prompt_.seek_consent(diff)) {
            return status_;
        }
        undo_adoptions();
        remove_stores();
        say_what_is_next();
        return status_;
    }

private:
    void say(const std::string& line) const { prompt_.print(printable(line) + '\n'); }

    /// A failure leaves `file` as it is, and so what it may need.
    void attempt(const std::string& file, const auto& action) {
        try {
            action();
        } catch (const Error& error) {
            const auto text = io::read_file(file, 1024 * mib);
            if (text && !contains(*text, config::our_name) && !contains(*text, {"\0", 1})) {
                return;  // broken, but none of ours
            }
            problems_.emplace_back(error.what());
            status_ = ExitStatus::failed;
            if (!file.empty()) {
                stuck_.push_back(io::real_disk().real_path(file));
                needs_copy_ = needs_copy_ || !text || contains(*text, end_of_copys_path) ||
                              contains(*text, {"\0", 1});
            }
        }
    }

    void show_problems() {
        for (const auto& problem : std::exchange(problems_, {})) {
            prompt_.warn(problem);
        }
    }

    /// A prefix in a file that git tracks is the team's, unless we put it there.
    void plan(const FoundFile& found) {
        const bool has_any = !found.problem.empty() ||
                             std::ranges::any_of(found.entries, &ClientEntry::runs_mcpvisor) ||
                             std::ranges::any_of(found.entries, &ClientEntry::names_copy);
        if (!has_any) {
            if (!prompt_.is_dry_run) {
                Rewrite::remove_draft_of(found.file);
            }
            return;
        }
        if (!found.was_adopted && is_tracked_by_git(found.file, context_.environment)) {
            note_what_stays(found.file, found.entries);
            return;
        }
        std::list<FileChange> planned;
        auto& change = planned.emplace_back(AdoptionRequest{undo_, found.file}, context_, trials_);
        if (!prompt_.is_dry_run) {
            change.prepare();
        }
        note_what_stays(found.file, change.adoption().entries);
        if (change.adoption().is_stuck) {
            stuck_.push_back(io::real_disk().real_path(found.file));
            status_ = ExitStatus::failed;
        }
        changes_.splice(changes_.end(), planned);
    }

    void note_what_stays(const std::string& file, const std::vector<ClientEntry>& entries) {
        for (const auto& entry : entries) {
            needs_copy_ = needs_copy_ || entry.names_copy;
            if (entry.runs_mcpvisor || entry.names_copy) {
                const auto fix = entry.is_adopted()
                                     ? fmt::format("adopt --undo --only {} {} takes that out",
                                                   command::quote(entry.name), command::quote(file))
                                     : "edit that by hand";
                staying_.push_back(
                    fmt::format("{} in {} still runs mcpvisor; {}", entry.title(), file, fix));
            }
        }
    }

    std::string list_steps() const {
        std::string text;
        const auto add = [&](const std::string& step) { text += "  " + printable(step) + '\n'; };
        for (const auto& change : changes_) {
            if (change.changes()) {
                add(fmt::format("undo {}: {}", change.file(),
                                join(change.adoption().changed, ", ")));
            }
        }
        if (hook_) {
            add("take Claude Code's hook out of " + hook_->settings_file());
        }
        if (runtime_ && runtime_->expects_daemon()) {
            add("stop the daemon");
        }
        for (const auto& stored : stores_.list()) {
            if (!needs_copy_ || !contains(stored, end_of_copys_path)) {
                add("remove " + stored);
            }
        }
        return text;
    }

    void undo_adoptions() {
        io::remove_file(io::uninstall_mark());  // as an undo makes a backup
        for (const auto& file : AdoptedFiles(io::state_folder(context_.environment)).list()) {
            if (!io::link_status_of(file)) {
                say(fmt::format("{} is gone. If you moved it, run adopt --undo on it there.",
                                file));
            }
        }
        for (const auto& change : changes_) {
            attempt(change.file(), [&] { change.commit(false, prompt_); });
        }
        if (hook_) {
            attempt({}, [&] { hook_->commit(prompt_); });
        }
    }

    void remove_stores() {
        const bool is_in_use = !open_clients(context_.environment).empty();
        if (runtime_) {
            std::ignore = io::replace_private_file(io::uninstall_mark(), "");
            attempt({}, [&] { stop_daemon(*runtime_); });
        }
        stores_.remove(stuck_, needs_copy_);
        if (runtime_ && !is_in_use) {
            clear_runtime_folder(*runtime_, context_.environment);
        }
        show_problems();
    }

    void say_what_is_next() const {
        for (const auto& file : stuck_) {
            say(fmt::format("{} could not be undone, so its backups are kept.", file));
        }
        std::ranges::for_each(staying_, [&](const auto& line) { say(line); });
        if (const auto copy = path_of_copy(context_.environment);
            needs_copy_ && io::status_of(copy)) {
            say(fmt::format("Kept {}, as servers that name it could not start without it.", copy));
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
        if (status_ != ExitStatus::done) {
            say(fmt::format("Next, fix what is named above, and run {} uninstall again.",
                            own_command(context_)));
        } else if (!staying_.empty()) {
            say("Next, change those entries. Until then, keep the mcpvisor that they run.");
        } else {
            say("No config runs mcpvisor any more. " + how_to_remove(self_));
        }
    }

    const config::Context& context_;
    const Prompt& prompt_;
    const Choices undo_{.undo = true};
    const std::string self_ = own_file();  ///< which may be the copy, and so go
    app::ProgramTrials trials_{context_.environment};
    Stores stores_{context_.environment};
    std::list<FileChange> changes_;
    std::optional<HookChange> hook_;
    std::optional<control::Runtime> runtime_;
    Strings problems_;  ///< yet to be shown
    Strings stuck_;     ///< the real paths of the files that can't be undone
    Strings staying_;   ///< a line for each entry that goes on running mcpvisor
    bool needs_copy_ = false;
    ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus uninstall(const config::Context& context, const Prompt& prompt) {
    return Uninstallation(context, prompt).run();
}

}  // namespace mcpvisor::adopt
