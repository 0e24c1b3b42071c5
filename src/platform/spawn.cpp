#include "mcpvisor/platform/spawn.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>
#include <vector>

// Version 1 of Boost.Process needs no compiled library. It moved in Boost 1.86.
#define BOOST_PROCESS_USE_STD_FS
// A fork would stall the loop for longer the larger the supervisor is. Boost goes by POSIX, which
// has dropped vfork, but Linux hasn't.
#define BOOST_POSIX_HAS_VFORK 1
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
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/self.hpp"

namespace mcpvisor::platform {
namespace {

std::vector<char*> pointers_to(Strings& strings) {
    std::vector<char*> pointers;
    for (auto& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// Runs before exec, perhaps in the parent's memory, so it may change nothing there.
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

    for (int fd = 0; fd < 3; ++fd) {
        if (dup2(inheritance.standard[fd], fd) < 0) {
            return false;
        }
    }
    restore_file_limit();
    if (!back_end::close_all_on_exec()) {
        for (int fd = std::min(getdtablesize(), 65'536) - 1; fd >= 3; --fd) {
            fcntl(fd, F_SETFD, FD_CLOEXEC);
        }
    }
    if (inheritance.extra_fd >= 0) {
        fcntl(inheritance.extra_fd, F_SETFD, 0);
    }
    // Boost's own start_dir would carry on in the wrong folder.
    return chdir(command.cwd.c_str()) == 0;
}

Spawned execute(const Command& command, const Inheritance& inheritance) {
    Strings arguments = command.argv;
    Strings variables;
    for (const auto& [name, value] : command.environment) {
        variables.emplace_back(name).append("=").append(value);
    }
    auto argv = pointers_to(arguments);
    auto envp = pointers_to(variables);
    const pid_t parent = getpid();

    // Set directly, since Boost's own properties can't give an argv[0] that isn't the path.
    const auto describe = [&](auto& executor) {
        executor.exe = command.program.c_str();
        executor.cmd_line = argv.data();
        executor.env = envp.data();
    };
    const auto prepare = [&](auto& executor) {
        if (!prepare_child(command, inheritance, parent)) {
            executor.set_error(std::error_code(errno, std::system_category()), "");
            _exit(EXIT_FAILURE);
        }
    };

    // Until the child has reset them, our handlers would pass its signals on to our own loop.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::error_code error;
    const auto start = [&](auto... how) {
        return process::child(process::extend::on_setup = describe,
                              process::extend::on_exec_setup = prepare, how..., error);
    };
    auto child = back_end::has_vfork() ? start(process::posix::use_vfork) : start();
    // Boost has ways to fail that report no error and give -1 as the pid, which `kill` reads as
    // all.
    if (!error && child.id() <= 0) {
        error.assign(errno == 0 ? EAGAIN : errno, std::system_category());
    }
    child.detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error ? Spawned{.error = error.value()} : Spawned{.pid = child.id()};
}

bool is_bare_script(const Command& command) {
    const auto start = io::read_file(path::resolve(command.cwd, command.program), 256).value_or("");
    return !start.empty() && !start.starts_with("#!") && start.find('\0') == std::string::npos;
}

}  // namespace

Spawned spawn(const Command& command, const Inheritance& inheritance) {
    const Spawned child = execute(command, inheritance);
    if (child.error != ENOEXEC || !is_bare_script(command)) {
        return child;
    }
    // As execvp(3) does, and so every client that runs on Node.
    Command script = command;
    script.argv.front() = std::exchange(script.program, "/bin/sh");
    script.argv.insert(script.argv.begin(), script.program);
    return execute(script, inheritance);
}

}  // namespace mcpvisor::platform
