#include "mcpvisor/io/loop.hpp"

#include <fcntl.h>
#include <poll.h>
#include <uv.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "file_call.hpp"
#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/io/signal.hpp"
#include "workers.hpp"

namespace mcpvisor::io {

/// libuv needs a handle's memory until it has closed it, which is after its owner has gone.
struct detail::Handle {
    union {
        uv_handle_t any;
        uv_timer_t timer;
        uv_poll_t poll;
        uv_signal_t signal;
        uv_prepare_t prepare;
        uv_async_t async;
    };
    Scope scope;
    std::function<void(unsigned)> callback;

    Handle(Scope owner, std::function<void(unsigned)> call)
        : any{}, scope(owner), callback(std::move(call)) {}
};

void detail::Closer::operator()(Handle* handle) const {
    uv_close(&handle->any, [](uv_handle_t* closed) { delete static_cast<Handle*>(closed->data); });
}

namespace {

using detail::Handle;

static_assert(int{Poll::readable} == UV_READABLE && int{Poll::writable} == UV_WRITABLE &&
              int{Poll::peer_shut_down} == UV_DISCONNECT);
// libuv can't be asked for a hang-up alone, but reports one as whichever event it was asked for.
// So we ask for one that pipes and Unix sockets never have.
static_assert(int{Poll::hung_up} == UV_PRIORITIZED);

std::atomic<Instant> stop_ended{};
std::atomic<Instant> last_continued{};

/// A stop may end just as a timer falls due, so lateness alone doesn't show it. A stream of
/// SIGCONTs is a throttle, under which time must go on.
void note_continued(int /*signal*/) {
    const Instant reading = std::chrono::steady_clock::now();
    if (reading - OwnClock::longest_stall > last_continued.exchange(reading)) {
        stop_ended = reading;
    }
}

template <typename Init>
detail::HandlePtr make_handle(Scope scope, std::function<void(unsigned)> callback, Init init) {
    auto handle = std::make_unique<Handle>(scope, std::move(callback));
    check(init(*handle), "set up the event loop");
    handle->any.data = handle.get();
    return detail::HandlePtr(handle.release());
}

void fire(void* data, unsigned events = 0) {
    auto& handle = *static_cast<Handle*>(data);
    handle.scope.guard([&] { handle.callback(events); });
}

}  // namespace

Loop::Loop() : raw_(std::make_unique<uv_loop_t>()), clock_(std::chrono::steady_clock::now()) {
    check(uv_loop_init(raw()), "set up the event loop");
    std::signal(SIGCONT, note_continued);
    prepare_ = make_handle(
        *this, [this](unsigned) { before_sleep(); },
        [&](Handle& handle) { return uv_prepare_init(raw(), &handle.prepare); });
    uv_prepare_start(&prepare_->prepare, [](uv_prepare_t* prepare) { fire(prepare->data); });
    trim_ = std::make_unique<Timer>(*this, [] { trim(); });
    work_done_ = make_handle(
        *this, [this](unsigned) { workers_->finish(); },
        [&](Handle& handle) {
            return uv_async_init(raw(), &handle.async,
                                 [](uv_async_t* async) { fire(async->data); });
        });
    workers_ = std::make_unique<Workers>([this] { uv_async_send(&work_done_->async); });
}

Loop::~Loop() {
    while (!graveyard_.empty()) {
        std::exchange(graveyard_, {}).clear();
    }
    workers_.reset();
    work_done_.reset();
    trim_.reset();
    prepare_.reset();
    // Frees the closed handles. A pending stop uses up one run.
    while (uv_run(raw(), UV_RUN_DEFAULT) != 0) {
    }
    uv_loop_close(raw());
}

void Loop::run() {
    uv_run(raw(), UV_RUN_DEFAULT);
    if (failure_) {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
}

void Loop::stop() {
    uv_stop(raw());
}

Instant Loop::now() {
    const Instant reading = std::chrono::steady_clock::now();
    return clock_.read(reading, dues_.empty() ? never : *dues_.begin(), stop_ended);
}

void Loop::trim_soon() {
    if (trim_) {
        trim_->set_after(250ms);  // one large message is often followed by another
    }
}

void Loop::before_sleep() {
    while (!tasks_.empty() || !graveyard_.empty()) {
        // By index, since a task may schedule or destroy others.
        std::size_t next = 0;
        while (next < tasks_.size()) {
            if (Task* const task = std::exchange(tasks_[next++], nullptr)) {
                task->is_scheduled_ = false;
                task->scope_.guard([&] { Callback{task->callback_}(); });
            }
        }
        tasks_.clear();
        std::exchange(graveyard_, {}).clear();
    }
}

void Scope::fail() const noexcept {
    if (boundary_ == 0) {
        loop_->failure_ = loop_->failure_ ? loop_->failure_ : std::current_exception();
        loop_->stop();
    } else if (const auto found = loop_->boundaries_.find(boundary_);
               found != loop_->boundaries_.end() && !found->second->fault_) {
        found->second->fault_ = std::current_exception();
        found->second->tell_.schedule();
    }
}

void Scope::offload(Callback work, Callback done) const {
    loop_->workers_->add({*this, std::move(work), std::move(done)});
}

Task::~Task() {
    if (is_scheduled_) {
        std::ranges::replace(scope_.loop().tasks_, this, nullptr);
    }
}

void Task::schedule() {
    if (!is_scheduled_) {
        scope_.loop().tasks_.push_back(this);
        is_scheduled_ = true;
    }
}

FaultBoundary::FaultBoundary(Scope outer, std::function<void(std::string_view)> on_fault)
    : scope_(outer), tell_(outer, [this, on_fault = std::move(on_fault)] {
          try {
              std::rethrow_exception(std::exchange(fault_, nullptr));
          } catch (const std::bad_alloc&) {
              on_fault("out of memory");
          } catch (const std::exception& fault) {
              on_fault(fault.what());
          }
      }) {
    scope_.boundary_ = ++outer.loop().last_boundary_;
    outer.loop().boundaries_.emplace(scope_.boundary_, this);
}

Timer::Timer(Scope scope, Callback callback) : loop_(scope.loop()) {
    auto on_time = [this, callback = std::move(callback)](unsigned) {
        if (loop_.now() < due_) {
            arm();
        } else {
            set(never);
            callback();
        }
    };
    handle_ = make_handle(scope, std::move(on_time), [&](Handle& handle) {
        return uv_timer_init(loop_.raw(), &handle.timer);
    });
}

void Timer::set(Instant due) {
    if (due == due_) {
        return;
    }
    if (due != never) {
        loop_.dues_.insert(due);
    }
    if (due_ != never) {
        loop_.dues_.erase(loop_.dues_.find(due_));
    }
    due_ = due;
    arm();
}

void Timer::arm() {
    if (due_ == never) {
        uv_timer_stop(&handle_->timer);
        return;
    }
    // Never 0, with which libuv would fire it again before looking at any descriptor.
    const auto delay = std::chrono::ceil<std::chrono::milliseconds>(due_ - loop_.now());
    uv_update_time(loop_.raw());
    uv_timer_start(
        &handle_->timer, [](uv_timer_t* timer) { fire(timer->data); }, std::max(delay, 1ms).count(),
        0);
}

Poll::Poll(Scope scope, int fd, std::function<void(unsigned)> callback) {
    // libuv sets O_NONBLOCK, which every other process that shares the descriptor would see.
    const int flags = fcntl(fd, F_GETFL);
    auto on_ready = [this, callback = std::move(callback)](unsigned events) {
        if (events == 0) {  // an error, after which libuv has stopped watching
            events = std::exchange(events_, 0) | hung_up;
        }
        callback(events);
    };
    handle_ = make_handle(scope, std::move(on_ready), [&](Handle& handle) {
        return uv_poll_init(scope.loop().raw(), &handle.poll, fd);
    });
    if ((flags & O_NONBLOCK) == 0) {
        fcntl(fd, F_SETFL, flags);
    }
    if (keeps_to_posix) {
        next_look_ = std::make_unique<Timer>(scope, [this, fd] { look_for_hang_up(fd); });
    }
}

void Poll::watch(unsigned events) {
    if (std::exchange(events_, events) == events) {
        return;
    }
    if (next_look_) {  // kqueue has no filter for these two
        const unsigned ends = events & (hung_up | peer_shut_down);
        next_look_->set_by(ends == 0 ? never : handle_->scope.now() + 1s);
        events -= ends;
    }
    uv_poll_start(&handle_->poll, static_cast<int>(events),
                  [](uv_poll_t* poll, int, int ready) { fire(poll->data, ready); });
}

void Poll::look_for_hang_up(int fd) {
    // Darwin looks only in the direction that is asked for.
    pollfd state{fd, (events_ & hung_up) != 0 ? short{POLLOUT} : short{POLLIN}, 0};
    next_look_->set_after(1s);
    if (poll(&state, 1, 0) == 1 && (state.revents & (POLLHUP | POLLERR)) != 0) {
        fire(handle_.get(), events_ & (hung_up | peer_shut_down));
    }
}

SignalHandler::SignalHandler(Scope scope, Signal signal, Callback callback)
    : handle_(make_handle(
          scope, [callback = std::move(callback)](unsigned) { callback(); },
          [&](Handle& handle) { return uv_signal_init(scope.loop().raw(), &handle.signal); })) {
    check(uv_signal_start(
              &handle_->signal, [](uv_signal_t* raw, int) { fire(raw->data); }, number_of(signal)),
          "catch a signal");
}

}  // namespace mcpvisor::io
