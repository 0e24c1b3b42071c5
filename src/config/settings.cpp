#include "mcpvisor/config/settings.hpp"

#include <fmt/core.h>

#include <array>

#include "mcpvisor/base/error.hpp"

namespace mcpvisor::config {
namespace {

Error bad_value(std::string_view text, std::string_view fault, const std::string& fix) {
    return {fmt::format("'{}' {}", printable(text), fault), fix, ExitStatus::usage};
}

std::string filled(std::string_view text) {
    if (trim(text).empty()) {
        throw Error("it is empty", "give a value or leave it out", ExitStatus::usage);
    }
    return std::string(text);
}

Duration positive(std::string_view text) {
    const auto duration = parse_duration(text);
    if (duration < 1ms) {
        throw bad_value(text, "is too short", "give 1ms or more");
    }
    return duration;
}

std::optional<Duration> positive_or_off(std::string_view text) {
    return text == "off" ? std::nullopt : std::optional(positive(text));
}

unsigned failure_count(std::string_view text) {
    const auto count = parse_count(text);
    if (count == 0) {
        throw bad_value(text, "is too few", "give 1 or more");
    }
    return count;
}

std::size_t message_size(std::string_view text) {
    const auto size = parse_size(text);
    if (size < kib) {
        throw bad_value(text, "is too small for a handshake", "give 1KiB or more");
    }
    return size;
}

std::optional<std::size_t> memory_limit(std::string_view text) {
    return text == "off" ? std::nullopt : std::optional(parse_size(text));
}

KillMode kill_mode(std::string_view text) {
    if (text != "tree" && text != "group") {
        throw bad_value(text, "is not a way to kill", "give tree or group");
    }
    return text == "tree" ? KillMode::tree : KillMode::group;
}

Share share_mode(std::string_view text) {
    if (text == "session") {
        return Share::session;
    }
    if (text != "workspace" && text != "single") {
        throw bad_value(text, "is not a way to share", "give session, workspace or single");
    }
    return text == "workspace" ? Share::workspace : Share::single;
}

bool switch_value(std::string_view text) {
    const auto word = lowercase(trim(text));
    if (word != "true" && word != "false" && word != "1" && word != "0") {
        throw bad_value(text, "is not a switch", "give true or false");
    }
    return word == "true" || word == "1";
}

/// A wrong one would match nothing, and so silently drop nothing.
void add_dropped(Settings& settings, std::string_view text) {
    const auto name = filled(text);
    // It may be a pasted NAME=SECRET, so it is not shown.
    if (name.find_first_of("=,$ \t\n") != std::string::npos || name.find('*') < name.size() - 1) {
        throw Error("it is no variable's name", "give one NAME or PREFIX* at a time, with no value",
                    ExitStatus::usage);
    }
    settings.drop_env.push_back(name);
}

template <auto Field, auto Parse>
void set(Settings& settings, std::string_view text) {
    settings.*Field = Parse(text);
}

template <auto Field>
void add(Settings& settings, std::string_view text) {
    (settings.*Field).push_back(filled(text));
}

void add_watch(Settings& settings, std::string_view text) {
    (settings.watch ? *settings.watch : settings.watch.emplace()).push_back(filled(text));
}

constexpr std::array all_keys{
    Key{"watch", "--watch", "PATH", "A file, folder or glob whose changes restart it [inferred]",
        add_watch, Key::Arity::list},
    Key{"alsoWatch", "--also-watch", "PATH", "The same, but beside what is inferred",
        add<&Settings::also_watch>, Key::Arity::list},
    Key{"ignore", "--ignore", "GLOB", "Paths not to watch, beside the usual clutter",
        add<&Settings::ignore>, Key::Arity::list},
    Key{"poll", "--poll", "", "Scan for changes, as is done anyway where no events come",
        set<&Settings::poll, switch_value>, Key::Arity::none},
    Key{"build", "--build", "COMMAND", "A shell command to run after a change, before the restart",
        set<&Settings::build, filled>},
    Key{"dev", "--dev", "", "Show new tools and errors to an agent that is writing it",
        set<&Settings::dev, switch_value>, Key::Arity::none},
    Key{"debounce", "--debounce", "TIME", "The quiet that ends a burst of changes [50ms]",
        set<&Settings::debounce, parse_duration>},
    Key{"backoff", "--backoff", "TIME", "The first delay after a failure [1s]",
        set<&Settings::backoff, positive>},
    Key{"backoffMax", "--backoff-max", "TIME", "The longest delay [30s]",
        set<&Settings::backoff_max, positive>},
    Key{"maxFailures", "--max-failures", "N", "Failures in a row before giving up [10]",
        set<&Settings::max_failures, failure_count>},
    Key{"startTimeout", "--start-timeout", "TIME", "The wait for its first answer [120s]",
        set<&Settings::start_timeout, positive>},
    Key{"holdTimeout", "--hold-timeout", "TIME", "How long a request waits for a start [50s]",
        set<&Settings::hold_timeout, positive>},
    Key{"drainTimeout", "--drain-timeout", "TIME", "The wait for calls in flight at a stop [10s]",
        set<&Settings::drain_timeout, parse_duration>},
    Key{"eofTimeout", "--eof-timeout", "TIME", "From closing its stdin to SIGTERM [2s]",
        set<&Settings::eof_timeout, parse_duration>},
    Key{"stopTimeout", "--stop-timeout", "TIME", "From SIGTERM to SIGKILL [3s]",
        set<&Settings::stop_timeout, parse_duration>},
    Key{"kill", "--kill", "tree|group", "group leaves alone what left its process group [tree]",
        set<&Settings::kill, kill_mode>},
    Key{"spare", "--spare", "PROGRAM", "A program that may outlive it, as tmux and ssh-agent do",
        add<&Settings::spare>, Key::Arity::list},
    Key{"share", "--share", "MODE",
        "Who shares a process: session, workspace or single [workspace]",
        set<&Settings::share, share_mode>},
    Key{"passEnv", "--pass-env", "NAME", "A variable or PREFIX* that a shared server gets anyway",
        add<&Settings::pass_env>, Key::Arity::list},
    Key{"dropEnv", "--drop-env", "NAME", "A variable or PREFIX* that it doesn't get", add_dropped,
        Key::Arity::list},
    Key{"linger", "--linger", "TIME", "How long it outlives its last session [30s]",
        set<&Settings::linger, parse_duration>},
    Key{"lazy", "--lazy", "", "List it from a stored profile, and run it only while it is used",
        set<&Settings::lazy, switch_value>, Key::Arity::none},
    Key{"sleepAfter", "--sleep-after", "TIME",
        "How long a lazy server that holds nothing stays after a call [10m]",
        set<&Settings::sleep_after, positive_or_off>},
    Key{"recheck", "--recheck", "TIME", "How long a profile or release goes unchecked [24h]",
        set<&Settings::recheck, parse_duration>},
    Key{"keepLauncher", "--keep-launcher", "", "Run npx, npm or uvx each time, and let it stay",
        set<&Settings::keep_launcher, switch_value>, Key::Arity::none},
    Key{"idleStop", "--idle-stop", "TIME", "Stop it when this quiet; a call wakes it [off]",
        set<&Settings::idle_stop, positive_or_off>},
    Key{"healthInterval", "--health-interval", "TIME",
        "Probe it when idle; three misses restart it [off]",
        set<&Settings::health_interval, positive_or_off>},
    Key{"hangTimeout", "--hang-timeout", "TIME",
        "Replace it when this silent after a request [off]",
        set<&Settings::hang_timeout, positive_or_off>},
    Key{"callTimeout", "--call-timeout", "TIME",
        "Cancel a call with no answer or progress for this long [off]",
        set<&Settings::call_timeout, positive_or_off>},
    Key{"maxMemory", "--max-memory", "SIZE",
        "Replace it, between calls, when its PSS is above this [off]",
        set<&Settings::max_memory, memory_limit>},
    Key{"sessionIdle", "--session-idle", "TIME", "How long an idle HTTP session is kept [30m]",
        set<&Settings::session_idle, positive>},
    Key{"maxMessage", "--max-message", "SIZE", "The longest message [64MiB]",
        set<&Settings::max_message, message_size>},
};

}  // namespace

std::span<const Key> keys() {
    return all_keys;
}

Strings key_names() {
    Strings names;
    for (const Key& key : keys()) {
        names.emplace_back(key.name);
    }
    return names;
}

void validate(const Settings& settings) {
    if (!settings.build.empty() && (!settings.watch || settings.watch->empty())) {
        throw Error("build needs watch: name the sources to build from, as in --watch src",
                    ExitStatus::usage);
    }
}

RawSettings merge(RawSettings upper, const RawSettings& lower) {
    upper.insert(lower.begin(), lower.end());
    return upper;
}

Settings parse_settings(const RawSettings& raw) {
    Settings settings;
    if (raw.contains("watch")) {
        settings.watch.emplace();
    }
    for (const Key& key : keys()) {
        if (const auto chosen = raw.find(key.name); chosen != raw.end()) {
            for (const auto& value : chosen->second) {
                key.apply(settings, value);
            }
        }
    }
    validate(settings);
    return settings;
}

}  // namespace mcpvisor::config
