#include "back_end.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/file_events.hpp"
#include "mcpvisor/platform/files.hpp"
#include "mcpvisor/platform/self.hpp"
#include "system.hpp"

namespace mcpvisor::platform {

void back_end::prepare_process() {
    io::keeps_to_posix = true;
}

bool back_end::adopt_orphans() {
    return true;
}

bool back_end::signal_when_orphaned(int /*signal*/) {
    return true;
}

bool back_end::close_all_on_exec() {
    return false;
}

back_end::SharedFile back_end::share_file(const std::string& place) {
    // On Linux it is a link that would lead npm to itself, and names no file once ours is replaced.
    const auto target = io::link_target(own_program);
    return {io::Fd(open(place.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)),
            place, target.empty() ? own_program : target};
}

io::Fd watch_exit(pid_t /*pid*/) {
    return {};
}

int send_signal(const ProcessInfo& process, int signal) {
    if (!is_running(process)) {
        return ESRCH;
    }
    return kill(process.pid, signal) == 0 ? 0 : errno;
}

Limits limits_in(const std::string& /*folder*/) {
    return {
        .back_end = "portable",
        .holds_every_descendant = false,
        .texts = {"promise 1: a process escapes if it sheds its parent, session, environment "
                  "and stderr between two looks, which are a second apart",
                  "promise 1: if mcpvisor is killed while a keeper is stopped, together with it "
                  "or just after it, the server runs on until the next mcpvisor starts",
                  "promise 2: a file that is still open for writing counts as finished",
                  "promise 6: watched files are scanned before each call, and each second"}};
}

/// There are no events, so every watcher scans.
const bool EventQueue::exists = false;

EventQueue::EventQueue() : error_(ENOSYS) {}

EventQueue::Added EventQueue::add(const std::string& /*folder*/,
                                  watch::Interest /*interest*/) const {
    return {.error = error_};
}

void EventQueue::remove(WatchId /*watch*/) const {}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): both back ends declare it
bool EventQueue::read(const std::function<void(const FileEvent&)>& /*on_event*/) const {
    return true;
}

std::string EventQueue::explain(int error) {
    return std::generic_category().message(error);
}

WatchLimits watch_limits() {
    return {};
}

std::optional<bool> is_open_for_writing(const std::string& /*file*/) {
    return std::nullopt;
}

bool is_written_remotely(const std::string& /*folder*/) {
    return false;
}

}  // namespace mcpvisor::platform
