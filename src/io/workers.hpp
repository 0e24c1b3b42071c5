#pragma once

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::io {

/// A thread for each job, so that a long one holds up no other; one of them stays for the next.
/// libuv's pool has four, and aborts the process if it can't start them.
class Workers : Pinned {
public:
    struct Job {
        Scope scope;
        Callback work;
        Callback done;
        std::exception_ptr failure{};
    };

    /// `wake` is called on a worker, when there is cause to call `finish`.
    explicit Workers(Callback wake) : wake_(std::move(wake)) {}

    /// Waits for all the work, and drops what was to follow it.
    ~Workers() {
        std::unique_lock lock(mutex_);
        is_closing_ = true;
        changed_.notify_all();
        changed_.wait(lock, [&] { return threads_.empty(); });
        std::ranges::for_each(exited_, &std::thread::join);
    }

    /// Throws if there is no thread and none can be started.
    void add(Job job) {
        const std::scoped_lock lock(mutex_);
        if (waiting_.size() >= idle_) {
            std::list<std::thread> fresh(1);
            try {
                fresh.front() = std::thread(&Workers::serve, this, fresh.begin());
                threads_.splice(threads_.end(), fresh);
            } catch (const std::system_error& error) {
                if (threads_.empty()) {  // otherwise the job waits its turn
                    throw Error("can't start a thread: " + error.code().message(),
                                "raise the limit on processes, with ulimit -u or the container's "
                                "pids limit");
                }
            }
        }
        waiting_.push_back(std::move(job));
        changed_.notify_one();
    }

    void finish() {
        std::unique_lock lock(mutex_);
        const auto finished = std::exchange(finished_, {});
        auto exited = std::exchange(exited_, {});
        lock.unlock();
        std::ranges::for_each(exited, &std::thread::join);
        for (const Job& job : finished) {
            job.scope.guard(
                [&] { job.failure ? std::rethrow_exception(job.failure) : job.done(); });
        }
    }

private:
    void serve(std::list<std::thread>::iterator self) {
        std::unique_lock lock(mutex_);
        while (!waiting_.empty() || (idle_ == 0 && !is_closing_)) {
            if (waiting_.empty()) {
                ++idle_;
                changed_.wait(lock);
                --idle_;
                continue;
            }
            std::list<Job> running;
            running.splice(running.end(), waiting_, waiting_.begin());
            lock.unlock();
            try {
                running.front().work();
            } catch (...) {
                running.front().failure = std::current_exception();
            }
            lock.lock();
            finished_.splice(finished_.end(), running);
            wake_();
        }
        exited_.splice(exited_.end(), threads_, self);
        if (is_closing_) {
            changed_.notify_all();
        }
    }

    Callback wake_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<Job> waiting_;
    std::list<Job> finished_;
    std::list<std::thread> threads_;
    std::list<std::thread> exited_;
    std::size_t idle_ = 0;
    bool is_closing_ = false;
};

}  // namespace mcpvisor::io
