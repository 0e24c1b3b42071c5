#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/loop.hpp"

namespace mcpvisor::telemetry {

inline constexpr std::string_view url_slash = "/";

struct Attempt {
    std::string failure{};  ///< empty on success
    bool may_pass = false;  ///< so it is worth another try
    std::optional<Duration> retry_after{};
    std::optional<std::uint64_t> rejected{};  ///< how many spans failed, if not all
};

/// Delivers one OTLP/JSON export request, which is a line with its end. It runs on another thread,
/// and may block until `cancelled`.
using Sink = std::function<Attempt(const std::string& request, const std::atomic<bool>& cancelled)>;

/// Appends a line to a file.
Sink file_sink(std::string path);
/// Posts to a collector. Throws an `Error` unless `url` is an `http://` one. A `timeout` of 0
/// is none.
Sink collector_sink(const std::string& url, const Environment& headers, Duration timeout);

/// Spans on their way to one sink: a bounded queue, and one batch under way at a time. A sink that
/// is slow or absent costs dropped spans and nothing else.
class Exporter : Pinned {
public:
    /// `resource` is JSON. `on_trouble` is called once for each spell of failures.
    Exporter(io::Loop& loop, Sink sink, std::string resource,
             std::function<void(std::string)> on_trouble);
    ~Exporter();

    /// `span` is JSON.
    void add(std::string_view span);
    /// At exit: sends what is queued, and tries nothing twice. Returns whether all has been dealt
    /// with.
    bool flush();
    std::uint64_t unsent() const;
    std::uint64_t dropped() const { return dropped_; }

private:
    struct Batch;

    void note_trouble(std::string_view why);
    void send_next();
    void send();
    void sent();

    io::Loop& loop_;
    Sink sink_;
    std::string resource_;
    std::function<void(std::string)> on_trouble_;
    Strings queue_;
    std::size_t queued_bytes_ = 0;
    std::uint64_t dropped_ = 0;
    std::shared_ptr<Batch> batch_;
    io::Timer next_;
    io::Timer retry_;
    io::Task overflowed_;
    bool is_failing_ = false;
    bool is_flushing_ = false;
};

}  // namespace mcpvisor::telemetry
