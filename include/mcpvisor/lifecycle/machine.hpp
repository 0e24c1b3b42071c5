#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/process.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/config/settings.hpp"

// The life of one server process after another.
//
//   vacant -> starting -> ready -> draining -> closing -> terminating -> killing -> stuck
//     ^                                          |             |            |         |
//     +------------------ the tree is gone ------+-------------+------------+---------+
//
// Commands only change what is wanted, and news only records what is. After either, `advance`
// moves the phase as far as it can, so a command in mid-transition needs no state of its own.
// Only `vacant` leads to a launch and only a dead tree leads to `vacant`: two never overlap.
namespace mcpvisor::lifecycle {

/// What users see.
enum class State : std::uint8_t { stopped, starting, ready, stopping, backoff, failed };

std::string_view to_string(State state);

// Commands

/// Have it running, and don't wait out a delay.
struct Start {};
/// Replace the process.
struct Restart {
    Reason reason = Reason::requested;
    bool forgive = true;  ///< the failures so far
    bool urgent = false;  ///< go straight to SIGTERM
};
/// Have it stopped until a `Start` or `Restart`.
struct Stop {
    Reason reason = Reason::requested;
    bool urgent = false;  ///< go straight to SIGTERM
};
/// Have it stopped until there is `Demand`. Only a person's word lifts a `Stop`.
struct Sleep {
    Reason reason = Reason::idle;
};
/// Start one that is asleep, though nobody waits for it. If that fails it is asleep again, and no
/// failure is counted. Any other command makes an ordinary process of it.
struct Check {};
/// A request is waiting.
struct Demand {};
/// Time has passed, or the `Facts` have changed.
struct Tick {};

/// Something that happened to the process of one generation.
struct News {
    enum class What : std::uint8_t {
        spawn_failed,
        addressed,  ///< it was sent its first message
        answered,
        refused,  ///< it answered the handshake with an error
        exited,
        output_closed,
        tree_gone,
        containers_left,  ///< its processes are gone, and now its containers are being stopped
    };
    What what;
    Generation generation;
    ProcessExit exit{};
};

using Input = std::variant<Start, Restart, Stop, Sleep, Check, Demand, Tick, News>;

/// The failures of a process that has yet to serve anyone, after which there is another way to run
/// the server. That is tried at once, and no failure is counted.
struct Fallback {
    bool on_death = false;
    bool on_refusal = false;
    std::optional<Duration> on_silence{};  ///< for so long, or for `startTimeout`
};

struct Facts {
    Instant now;
    bool busy = false;       ///< a client awaits work in flight
    bool launchable = true;  ///< its files are fit to run
    bool debugged = false;   ///< it may be sitting at a breakpoint
    Fallback fallback{};
};

enum class Effect : std::uint8_t {
    launch,
    close_input,
    terminate,
    kill,
    write_off,  ///< the process will answer nothing more; `ending()` says why
};

using Effects = std::vector<Effect>;

struct Ending {
    Reason reason = Reason::none;
    std::optional<ProcessExit> exit{};
    bool was_ready = false;
    bool is_failure = false;
    bool was_check = false;
    bool falls_back = false;

    /// Whether a process that somebody wanted came to nothing.
    bool is_failed_start() const { return is_failure && !was_ready && !was_check && !falls_back; }
};

class Machine {
public:
    explicit Machine(const config::Settings& settings) : settings_(&settings) {}

    Effects step(const Input& input, const Facts& facts);
    /// An idle process of its has sat out its `eofTimeout`.
    bool ignores_eof() const { return ignores_eof_; }

    /// When it next needs a `Tick`.
    Instant deadline() const;

    State state() const;
    Generation generation() const { return generation_; }
    /// Its launches, but for the first and those after a sleep.
    std::uint64_t restarts() const { return restarts_; }
    bool has_process() const { return phase_ != Phase::vacant; }
    bool is_draining() const { return phase_ == Phase::draining; }
    /// Whether the current process is on its way up, as opposed to awaiting its launch.
    bool is_booting() const { return phase_ == Phase::starting; }
    /// Booting or ready: it is given new work.
    bool is_serving() const { return is_booting() || phase_ == Phase::ready; }
    /// How long the latest process had for its first answer.
    Duration start_patience() const { return process_.patience; }
    bool is_stuck() const { return phase_ == Phase::stuck; }
    bool is_held_down() const { return wanted_ == Wanted::down; }
    bool is_asleep() const { return wanted_ == Wanted::asleep; }
    bool is_checking() const { return wanted_ == Wanted::checked; }
    /// Its clients have left or it sleeps, as opposed to being replaced or told to stop.
    bool is_unneeded() const {
        return is_asleep() || (is_held_down() && cause_ != Reason::requested);
    }
    /// When the next launch is due; `never` if none is planned.
    Instant next_launch() const;
    /// The same, were a request to arrive now.
    Instant next_launch_on_demand(Instant now) const;
    Instant launched_at() const { return process_.launched_at; }
    /// Why the latest launch or stop was set in motion.
    Reason cause() const { return cause_; }
    /// Why the current process is going down.
    Reason doom() const { return process_.doom; }
    /// How the last process ended.
    const Ending& ending() const { return ending_; }
    unsigned failures() const { return failures_; }

private:
    enum class Wanted : std::uint8_t { up, checked, asleep, down };
    enum class Phase : std::uint8_t {
        vacant,
        starting,
        ready,
        draining,
        closing,
        terminating,
        killing,
        stuck,
    };

    struct Life {
        Instant launched_at{};
        Instant up_since = never;  ///< leaves out a start in progress
        Duration patience{};
        Reason doom = Reason::none;
        std::optional<ProcessExit> exit{};
        bool dismissed = false;  ///< we asked it to go
        bool overruled = false;  ///< a command has already said what comes after it
        bool urgent = false;
        bool was_ready = false;
        bool closed_idle = false;
        bool output_closed = false;
        bool was_launcher = false;
        bool written_off = false;
    };

    void take(const Start&);
    void take(const Restart& restart);
    void take(const Stop& stop);
    void take(const Sleep& sleep);
    void take(const Check&);
    void take(const Demand&);
    void take(const Tick&) {}
    void take(const News& news);

    void want_up(Reason reason);
    void dismiss(Reason reason);
    void fail(Reason reason);
    void forgive();
    bool advance();
    void advance_starting();
    void advance_ready();
    void advance_draining();
    void advance_closing();
    void advance_terminating();
    void advance_killing();
    void enter(Phase phase, Duration patience);
    void launch();
    void close_input();
    void write_off();
    void plan_retry();
    bool can_fall_back() const;
    bool has_ended() const;
    bool is_down() const;
    bool is_late() const;

    const config::Settings* settings_;
    Facts facts_{};
    Effects effects_;

    Wanted wanted_ = Wanted::asleep;
    Phase phase_ = Phase::vacant;
    Instant phase_deadline_ = never;
    Instant launch_due_{};
    Instant retry_due_ = never;  ///< from when a request may try a failed wake again
    Reason cause_ = Reason::none;
    Generation generation_;
    std::uint64_t restarts_ = 0;
    Life process_;
    Ending ending_;
    unsigned failures_ = 0;
    unsigned delays_ = 0;
    bool ignores_eof_ = false;
    bool has_slept_ = false;
};

}  // namespace mcpvisor::lifecycle
