#include "mcpvisor/platform/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "back_end.hpp"
#include "container_watch.hpp"
#include "helpers.hpp"
#include "lifeline.hpp"
#include "mailbox.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/platform/child.hpp"
#include "mcpvisor/platform/kill_policy.hpp"
#include "striker.hpp"
#include "system.hpp"
#include "tree_record.hpp"

namespace mcpvisor::platform::keeper {
namespace {

using Clock = std::chrono::steady_clock;

/// From SIGTERM to SIGKILL, when there is no supervisor to say.
constexpr Duration orphan_grace = 1s;
/// A client that signals us is signalling all its descendants, as opencode does. The server gets
/// this long to act on that, before we add a signal of our own.
constexpr Duration signalled_grace = 2s;
/// A linker may still have the program open.
constexpr Duration busy_program_wait = 10s;
constexpr std::chrono::milliseconds retry_interval = 50ms;
/// No system tells of another process's socket closing.
constexpr std::chrono::milliseconds helper_interval = 1s;
/// A process may seem this much older than it is.
constexpr Duration age_tick = 10ms;

/// Makes signals readable, a byte each.
io::Fd catch_signals(std::initializer_list<int> signals) {
    static int writing_end = -1;
    static io::Pipe pipe = io::make_pipe();
    writing_end = pipe.write.get();
    fcntl(writing_end, F_SETFL, O_NONBLOCK);
    fcntl(pipe.read.get(), F_SETFL, O_NONBLOCK);
    for (const int signal : signals) {
        std::signal(signal, [](int number) {
            const int error = errno;
            const auto byte = static_cast<char>(number);
            std::ignore = write(writing_end, &byte, 1);
            errno = error;
        });
    }
    return std::move(pipe.read);
}

/// A reading end of the pipe that `fd` writes to, on a system that gives one.
io::Fd reader_of(int fd) {
    const auto path = "/dev/fd/" + std::to_string(fd);
    return io::Fd(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

class Keeper {
public:
    Keeper(io::Fd lifeline, const std::string& record, KillPolicy policy, Command command)
        : lifeline_(std::move(lifeline)),
          signals_(catch_signals({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT})),
          record_(record),
          policy_(std::move(policy)),
          command_(std::move(command)),
          container_(command_, stdio_, record_, lifeline_),
          helpers_(record),
          lineage_(Lineage::of({inspect_process(getpid()).value_or(ProcessInfo{.pid = getpid()}),
                                std::string(variable(io::own_environment(), tree_marker)), record,
                                pipe_of(getpid(), errors_.get())})) {
        if (!back_end::adopt_orphans()) {
            io::throw_errno("become a subreaper");
        }
    }

    void run() {
        mailbox_.emplace(command_, mailbox_path(record_.path()));
        if (!command_.program.empty()) {
            launch(command_);
        }
        see_to_end();
        container_.stop([this] { return is_awaited(); });
        if (helpers_.are_any_spared()) {
            stay_with_helpers();
        }
        remove_record(record_.path());
    }

private:
    /// Returns once nothing is left but what is spared.
    void see_to_end() {
        while (lineage_->look(policy_, reap()) && (striker_.is_idle() || strike())) {
            const bool is_calm = striker_.is_idle() && alone_at_ == never;
            wait(is_calm ? lineage_->look_interval_ms() : static_cast<int>(retry_interval.count()));
        }
    }

    /// Without a record, a later launch would not know to wait.
    bool is_awaited() {
        wait(0);
        return !lifeline_.is_broken() && (has_successor_ || record_.path().empty());
    }

    /// Ends each when its last outsider has gone, and all if we are signalled.
    void stay_with_helpers() {
        auto spared = survivors();
        note_released(record_.path(), spared);
        for (const auto& process : spared) {
            if (process.pid == process.group) {
                lifeline_.report(Report::Kind::spared_helper, process);
            }
        }
        lifeline_.release();
        alone_at_ = never;
        while (helpers_.are_any_spared()) {
            wait(helper_interval.count());
            discard_output();
            reap();
            if (auto found = survivors();
                !std::ranges::equal(found, spared, {}, &ProcessInfo::pid, &ProcessInfo::pid)) {
                spared = std::move(found);
                note_released(record_.path(), spared);
            }
            if (alone_at_ != never) {
                helpers_.spare_none();
            } else if (!helpers_.review(spared, Clock::now())) {
                continue;
            }
            striker_.begin_again(Clock::now() + orphan_grace);
            see_to_end();
        }
    }

    void discard_output() const {
        std::string bytes(64 * kib, '\0');
        for (const auto& output : outputs_) {
            std::ignore = read(output.get(), bytes.data(), bytes.size());
        }
    }

    Processes survivors() const { return lineage_->survivors(policy_).value_or(Processes{}); }

    void launch(const Command& command) {
        start(command);
        if (!mailbox_->is_open()) {
            let_go();
        }
    }

    /// Starts the command that npm has left, if it has, as if that had been the one all along.
    bool take_over(int npms_status) {
        if (!mailbox_->is_open()) {
            return false;
        }
        const auto command = mailbox_->collect();
        const bool goes_on = command && npms_status == 0 && striker_.is_idle();
        const pid_t npm = policy_.group;
        if (goes_on) {
            start(*command);
        }
        let_go();
        return policy_.group != npm;
    }

    void start(const Command& command) {
        const auto give_up_at = Clock::now() + busy_program_wait;
        // The record is in place by now: a supervisor that dies later leaves a keeper to wait for.
        for (wait(0); striker_.is_idle(); wait(retry_interval.count())) {
            if (container_.must_wait()) {
                continue;
            }
            Child server(command, {.standard = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                                   .dies_with_us = true});
            if (!server.error()) {
                policy_.group = server.release();
                lineage_->note_server(policy_.group);
                record_.write(policy_);
                lifeline_.report(Report::Kind::started, policy_.group);
                return;
            }
            if (server.error() != std::errc::text_file_busy || Clock::now() >= give_up_at) {
                lifeline_.report(Report::Kind::spawn_failed, server.error().value());
                return;
            }
        }
    }

    /// We must not be what keeps the server's pipes open, or its folder in use.
    static void let_go() {
        if (const io::Fd null(open("/dev/null", O_RDWR | O_CLOEXEC)); null) {
            for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
                dup2(null.get(), fd);
            }
        }
        std::ignore = chdir("/");
    }

    /// Returns whether any child is left.
    bool reap() {
        int status = 0;
        pid_t pid = 0;
        while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
            if (pid == policy_.group && !server_has_exited_ && !take_over(status)) {
                server_has_exited_ = true;
                const bool with_tree = alone_at_ != never && striker_.is_idle();
                lifeline_.report(with_tree ? Report::Kind::exited_with_tree : Report::Kind::exited,
                                 status);
            }
            striker_.forget(pid);
        }
        return pid == 0;
    }

    /// Signals what has to go, and returns whether there is any.
    bool strike() {
        auto victims = lineage_->survivors(policy_);
        if (!victims) {
            return false;
        }
        if (container_.is_being_created(*victims, Clock::now())) {
            return true;
        }
        if (std::exchange(spares_helpers_, false)) {
            helpers_.choose(*victims, policy_.group, stdio_, Clock::now());
        }
        if (!helpers_.withhold(*victims).empty() && victims->empty()) {
            return false;
        }
        striker_.strike(*victims, Clock::now());
        return true;
    }

    void wait(int timeout_ms) {
        std::array watched{pollfd{lifeline_.descriptor(), POLLIN, 0},
                           pollfd{signals_.get(), POLLIN, 0}};
        poll(watched.data(), watched.size(), timeout_ms);
        char signal = 0;
        while (read(signals_.get(), &signal, sizeof signal) > 0) {
            if (signal != SIGCHLD) {
                alone_at_ = std::min(alone_at_, Clock::now() + signalled_grace);
            }
        }
        if (Clock::now() >= alone_at_ || (server_has_exited_ && alone_at_ != never)) {
            go_it_alone();
        }
        if (watched[0].revents != 0) {
            const auto order = lifeline_.take_order();
            order ? obey(*order) : go_it_alone();
        }
    }

    /// Less what has started since then, which may be some tool's.
    Processes members_as_of(Instant then) const {
        auto members = lineage_->members(policy_);
        std::erase_if(members, [&](const ProcessInfo& process) {
            const Duration age = age_of(process);
            return age < Clock::now() - then + age_tick;
        });
        return members;
    }

    void obey(const DatedOrder& dated) {
        const Order order = dated.order;
        switch (order) {
        case Order::note_starting:
        case Order::note_answered:
            container_.look([&] { return members_as_of(dated.sent); },
                            order == Order::note_answered);
            break;
        case Order::note_input_closed:
            if (policy_.group != 0) {  // or two that wait could keep each other waiting
                container_.note_ending();
            }
            break;
        case Order::expect_no_successor:
            has_successor_ = false;
            spares_helpers_ = striker_.is_idle();
            break;
        case Order::terminate:
            if (alone_at_ == never || server_has_exited_) {
                striker_.terminate();
            }
            break;
        case Order::kill: striker_.kill(); break;
        }
    }

    void go_it_alone() {
        spares_helpers_ |= striker_.is_idle();
        striker_.terminate(Clock::now() + orphan_grace);
    }

    Lifeline lifeline_;
    io::Fd signals_;
    /// Kept open, so that no other pipe can come to be known by its number.
    io::Fd errors_{fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
    /// A broken pipe would end a spared helper, or an engine's client that we have yet to look at.
    std::array<io::Fd, 2> outputs_{reader_of(STDOUT_FILENO), reader_of(STDERR_FILENO)};
    Stdio stdio_ = stdio_of(getpid());
    TreeRecord record_;
    KillPolicy policy_;
    Command command_;
    ContainerWatch container_;
    Helpers helpers_;
    std::unique_ptr<Lineage> lineage_;
    std::optional<Mailbox> mailbox_;
    Striker striker_{policy_, lifeline_};
    Instant alone_at_ = never;
    bool has_successor_ = true;
    bool spares_helpers_ = false;  ///< those that are in use at the first strike
    bool server_has_exited_ = false;
};

}  // namespace

void run(const Strings& argv) {
    const auto lifeline = argv.size() > 5 ? parse_integer<int>(argv[1]) : std::nullopt;
    if (!lifeline) {
        throw Error("the keeper is for mcpvisor itself to run", ExitStatus::usage);
    }
    name_process(name);
    std::signal(SIGXFSZ, SIG_IGN);  // failing to write the record must cost only the sweep
    back_end::signal_when_orphaned(SIGCONT);  // a stopped keeper would never see its lifeline break
    Keeper(io::Fd(*lifeline), argv[2], KillPolicy::parse(argv[3]),
           {argv[4], Strings(argv.begin() + 5, argv.end()), ".", io::own_environment()})
        .run();
    _exit(0);  // the supervisor's SIGCONT would hang a sanitizer's check at exit
}

}  // namespace mcpvisor::platform::keeper
