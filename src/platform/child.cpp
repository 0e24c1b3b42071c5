#include "mcpvisor/platform/child.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>
#include <vector>

// Version 1 of Boost.Process needs no compiled library. It moved in Boost 1.86.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/version.hpp>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace process = boost::process;
#endif

#include "back_end.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "system.hpp"

// Boost forks, binds the standard streams, execs, reports a failure to do so, and waits. It is not
// trusted with the rest:
// - Its `args` can't give an argv[0] other than the path, and takes `front()` of an empty argument.
// - Its `environment` takes time by the square of the number of variables.
// - Its `start_dir` carries on in the wrong folder if the right one is missing.
// - Its timed waits replace the handler of SIGCHLD.
// - Its `use_vfork` reports a failure through shared memory, and so not at all where vfork is
//   emulated by fork, as under Valgrind.
namespace mcpvisor::platform {
namespace {

constexpr const char* system_shell = "/bin/sh";
constexpr std::size_t most_captured = mib;

std::vector<char*> pointers_to(Strings& strings) {
    std::vector<char*> pointers;
    for (auto& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// Runs between fork and exec, where only async-signal-safe calls may be made.
bool prepare_child(const Command& command, const Inheritance& inheritance, pid_t parent) {
    for (int signal = 1; signal < NSIG; ++signal) {
        std::signal(signal, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    setsid();
    if (inheritance.dies_with_us &&
        (!back_end::signal_when_orphaned(SIGKILL) || getppid() != parent)) {
        return false;
    }

    restore_file_limit();
    if (!back_end::close_all_on_exec()) {
        for (int fd = std::min(getdtablesize(), 65'536) - 1; fd >= 3; --fd) {
            fcntl(fd, F_SETFD, FD_CLOEXEC);
        }
    }
    if (inheritance.extra_fd != Inheritance::nothing) {
        fcntl(inheritance.extra_fd, F_SETFD, 0);
    }
    return chdir(command.cwd.empty() ? "/" : command.cwd.c_str()) == 0;
}

bool is_bare_script(const Command& command) {
    const auto start = io::read_file(path::resolve(command.cwd, command.program), 256).value_or("");
    return !start.empty() && !start.starts_with("#!") && start.find('\0') == std::string::npos;
}

enum class ChildState : std::uint8_t { running, exited, reaped };

/// It stays unreaped, so that its pid is still ours to signal.
ChildState state_of(pid_t child) {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        return ChildState::reaped;
    }
    return info.si_pid == child ? ChildState::exited : ChildState::running;
}

/// Reads what comes by `deadline`, and then all that is there. Returns false at the pipe's end.
bool read_output(const io::Fd& pipe, Instant deadline, std::string& output) {
    while (output.size() <= most_captured &&
           io::await(pipe, io::Readiness::readable, std::exchange(deadline, {}))) {
        const auto bytes = io::read_some(pipe.get());
        if (bytes.empty()) {
            return false;
        }
        output += bytes;
    }
    return true;
}

}  // namespace

Command shell_command(std::string line, std::string cwd, Environment environment) {
    return {system_shell, {"sh", "-c", std::move(line)}, std::move(cwd), std::move(environment)};
}

Child::Child(const Command& command, const Inheritance& inheritance) {
    Inheritance given = inheritance;
    io::Fd null;
    if (std::ranges::count(given.standard, Inheritance::nothing) > 0) {
        null = io::Fd(open("/dev/null", O_RDWR | O_CLOEXEC));
        if (!null) {
            error_ = io::last_error();
            return;
        }
        std::ranges::replace(given.standard, Inheritance::nothing, null.get());
    }
    start(command, given);
    if (error_ == std::errc::executable_format_error && is_bare_script(command)) {
        // As execvp(3) does, and so every client that runs on Node.
        Command script = command;
        script.argv.front() = std::exchange(script.program, system_shell);
        script.argv.insert(script.argv.begin(), script.program);
        start(script, given);
    }
}

void Child::start(const Command& command, const Inheritance& inheritance) {
    Strings arguments = command.argv;
    Strings variables;
    for (const auto& [name, value] : command.environment) {
        variables.emplace_back(name).append("=").append(value);
    }
    auto argv = pointers_to(arguments);
    auto envp = pointers_to(variables);
    const pid_t parent = getpid();

    const auto describe = [&](auto& executor) {
        executor.exe = command.program.c_str();
        executor.cmd_line = argv.data();
        executor.env = envp.data();
    };
    const auto bind = [&](int fd) { return process::posix::fd.bind(fd, inheritance.standard[fd]); };
    const auto prepare = [&](auto& executor) {
        if (!prepare_child(command, inheritance, parent)) {
            executor.set_error(io::last_error(), "");
            _exit(EXIT_FAILURE);
        }
    };
    // Boost reaps a child that has failed only if it has exited by then.
    const auto reap = [](auto& executor, const std::error_code&) {
        std::error_code ignored;
        process::child(executor.pid).terminate(ignored);
    };

    // Until the child has reset them, our handlers would pass its signals on to our own loop.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::error_code error;
    process::child child(process::extend::on_setup = describe, bind(STDIN_FILENO),
                         bind(STDOUT_FILENO), bind(STDERR_FILENO),
                         process::extend::on_exec_setup = prepare, process::extend::on_error = reap,
                         error);
    child.detach();
    // Boost has ways to fail that report no error and give -1 as the pid, which `kill` reads as
    // all.
    if (!error && child.id() <= 0) {
        error.assign(errno == 0 ? EAGAIN : errno, std::system_category());
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    error_.assign(error.value(), std::generic_category());
    pid_ = error_ ? 0 : child.id();
}

bool Child::has_exited() const {
    return pid_ == 0 || state_of(pid_) != ChildState::running;
}

ProcessExit Child::wait() {
    if (const Pid pid = release(); pid > 0) {
        process::child child(pid);
        child.detach();
        std::error_code error;
        child.wait(error);
        if (!error) {
            exit_ = exit_from_wait_status(child.native_exit_code());
        }
    }
    return exit_;
}

ProcessExit Child::kill() {
    if (pid_ > 0 && state_of(pid_) != ChildState::reaped) {
        ::kill(-pid_, SIGKILL);  // our own unreaped child leads that group
    }
    return wait();
}

Captured run_and_capture(const Command& command, const CaptureOptions& options) {
    io::Pipe pipe = io::make_pipe();
    const int errors = options.with_errors ? pipe.write.get() : Inheritance::nothing;
    Child child(command, {.standard = {Inheritance::nothing, pipe.write.get(), errors},
                          .dies_with_us = true});
    pipe.write = {};
    Captured captured{.error = child.error()};
    if (captured.error) {
        return captured;
    }
    // Not until the end of its output, which a helper of its own may keep open.
    while (!child.has_exited()) {
        const Instant now = std::chrono::steady_clock::now();
        if (now >= options.deadline || captured.output.size() > most_captured) {
            return captured;
        }
        if (!read_output(pipe.read, now + 20ms, captured.output)) {
            std::this_thread::sleep_for(1ms);
        }
        if (options.on_wait) {
            options.on_wait();
        }
    }
    read_output(pipe.read, {}, captured.output);
    captured.exit = options.spares_helpers ? child.wait() : child.kill();
    return captured;
}

}  // namespace mcpvisor::platform
