#include "mcpvisor/platform/self.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "back_end.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

constexpr std::size_t longest_peek = 4096;

rlimit inherited_file_limit{};
pid_t parent_at_start = 0;

}  // namespace

void prepare_process() {
    parent_at_start = getppid();
    // Otherwise the next file that we open would become stdin or stdout. Writes must still
    // fail, or we would never learn that no client is there.
    for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_RDWR) < 0) {
            io::throw_errno("open /dev/null");
        }
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
        std::signal(signal, SIG_IGN);
    }
    std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, the system reaps our children unseen
    back_end::prepare_process();
    tune_allocator();
    // Pid 1 gets no signal that it has no handler for, not even one that would end any other.
    if (getpid() == 1) {
        for (const int signal : {SIGTERM, SIGINT}) {
            std::signal(signal, [](int number) { _exit(128 + number); });
        }
    }
    if (getrlimit(RLIMIT_NOFILE, &inherited_file_limit) == 0) {
        const rlimit raised{
            std::max(inherited_file_limit.rlim_cur, most_open_files(inherited_file_limit.rlim_max)),
            inherited_file_limit.rlim_max};
        setrlimit(RLIMIT_NOFILE, &raised);
    }
}

void restore_file_limit() {
    if (inherited_file_limit.rlim_max != 0) {
        setrlimit(RLIMIT_NOFILE, &inherited_file_limit);
    }
}

void detach(std::string_view name) {
    name_process(name);
    const pid_t child = fork();
    if (child < 0) {
        io::throw_errno("fork");
    }
    if (child > 0) {
        _exit(0);
    }
}

void become(const std::string& program, Strings argv) {
    std::vector<char*> pointers;
    for (auto& word : argv) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    restore_file_limit();
    execv(program.c_str(), pointers.data());
}

std::optional<std::string> peek_input(Instant deadline) {
    const io::Fd input(dup(STDIN_FILENO));
    if (!input || io::is_terminal(input.get())) {
        return "";
    }
    if (!io::await(input, io::Readiness::readable, deadline)) {
        return std::nullopt;
    }
    std::string bytes(longest_peek, '\0');
    const auto count = recv(input.get(), bytes.data(), bytes.size(), MSG_PEEK);
    return count < 0 ? peek_pipe(input, longest_peek) : bytes.substr(0, count);
}

void ignore_requests_to_stop() {
    std::signal(SIGTERM, SIG_IGN);
}

Pid first_parent() {
    return parent_at_start;
}

ParentWatch::ParentWatch(io::Loop& loop, io::Callback on_exit)
    : on_exit_(std::move(on_exit)), next_look_(loop, [this] { look(); }) {
    if (parent_at_start <= 1) {
        return;
    }
    parent_ = watch_exit(parent_at_start);
    // If it has gone already, its pid may be another's.
    if (!parent_ || getppid() != parent_at_start) {
        next_look_.set_after(0s);
        return;
    }
    exited_.emplace(loop, parent_.get(), [this](unsigned) {
        exited_.reset();
        on_exit_();
    });
    exited_->watch(io::Poll::readable);
}

void ParentWatch::look() {
    getppid() == parent_at_start ? next_look_.set_after(1s) : on_exit_();
}

}  // namespace mcpvisor::platform
