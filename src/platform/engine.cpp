#include "engine.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/spawn.hpp"

namespace mcpvisor::platform {
namespace {

constexpr Duration time_to_answer = 10s;
/// Beyond a container's stop timeout, to kill it and to take down its network and mounts.
constexpr Duration time_to_clean_up = 20s;
constexpr Duration notice_interval = 1s;
constexpr std::size_t most_output = mib;

Instant from_now(Duration delay) {
    return std::chrono::steady_clock::now() + delay;
}

}  // namespace

Engine::Engine(Command client, Containers::OnWait on_wait)
    : client_(std::move(client)),
      on_wait_(std::move(on_wait)),
      next_notice_(from_now(notice_interval)) {
    if (io::real_disk().kind(client_.cwd) != Disk::Kind::folder) {
        client_.cwd = "/";
    }
}

std::optional<Strings> Engine::list(const std::string& filter, bool all) {
    Strings words{"ps", "--quiet", "--no-trunc", "--filter", filter};
    if (all) {
        words.emplace_back("--all");
    }
    const auto listed = run(std::move(words), {}, from_now(time_to_answer));
    if (!listed) {
        return std::nullopt;
    }
    has_answered_ = true;
    // Nothing but ids, whatever a wrapper may print.
    auto lines = split(*listed, "\r\n");
    std::erase_if(lines, std::not_fn(command::is_container_id));
    return Strings(lines.begin(), lines.end());
}

std::optional<std::chrono::seconds> Engine::stop_timeout(const std::string& id) {
    const auto text = run({"container", "inspect", "--format", "{{json .Config.StopTimeout}}"},
                          {id}, from_now(time_to_answer));
    const auto seconds = parse_integer<int>(trim(text.value_or("")));
    return seconds ? std::optional(std::chrono::seconds(*seconds)) : std::nullopt;
}

bool Engine::stop(const Strings& ids, std::chrono::seconds timeout) {
    const Instant deadline = timeout < 0s ? never : from_now(timeout + time_to_clean_up);
    run({"stop"}, ids, deadline);  // it fails for one that has just gone by itself
    return from_now(0s) < deadline;
}

void Engine::remove(const Strings& ids) {
    run({"rm", "--force", "--volumes"}, ids, from_now(time_to_answer));
}

/// Its output, if it succeeds in time.
std::optional<std::string> Engine::run(Strings words, const Strings& ids, Instant deadline) {
    Command command = client_;
    std::ranges::move(words, std::back_inserter(command.argv));
    std::ranges::copy(ids, std::back_inserter(command.argv));
    const io::Fd null(open("/dev/null", O_RDWR | O_CLOEXEC));
    io::Pipe output = io::make_pipe();
    const Spawned child = spawn(
        command, {.standard = {null.get(), output.write.get(), null.get()}, .dies_with_us = true});
    output.write = {};
    if (child.error != 0) {
        return std::nullopt;
    }
    std::string text;
    std::array<char, 4 * kib> chunk{};
    int status = -1;
    // Not until the end of its output, which a helper of its own may keep open.
    for (bool has_exited = false; !has_exited; note_waiting()) {
        if (from_now(0s) >= deadline || text.size() > most_output) {
            kill(-child.pid, SIGKILL);  // our own unreaped child leads that group
        }
        has_exited = waitpid(child.pid, &status, WNOHANG) != 0;
        const bool is_readable =
            io::await(output.read, io::Readiness::readable, from_now(has_exited ? 0s : 50ms));
        if (const auto count =
                is_readable ? read(output.read.get(), chunk.data(), chunk.size()) : -1;
            count > 0) {
            text.append(chunk.data(), count);
        } else if (count == 0 && !has_exited) {
            std::this_thread::sleep_for(1ms);
        }
    }
    return status == 0 ? std::optional(text) : std::nullopt;
}

void Engine::note_waiting() {
    if (on_wait_ && from_now(0s) >= next_notice_) {
        next_notice_ = from_now(notice_interval);
        on_wait_(has_answered_);
    }
}

}  // namespace mcpvisor::platform
