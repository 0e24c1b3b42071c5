#pragma once

#include <algorithm>
#include <cstdint>

#include "mcpvisor/base/time.hpp"

namespace mcpvisor::routing {

/// A server that asks for its client's roots as it sets itself up denies calls until it has them.
/// So once one process has done that, calls wait for the next to ask and be answered. A server that
/// asks in a call holds that call itself, and is not waited for.
class RootsWait {
public:
    /// When a process first asks.
    enum class Habit : std::uint8_t { unknown, at_start, in_call };

    Habit habit() const { return habit_; }
    /// As seen elsewhere, which counts for less than what our own processes have shown.
    void expect(Habit habit) { habit_ = habit_ == Habit::unknown ? habit : habit_; }

    void launched() { process_ = {}; }
    void note_initialized(Instant now) {
        process_.set_up_by = std::min(process_.set_up_by, now + time_to_ask);
    }
    /// The process has been told all that the one before had been.
    void begin(Instant now) {
        note_initialized(now);
        process_.is_successor = true;
        if (process_.awaits_answer) {
            deadline_ = now + time_to_answer;
        } else if (habit_ == Habit::at_start && !process_.has_asked) {
            deadline_ = now + time_to_ask;
        }
    }
    /// It has answered a request.
    void note_service() { process_.has_served |= process_.set_up_by != never; }

    void note_request(bool is_in_call, Instant now) {
        const bool is_first = !process_.has_asked;
        habit_ = is_first ? judge(is_in_call, now) : habit_;
        process_.has_asked = process_.awaits_answer = true;
        // One that asks only at some starts is waited for as soon as it does.
        const bool is_setting_up =
            is_first && !is_in_call && habit_ == Habit::at_start && process_.is_successor;
        deadline_ = is_waiting() || is_setting_up ? now + time_to_answer : never;
    }
    void note_answer(Instant now) {
        process_.awaits_answer = false;
        deadline_ = is_waiting() ? now + time_to_apply : never;
    }
    /// The process will get no roots.
    void cancel() {
        process_.awaits_answer = false;
        deadline_ = never;
    }

    bool is_waiting() const { return deadline_ != never; }
    Instant deadline() const { return deadline_; }
    void tick(Instant now) {
        if (now >= deadline_) {
            deadline_ = never;
            habit_ = process_.has_asked ? habit_ : Habit::in_call;
        }
    }

private:
    static constexpr Duration time_to_ask = 1s;
    static constexpr Duration time_to_answer = 2s;
    /// Nothing shows when a server has checked the roots and put them to use.
    static constexpr Duration time_to_apply = 25ms;

    struct Process {
        Instant set_up_by = never;
        bool is_successor = false;
        bool has_served = false;
        bool has_asked = false;
        bool awaits_answer = false;
    };

    Habit judge(bool is_in_call, Instant now) const {
        const bool is_early = now <= process_.set_up_by;
        if (!is_in_call) {
            return is_early ? Habit::at_start : Habit::unknown;  // no wait would have lasted
        }
        // The call may just have overtaken the question. Waiting for the next process will tell.
        const bool is_in_doubt = is_early && !process_.has_served && habit_ != Habit::in_call;
        return is_in_doubt ? Habit::at_start : Habit::in_call;
    }

    Habit habit_ = Habit::unknown;
    Process process_;
    Instant deadline_ = never;
};

}  // namespace mcpvisor::routing
