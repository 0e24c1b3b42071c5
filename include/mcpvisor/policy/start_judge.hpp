#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/event.hpp"
#include "mcpvisor/base/time.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::policy {

/// Decides when a server's start counts as failed, and when that is over. A client may kill us at
/// any moment, so each failure is told as soon as it is known, and a long silence in advance.
class StartJudge {
public:
    /// A client that leaves sooner has not given up on the server, whose start may be healthy.
    static constexpr Duration long_silence = 4s;

    /// What the latest process has given a result to.
    enum class Progress : std::uint8_t { nothing, greeting, more };

    class Ledger {
    public:
        /// In place of any earlier one.
        virtual void record(Reason reason, Failure failure) = 0;
        virtual void strike_out() = 0;

    protected:
        ~Ledger() = default;
    };

    explicit StartJudge(Ledger& ledger) : ledger_(ledger) {}

    void note_launch() { progress_ = Progress::nothing; }
    void note_new_client() { clients_ = Clients::unserved; }
    /// A process has done work for a client, which from now on won't drop it for a failure.
    void note_service() { clients_ = Clients::served; }

    /// It couldn't be run, or ended with no result but to a greeting.
    void note_failure(Reason reason, Failure failure) {
        if (progress_ == Progress::nothing) {
            // Many a server exits once it has refused, and its refusal says more.
            if (known_ != Known::refusal || reason != Reason::crashed) {
                record(Known::ending, reason, std::move(failure));
            }
        } else if (clients_ != Clients::none) {  // or nobody has asked it for more
            failure.cause += reason == Reason::crashed ? " after its handshake" : "";
            record(Known::late_ending, reason, std::move(failure));
        }
    }

    /// The server's own error is the answer to a client's handshake.
    void note_refusal(const std::string& words) {
        record(Known::refusal, Reason::handshake_failed, {"refused the handshake: " + words});
    }

    /// A client's handshake fails for the server's files, as when their build has failed.
    void note_obstacle(const std::string& words) {
        record(Known::ending, Reason::build, {"can't run its latest code: " + words});
    }

    /// A client has a result, which a profile may have given.
    void note_result(Progress progress) {
        // One that dies after its handshake answers that again at each try.
        const auto enough = known_ == Known::late_ending ? Progress::more : Progress::greeting;
        const bool is_first = progress >= enough && progress_ < enough;
        progress_ = std::max(progress_, progress);
        if (is_first || known_ == Known::silence || known_ == Known::refusal) {
            known_ = Known::nothing;
            awaited_since_ = never;
            ledger_.strike_out();
        }
    }

    /// `is_awaited`: a request waits for it. Returns when to call again.
    Instant follow(Progress progress, bool is_awaited, Instant now) {
        if (progress > progress_) {
            note_result(progress);
        }
        if (progress != Progress::nothing || known_ > Known::silence) {
            awaited_since_ = never;
            return never;
        }
        awaited_since_ = is_awaited ? std::min(awaited_since_, now) : awaited_since_;
        const bool is_long = awaited_since_ <= now - long_silence;
        if (is_long && (!is_awaited || known_ == Known::nothing)) {
            // Until the client leaves, we know only that it has waited at least this long.
            record(Known::silence, Reason::start_timeout,
                   {"had not answered its client after " + format_duration(now - awaited_since_),
                    "check that it is an MCP server on stdio, or have the client wait longer"});
        }
        awaited_since_ = is_awaited ? awaited_since_ : never;
        return is_awaited && !is_long ? awaited_since_ + long_silence : never;
    }

private:
    enum class Clients : std::uint8_t { none, unserved, served };
    enum class Known : std::uint8_t { nothing, silence, refusal, ending, late_ending };

    void record(Known known, Reason reason, Failure failure) {
        if (clients_ != Clients::served) {
            known_ = known;
            ledger_.record(reason, std::move(failure));
        }
    }

    Ledger& ledger_;
    Known known_ = Known::nothing;  ///< what the ledger was last told
    Instant awaited_since_ = never;
    Progress progress_ = Progress::nothing;
    Clients clients_ = Clients::none;
};

}  // namespace mcpvisor::policy
