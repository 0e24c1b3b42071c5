#include "workloads.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>

#include "fields.hpp"
#include "posix.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

Figures summarise(std::vector<double> times) {
    std::ranges::sort(times);
    return {{"median", times.at(times.size() / 2)},
            {"p99", times.at(times.size() * 99 / 100)},
            {"worst", times.back()}};
}

}  // namespace

Figures Workloads::launch() {
    client_.reset();
    const auto start = Clock::now();
    client_.emplace(connect_()).initialize();
    const double seconds = seconds_since(start);
    client().confirm();
    return {{"seconds", seconds}, {"pid", client().link().pid()}};
}

Figures Workloads::ping(std::size_t calls) {
    time_call();  // wakes everything up
    std::vector<double> times(calls);
    std::ranges::generate(times, [this] { return time_call(); });
    return summarise(std::move(times));
}

Figures Workloads::probe() {
    std::vector<double> times{time_call()};
    for (pollfd input{STDIN_FILENO, POLLIN, 0}; checked(poll(&input, 1, 1), "poll") == 0;) {
        times.push_back(time_call());
    }
    return summarise(std::move(times));
}

Figures Workloads::flood(std::size_t window, std::size_t calls, std::chrono::milliseconds time) {
    // An untimed window first, which opens HTTP's connections.
    const std::size_t untimed = std::min(window, calls / 2);
    while (client().in_flight() < untimed) {
        client().call("small");
    }
    drain();
    std::size_t sent = untimed;
    const auto start = Clock::now();
    while (sent < calls && Clock::now() < start + time) {
        for (; sent < calls && client().in_flight() < window; ++sent) {
            client().call("small");
        }
        client().collect(stamp_);
    }
    drain();
    return {{"rate", static_cast<double>(sent - untimed) / seconds_since(start)},
            {"calls", static_cast<double>(sent)}};
}

Figures Workloads::fetch_large(std::size_t calls) {
    std::size_t bytes = 0;
    const auto start = Clock::now();
    for (std::size_t call = 0; call < calls; ++call) {
        client().call("large");
        const auto size = drain();
        if (size < large_size) {
            throw std::runtime_error("a large reply has only " + std::to_string(size) + " bytes");
        }
        bytes += size;
    }
    return {{"rate", static_cast<double>(bytes) / seconds_since(start)}};
}

Figures Workloads::save(const std::string& path, const std::string& stamp, bool by_hand) {
    stamp_ = stamp;
    write_all(Fd(checked(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC), "open")).get(),
              stamp + "\n");
    const auto start = Clock::now();
    if (by_hand) {
        launch();
    }
    time_call();
    return {{"seconds", seconds_since(start)}};
}

Figures Workloads::hold(std::size_t calls) {
    for (std::size_t call = 0; call < calls; ++call) {
        client().call("hold");
    }
    client().call("small");
    client().collect(stamp_);
    return {{"calls", static_cast<double>(calls + 1)}};
}

Figures Workloads::release() {
    client().call("release");
    drain();
    return {{"calls", 1}};
}

std::size_t Workloads::drain() {
    std::size_t bytes = 0;
    while (client().in_flight() > 0) {
        bytes += client().collect(stamp_);
    }
    return bytes;
}

double Workloads::time_call() {
    const auto start = Clock::now();
    client().call("small");
    drain();
    return seconds_since(start);
}

}  // namespace bench
