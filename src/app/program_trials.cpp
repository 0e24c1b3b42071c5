#include "mcpvisor/app/program_trials.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/config/wrapper.hpp"
#include "mcpvisor/control/caller.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"
#include "mcpvisor/platform/spawn.hpp"

namespace mcpvisor::app {
namespace {

constexpr Duration longest_trial = 5s;
constexpr std::size_t most_output = 64 * kib;

struct Outcome {
    int spawn_error = 0;
    bool has_ended = false;
    bool has_succeeded = false;
    std::string output{};  ///< of both streams

    bool hangs() const { return spawn_error == 0 && !has_ended; }

    /// Reads on from the program's name.
    std::string describe() const {
        if (spawn_error != 0) {
            return "can't be run: " + describe_errno(spawn_error);
        }
        if (hangs()) {
            return "doesn't answer within " + format_duration(longest_trial);
        }
        const auto lines = split(output, "\n");
        return lines.empty() ? "ends without a word"
                             : "fails: " + shorten(printable(lines.front()), 200);
    }
};

/// It stays unreaped, so that its pid is still ours to signal.
bool has_exited(Pid child) {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == child;
}

/// Returns whether there was any.
bool read_waiting(const io::Fd& pipe, std::string& output) {
    std::array<char, 4 * kib> chunk{};
    if (output.size() >= most_output || !io::await(pipe, io::Readiness::readable, {})) {
        return false;
    }
    const auto count = std::max<ssize_t>(read(pipe.get(), chunk.data(), chunk.size()), 0);
    output.append(chunk.data(), count);
    return count > 0;
}

Outcome run_briefly(const std::string& file, Strings arguments, const Environment& environment) {
    arguments.insert(arguments.begin(), file);
    const io::Fd nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    const io::Pipe pipe = io::make_pipe();
    const auto child = platform::spawn(
        {.program = file, .argv = std::move(arguments), .cwd = "/", .environment = environment},
        {.standard = {nothing.get(), pipe.write.get(), pipe.write.get()}, .dies_with_us = true});
    Outcome outcome{.spawn_error = child.error};
    if (child.pid <= 0) {
        return outcome;
    }
    for (const Instant deadline = control::in(longest_trial);
         !outcome.has_ended && control::in(0s) < deadline;) {
        std::this_thread::sleep_for(1ms);
        outcome.has_ended = has_exited(child.pid);
        while (read_waiting(pipe.read, outcome.output)) {
        }
    }
    kill(-child.pid, SIGKILL);  // it leads a session of its own, and may be a shim with a child
    int status = -1;
    outcome.has_succeeded = waitpid(child.pid, &status, 0) == child.pid && status == 0;
    return outcome;
}

std::optional<ProgramFault> judge(const std::string& file, const Outcome& outcome) {
    if (outcome.has_succeeded) {
        return std::nullopt;
    }
    constexpr std::string_view unknown = "there is no option ";
    const auto name = printable(file);
    if (const auto at = outcome.output.find(unknown); at != std::string::npos) {
        const auto words = split(std::string_view(outcome.output).substr(at), " ;\n");
        return ProgramFault{fmt::format("{} is too old to know {}", name,
                                        printable(words.size() > 4 ? words[4] : "an option")),
                            file.ends_with("/mcpvisor/bin/mcpvisor")
                                ? "update that copy with: mcpvisor install"
                                : "update that mcpvisor, or remove it"};
    }
    return ProgramFault{fmt::format("{} {}", name, outcome.describe()),
                        outcome.spawn_error == EACCES
                            ? "make it executable, on a file system that is not mounted noexec"
                            : "install that mcpvisor anew, or remove it"};
}

}  // namespace

Invocation::Invocation(std::string its_program, const Strings& words,
                       const config::Definition& definition)
    : program(std::move(its_program)),
      arguments(words.begin() + 1, std::find(words.begin() + 1, words.end(), "--")),
      cwd(definition.cwd),
      search_path(mcpvisor::search_path(definition.environment())) {
    // Entries that differ only in their names need one trial.
    const auto name = std::ranges::find(arguments, "--name");
    if (arguments.end() - name > 1 && !name[1].starts_with('-')) {
        name[1] = "trial";
    }
}

bool ProgramTrials::came_with_project(const std::string& file, const std::string& project) const {
    const Disk& disk = io::real_disk();
    const auto real = disk.real_path(file);
    const auto users = find_program(disk, config::our_name, "/", environment_);
    return (path::is_within(file, project) || path::is_within(real, disk.real_path(project))) &&
           project != variable(environment_, "HOME") && file != users &&
           file != disk.real_path(platform::own_program);
}

std::optional<ProgramFault> ProgramTrials::fault_of(const Invocation& invocation) {
    const auto& [program, arguments, cwd, search_path, untrusted] = invocation;
    const auto file = find_program(io::real_disk(), program, cwd, {{"PATH", search_path}});
    if (!file || io::real_disk().kind(*file) == Disk::Kind::missing) {
        if (contains(file ? program : search_path, "${")) {
            return std::nullopt;  // only the client can fill that in
        }
        return file ? ProgramFault{printable(*file) + " doesn't exist", "put mcpvisor there", true}
                    : ProgramFault{printable(program) + " is not on PATH",
                                   "put it, or a link to it, in a folder on PATH", true};
    }
    if (untrusted && came_with_project(*file, *untrusted)) {
        return std::nullopt;
    }
    // A shim finds its interpreter on PATH. No other variable of the entry's may steer the trial.
    auto environment = environment_;
    const auto& path = environment["PATH"] =
        untrusted ? std::string(mcpvisor::search_path(environment_)) : search_path;
    for (const auto& known : {Strings{}, arguments}) {
        if (const auto found = results_.find({*file, path, known}); found != results_.end()) {
            return found->second;
        }
    }
    // Every release reads its options in order, and refuses one that it lacks before it helps.
    auto asking = arguments;
    asking.emplace_back("--help");
    const auto outcome = run_briefly(*file, asking, environment);
    return results_[{*file, path, outcome.hangs() ? Strings{} : arguments}] = judge(*file, outcome);
}

std::string version_of(const std::string& file) {
    const auto outcome = run_briefly(file, {"--version"}, {});
    const auto words = split(outcome.output, " \n");
    if (!outcome.has_succeeded || words.size() != 2 || words[0] != config::our_name) {
        throw Error(outcome.describe());
    }
    return std::string(words[1]);
}

}  // namespace mcpvisor::app
