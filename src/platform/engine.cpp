#include "engine.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/child.hpp"

namespace mcpvisor::platform {
namespace {

constexpr Duration time_to_answer = 10s;
/// Beyond a container's stop timeout, to kill it and to take down its network and mounts.
constexpr Duration time_to_clean_up = 20s;
constexpr Duration notice_interval = 1s;

Instant from_now(Duration delay) {
    return std::chrono::steady_clock::now() + delay;
}

}  // namespace

Engine::Engine(Command client, Containers::OnWait on_wait)
    : client_(std::move(client)),
      on_wait_(std::move(on_wait)),
      next_notice_(from_now(notice_interval)) {
    if (io::real_disk().kind(client_.cwd) != Disk::Kind::folder) {
        client_.cwd.clear();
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
    const auto answer = run_and_capture(
        command,
        {.deadline = deadline, .spares_helpers = true, .on_wait = [this] { note_waiting(); }});
    return answer.succeeded() ? std::optional(answer.output) : std::nullopt;
}

void Engine::note_waiting() {
    if (on_wait_ && from_now(0s) >= next_notice_) {
        next_notice_ = from_now(notice_interval);
        on_wait_(has_answered_);
    }
}

}  // namespace mcpvisor::platform
