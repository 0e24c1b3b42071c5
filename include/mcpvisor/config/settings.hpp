#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::config {

enum class KillMode : std::uint8_t { tree, group };
enum class Share : std::uint8_t { session, workspace, single };

/// How one server is supervised.
struct Settings {
    std::optional<Strings> watch;  ///< unset: inferred; empty: nothing
    Strings also_watch;
    Strings ignore;            ///< beside the built-in ones
    std::optional<bool> poll;  ///< unset: where the file system sends no events
    std::string build;
    Duration debounce = 50ms;
    Duration backoff = 1s;
    Duration backoff_max = 30s;
    unsigned max_failures = 10;
    Duration start_timeout = 120s;
    Duration hold_timeout = 50s;
    Duration drain_timeout = 10s;
    Duration eof_timeout = 2s;
    Duration stop_timeout = 3s;
    KillMode kill = KillMode::tree;
    Strings spare;  ///< beside the built-in ones
    Share share = Share::workspace;
    Strings pass_env;
    Strings drop_env;
    Duration linger = 30s;
    bool lazy = false;
    bool keep_launcher = false;
    bool dev = false;
    std::optional<Duration> sleep_after = 10min;
    Duration recheck = 24h;
    std::optional<Duration> idle_stop;
    std::optional<Duration> health_interval;
    std::optional<Duration> hang_timeout;
    std::optional<Duration> call_timeout;
    std::optional<std::size_t> max_memory;
    Duration session_idle = 30min;
    std::size_t max_message = 64 * mib;

    bool operator==(const Settings&) const = default;
};

inline constexpr std::string_view unfit_for_lazy =
    "a server that must be up before any call, as for a browser extension that dials in";

/// One setting as users write it. Flags and config files both go through this table.
struct Key {
    enum class Arity : std::uint8_t { one, list, none };  ///< `none`: its flag alone means true

    std::string_view name;  ///< in a config file
    std::string_view flag;
    std::string_view placeholder;
    std::string_view help;
    /// Sets the value, or adds it to a list. Throws an `Error` that doesn't name the key.
    void (*apply)(Settings&, std::string_view);
    Arity arity = Arity::one;
};

std::span<const Key> keys();
Strings key_names();

/// Throws if the settings contradict one another.
void validate(const Settings& settings);

/// Settings as they were written, by key. They stay text until every layer has had its say, so
/// that an entry's list replaces that of the defaults instead of adding to it.
using RawSettings = std::map<std::string_view, Strings>;

/// `upper`, and whatever of `lower` it has no key for.
RawSettings merge(RawSettings upper, const RawSettings& lower);

/// Throws an `Error` if a value is bad, or they contradict one another.
Settings parse_settings(const RawSettings& raw);

}  // namespace mcpvisor::config
