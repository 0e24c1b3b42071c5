#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "client.hpp"

namespace bench {

/// Times are in seconds.
using Figures = std::vector<std::pair<const char*, double>>;

/// What can be timed on a session. Each leaves no call in flight, except `hold`.
class Workloads {
public:
    using Connect = std::function<std::unique_ptr<Link>()>;

    explicit Workloads(Connect connect) : connect_(std::move(connect)) {}

    /// Ends any session, and times a new one from its launch to its first answer.
    Figures launch();
    /// One call at a time.
    Figures ping(std::size_t calls);
    /// A call each millisecond, until there is more on stdin.
    Figures probe();
    /// Keeps `window` calls in flight, until either limit is reached.
    Figures flood(std::size_t window, std::size_t calls, std::chrono::milliseconds time);
    Figures fetch_large(std::size_t calls);
    /// Saves a new stamp, and times the first answer with it. With `by_hand`, the driver itself
    /// stops and starts the server.
    Figures save(const std::string& path, const std::string& stamp, bool by_hand);
    /// Returns once the server has these calls, which it answers at `release`.
    Figures hold(std::size_t calls);
    Figures release();

    void rest() { client().link().rest(); }

private:
    Client& client() { return client_.value(); }
    std::size_t drain();
    double time_call();

    Connect connect_;
    std::optional<Client> client_;
    std::string stamp_ = "first";
};

}  // namespace bench
