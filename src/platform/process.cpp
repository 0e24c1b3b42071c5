#include "mcpvisor/platform/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/signal.hpp"
#include "mcpvisor/platform/process_table.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

ProcessTable read_process_table() {
    ProcessTable processes;
    for (const pid_t pid : all_processes()) {
        const auto info = inspect_process(pid);
        if (!info || info->is_dead) {
            continue;
        }
        auto& process = processes[pid] = {.parent = info->parent,
                                          .session = info->session,
                                          .name = info->name,
                                          .age = age_of(*info),
                                          .memory = info->resident_bytes,
                                          .is_ours = is_ours(pid)};
        if (process.is_ours) {
            process.argv = arguments_of(pid);
            process.cwd = working_folder_of(pid);
            process.environment = environment_of(pid);
            process.is_ours = !process.cwd.empty();
            note_descriptors(pid, process);
        }
    }
    return processes;
}

ListedProcess::Input ListedProcess::input_kind() const {
    if (input.starts_with("pipe:")) {
        return Input::pipe;
    }
    if (input.starts_with("socket:")) {
        return Input::socket;
    }
    return input.starts_with("/dev/pts/") || input.starts_with("/dev/tty") ? Input::terminal
                                                                           : Input::other;
}

Stdio stdio_of(pid_t pid) {
    return {pipe_of(pid, STDIN_FILENO), pipe_of(pid, STDOUT_FILENO)};
}

std::string variable_of(pid_t pid, std::string_view name) {
    return std::string(variable(environment_of(pid), name));
}

Strings names_of(const ProcessInfo& process) {
    // tmux calls itself "tmux: server".
    Strings names{process.name.substr(0, process.name.find(':'))};
    const auto words = arguments_of(process.pid);
    if (!words.empty()) {
        names.emplace_back(path::name(words[0]));
    }
    // The kernel cuts a script's name to 15 bytes; the whole is its interpreter's argument.
    if (words.size() > 1 && path::name(words[1]).starts_with(process.name)) {
        names.emplace_back(path::name(words[1]));
    }
    return names;
}

ProcessExit exit_from_wait_status(int status) {
    return WIFSIGNALED(status) ? ProcessExit{.signal = WTERMSIG(status),
                                             .signal_name = io::signal_name(WTERMSIG(status))}
                               : ProcessExit{.code = WEXITSTATUS(status)};
}

}  // namespace mcpvisor::platform
