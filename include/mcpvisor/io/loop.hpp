#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "mcpvisor/base/own_clock.hpp"
#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/time.hpp"

struct uv_loop_s;  // NOLINT(readability-identifier-naming): libuv's name

// libuv behind RAII. A handle may be destroyed at any time, even by its own callback.
namespace mcpvisor::io {

using Callback = std::function<void()>;

class FaultBoundary;
class Task;
class Timer;
class Workers;

namespace detail {
struct Handle;
struct Closer {
    void operator()(Handle* handle) const;
};
using HandlePtr = std::unique_ptr<Handle, Closer>;
}  // namespace detail

class Loop : Pinned {
public:
    Loop();
    ~Loop();

    /// Runs until `stop`. An exception that no `FaultBoundary` takes ends it, and is thrown here.
    void run();
    void stop();

    /// By an `OwnClock`, which stands still while this process does.
    Instant now();
    /// What `now` last gave, for each of many messages that have come together.
    Instant recently() const { return clock_.last(); }

    /// Destroys an object once the callbacks that may be using it have returned.
    void dispose(std::shared_ptr<void> object) { graveyard_.push_back(std::move(object)); }

    /// Much memory is in use for a while. What is free of it goes back to the kernel afterwards.
    void trim_soon();
    /// How it goes back, which is for `platform` to say.
    static inline void (*trim)() = [] {};

    uv_loop_s* raw() { return raw_.get(); }

private:
    friend class FaultBoundary;
    friend class Scope;
    friend class Task;
    friend class Timer;

    void before_sleep();

    std::unique_ptr<uv_loop_s> raw_;
    detail::HandlePtr prepare_;
    std::vector<Task*> tasks_;
    std::vector<std::shared_ptr<void>> graveyard_;
    std::exception_ptr failure_;
    std::map<std::uint64_t, FaultBoundary*> boundaries_;
    std::uint64_t last_boundary_ = 0;
    OwnClock clock_;
    std::multiset<Instant> dues_;  ///< of the timers that are set
    std::unique_ptr<Timer> trim_;
    detail::HandlePtr work_done_;
    std::unique_ptr<Workers> workers_;
};

/// A loop, and where the exceptions of callbacks on it go: to a `FaultBoundary`, or else to
/// `Loop::run`. It is passed by value, and may outlive its boundary.
class Scope {
public:
    Scope(Loop& loop) : loop_(&loop) {}  // NOLINT(*-explicit-*)

    Loop& loop() const { return *loop_; }
    Instant now() const { return loop_->now(); }

    /// Runs `call` now. What it throws is this scope's fault, and not the caller's.
    template <typename Call>
    void guard(const Call& call) const noexcept {
        const Scope scope = *this;  // the call may destroy us
        try {
            call();
        } catch (...) {
            scope.fail();
        }
    }

    /// Runs `work` on another thread and then, unless that throws, `done` here. Throws if there
    /// can be no other thread.
    void offload(Callback work, Callback done) const;

private:
    friend class FaultBoundary;

    void fail() const noexcept;

    Loop* loop_;
    std::uint64_t boundary_ = 0;
};

/// Runs once before the loop next sleeps, however often it was scheduled.
class Task : Pinned {
public:
    Task(Scope scope, Callback callback) : scope_(scope), callback_(std::move(callback)) {}
    ~Task();

    void schedule();
    bool is_scheduled() const { return is_scheduled_; }

private:
    friend class Loop;

    Scope scope_;
    Callback callback_;
    bool is_scheduled_ = false;
};

/// Confines the exceptions of one owner's callbacks to that owner. Those that come after it has
/// gone are dropped, since there is nothing left to end.
class FaultBoundary : Pinned {
public:
    /// `on_fault` should end what the owner was doing, and may destroy it. It is called from the
    /// loop, before that next sleeps, with the first fault since. What it throws goes to `outer`.
    FaultBoundary(Scope outer, std::function<void(std::string_view what)> on_fault);
    ~FaultBoundary() { scope_.loop().boundaries_.erase(scope_.boundary_); }

    Scope scope() const { return scope_; }

private:
    friend class Scope;

    Scope scope_;
    std::exception_ptr fault_;
    Task tell_;
};

class Timer : Pinned {
public:
    Timer(Scope scope, Callback callback);
    ~Timer() { set(never); }

    /// `never` disarms it. It never fires early.
    void set(Instant due);
    void set_after(Duration delay) { set(loop_.now() + delay); }
    /// The same, but it may fire early, so that a deadline which keeps moving away costs nothing.
    void set_by(Instant due) {
        if (due < due_ || due == never) {
            set(due);
        }
    }
    bool is_set() const { return due_ != never; }

private:
    void arm();

    Loop& loop_;
    detail::HandlePtr handle_;
    Instant due_ = never;
};

/// Watches a descriptor that it doesn't own, and leaves its flags as they were.
class Poll : Pinned {
public:
    enum Events : std::uint8_t {
        readable = 1,
        writable = 2,
        peer_shut_down = 4,  ///< it will send no more
        hung_up = 8,         ///< it is gone altogether
    };

    Poll(Scope scope, int fd, std::function<void(unsigned events)> callback);

    void watch(unsigned events);

private:
    void look_for_hang_up(int fd);

    detail::HandlePtr handle_;
    unsigned events_ = 0;
    std::unique_ptr<Timer> next_look_;  ///< only if we keep to POSIX
};

}  // namespace mcpvisor::io
