#include "containers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/mcp/json.hpp"
#include "mcpvisor/mcp/json_value.hpp"

namespace mcpvisor::platform {
namespace {

using Removal = command::ContainerRun::Removal;

constexpr std::chrono::seconds default_stop_timeout = 10s;
constexpr Duration time_to_answer = 10s;
/// Beyond a container's stop timeout, to kill it and to take down its network and mounts.
constexpr Duration time_to_clean_up = 20s;
constexpr Duration notice_interval = 1s;
constexpr Duration time_to_be_removed = 10s;
constexpr command::WordList engine_variables{
    "DOCKER_* CONTAINER* PODMAN_* HOME PATH TMPDIR XDG_* SSH_AUTH_SOCK DBUS_SESSION_BUS_ADDRESS"};

Strings texts_in(std::string_view list) {
    Strings texts;
    std::ranges::transform(json::elements(list), std::back_inserter(texts), json::unquote);
    return texts;
}

Instant from_now(Duration delay) {
    return std::chrono::steady_clock::now() + delay;
}

/// A container engine, by way of its own client program. Every call blocks.
class Engine {
public:
    /// The argv of `client` ends with the global options.
    explicit Engine(Command client, Containers::OnWait on_wait = {})
        : client_(std::move(client)),
          on_wait_(std::move(on_wait)),
          next_notice_(from_now(notice_interval)) {
        if (io::real_disk().kind(client_.cwd) != Disk::Kind::folder) {
            client_.cwd.clear();
        }
    }

    /// The ids of those that run, or of all. Nothing if it fails to say.
    std::optional<Strings> list(const std::string& filter, bool all) {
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

    /// Negative for none. Nothing if it is the engine's default.
    std::optional<std::chrono::seconds> stop_timeout(const std::string& id) {
        const auto text = run({"container", "inspect", "--format", "{{json .Config.StopTimeout}}"},
                              {id}, from_now(time_to_answer));
        const auto seconds = parse_integer<int>(trim(text.value_or("")));
        return seconds ? std::optional(std::chrono::seconds(*seconds)) : std::nullopt;
    }

    /// Returns false if it is still at work when `timeout` is well past.
    bool stop(const Strings& ids, std::chrono::seconds timeout) {
        const Instant deadline = timeout < 0s ? never : from_now(timeout + time_to_clean_up);
        run({"stop"}, ids, deadline);  // it fails for one that has just gone by itself
        return from_now(0s) < deadline;
    }

    void remove(const Strings& ids) {
        run({"rm", "--force", "--volumes"}, ids, from_now(time_to_answer));
    }

private:
    /// Its output, if it succeeds in time.
    std::optional<std::string> run(Strings words, const Strings& ids, Instant deadline) {
        Command command = client_;
        std::ranges::move(words, std::back_inserter(command.argv));
        std::ranges::copy(ids, std::back_inserter(command.argv));
        const auto answer = run_and_capture(
            command,
            {.deadline = deadline, .spares_helpers = true, .on_wait = [this] { note_waiting(); }});
        return answer.succeeded() ? std::optional(answer.output) : std::nullopt;
    }

    void note_waiting() {
        if (on_wait_ && from_now(0s) >= next_notice_) {
            next_notice_ = from_now(notice_interval);
            on_wait_(has_answered_);
        }
    }

    Command client_;
    Containers::OnWait on_wait_;
    Instant next_notice_;
    bool has_answered_ = false;
};

}  // namespace

Containers::Containers(Command client, const command::ContainerRun& run)
    : engine_(std::move(client)), removal_(run.removal), stop_timeout_(run.stop_timeout) {
    engine_.argv.resize(1 + run.global_options.size());
}

std::optional<Containers> Containers::label(Command& command, const std::string& name) {
    const auto run = command::read_container_run(command.argv);
    if (!run) {
        return std::nullopt;
    }
    Containers containers(command, *run);
    containers.label_ = "mcpvisor.tree=" + name;
    if (run->is_exclusive) {
        // A name outlasts an edit of the other words.
        containers.claim_ = claim_of(run->name.empty() ? command.argv : Strings{"", run->name});
    }
    command.argv.insert(command.argv.begin() + static_cast<std::ptrdiff_t>(run->label_position),
                        {"--label", containers.label_});
    return containers;
}

Containers Containers::with_id(std::string id, Command client, const command::ContainerRun& run,
                               std::string claim) {
    Containers containers(std::move(client), run);
    containers.id_ = std::move(id);
    containers.claim_ = run.is_exclusive ? std::move(claim) : "";
    return containers;
}

std::string Containers::only_match(Command client, const command::ContainerRun& run) {
    if (run.image.empty()) {
        return "";
    }
    const auto filter = run.name.empty() ? "ancestor=" + run.image : "name=^" + run.name + "$";
    const auto ids = Engine(Containers(std::move(client), run).engine_).list(filter, false);
    return ids && ids->size() == 1 ? ids->front() : "";
}

/// Every keeper runs this, so it does without the JSON library. Those of two releases must agree.
std::string Containers::claim_of(const Strings& words) {
    std::string text = "[";
    for (const auto& word : words) {
        json::append_quoted(text.append(text.size() > 1 ? "," : ""), word);
    }
    return fmt::format("{:x}", static_cast<std::uint64_t>(digest_of(text + "]")));
}

std::string Containers::serialize() const {
    Strings variables;
    for (const auto& [name, value] : engine_.environment) {
        if (engine_variables.has(name)) {
            variables.push_back(fmt::format("{}={}", name, value));
        }
    }
    return json::write_bytes(
        {{"program", engine_.program},
         {"argv", engine_.argv},
         {"cwd", engine_.cwd},
         {"variables", variables},
         {"label", label_},
         {"id", id_},
         {"claim", claim_},
         {"removal", static_cast<int>(removal_)},
         {"stopTimeout", stop_timeout_ ? json::Value(stop_timeout_->count()) : json::Value()}});
}

std::optional<Containers> Containers::parse(std::string_view text, const Environment& environment) {
    const auto field = [&](std::string_view key) { return json::unquote(json::member(text, key)); };
    const auto number = [&](std::string_view key) {
        return parse_integer<int>(json::member(text, key));
    };
    const auto variables = texts_in(json::member(text, "variables"));
    Containers containers;
    containers.engine_ = {field("program"), texts_in(json::member(text, "argv")), field("cwd"),
                          parse_environment({variables.begin(), variables.end()})};
    containers.engine_.environment.insert(environment.begin(), environment.end());
    containers.label_ = field("label");
    containers.id_ = field("id");
    containers.claim_ = field("claim");
    containers.removal_ = static_cast<Removal>(number("removal").value_or(0));
    if (const auto seconds = number("stopTimeout")) {
        containers.stop_timeout_ = std::chrono::seconds(*seconds);
    }
    // With neither, a list would be of everybody's.
    const bool is_known = !containers.label_.empty() || !containers.id_.empty();
    return is_known && !containers.engine_.argv.empty() ? std::optional(containers) : std::nullopt;
}

Containers::Outcome Containers::stop(const OnWait& on_wait) const {
    Engine engine(engine_, on_wait);
    Instant give_up_at = never;
    for (bool is_first = true; std::chrono::steady_clock::now() < give_up_at; is_first = false) {
        const auto ids = engine.list(filter(), removal_ != Removal::none);
        if (!ids) {
            return Outcome::failed;
        }
        if (ids->empty()) {
            return is_first ? Outcome::none_left : Outcome::stopped;
        }
        // The engine applies the timeout. We need it only to know when the engine is late.
        const auto timeout = stop_timeout_ ? stop_timeout_ : engine.stop_timeout(ids->front());
        if (!engine.stop(*ids, timeout.value_or(default_stop_timeout))) {
            return Outcome::failed;
        }
        if (!is_first && removal_ == Removal::certain) {
            engine.remove(*ids);  // the engine removes only what has run
        }
        give_up_at = std::min(give_up_at, from_now(time_to_be_removed));
        std::this_thread::sleep_for(is_first ? 0ms : 50ms);
    }
    return Outcome::failed;
}

std::string Containers::describe(Outcome outcome) const {
    const auto engine = path::name(engine_.argv.front());
    switch (outcome) {
    case Outcome::none_left: return "";
    case Outcome::stopped:
        return fmt::format("stopped its container, which had outlived {} run", engine);
    case Outcome::unanswered:
        return fmt::format(
            "{0} is slow to answer; if its container stays, look with: {0} ps --all --filter {1}",
            engine, filter());
    case Outcome::failed: break;
    }
    return fmt::format("can't get {0} to stop its container; look with: {0} ps --all --filter {1}",
                       engine, filter());
}

Event Containers::event(Outcome outcome, std::string description) {
    if (outcome == Outcome::stopped) {
        return notice(Severity::info, Reason::container, std::move(description));
    }
    return cleanup_failed(Reason::container, std::move(description));
}

Event cleanup_failed(Reason reason, std::string text) {
    return {.kind = Event::Kind::cleanup_failed,
            .reason = reason,
            .severity = Severity::warning,
            .text = std::move(text)};
}

}  // namespace mcpvisor::platform
