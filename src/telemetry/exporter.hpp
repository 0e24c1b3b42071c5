#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/base/buffer.hpp"
#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"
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
             std::function<void(std::string)> on_trouble)
        : loop_(loop),
          sink_(std::move(sink)),
          resource_(std::move(resource)),
          on_trouble_(std::move(on_trouble)),
          next_(loop, [this] { send_next(); }),
          retry_(loop, [this] { send(); }),
          overflowed_(loop, [this] { note_trouble("they are not taken as fast as they come"); }) {}

    ~Exporter() {
        if (batch_) {
            batch_->is_cancelled = true;
        }
    }

    /// `span` is JSON.
    void add(std::string_view span) {
        if (queued_bytes_ > longest_span_queue) {
            ++dropped_;
            overflowed_.schedule();
            return;
        }
        queued_bytes_ += queue_.emplace_back(span).size();
        if (queued_bytes_ >= full_batch) {
            send_next();
        } else if (!next_.is_set()) {
            next_.set_after(gathering_time);
        }
    }

    /// At exit: sends what is queued, and tries nothing twice. Returns whether all has been dealt
    /// with.
    bool flush() {
        if (!std::exchange(is_flushing_, true) && retry_.is_set()) {
            retry_.set_after(0s);
        }
        send_next();
        return !batch_;
    }

    std::uint64_t unsent() const { return queue_.size() + (batch_ ? batch_->spans : 0); }
    std::uint64_t dropped() const { return dropped_; }

private:
    static constexpr Duration gathering_time = 1s;
    static constexpr std::size_t full_batch = 128 * kib;
    static constexpr std::size_t longest_span_queue = 2 * mib;
    static constexpr unsigned most_tries = 5;

    struct Batch {
        std::string request;
        std::uint64_t spans = 0;
        unsigned tries = 0;
        Attempt outcome;
        std::atomic<bool> is_cancelled = false;
    };

    void note_trouble(std::string_view why) {
        if (!std::exchange(is_failing_, true)) {
            on_trouble_(fmt::format("dropping spans: {}", why));
        }
    }

    void send_next() {
        if (batch_ || queue_.empty()) {
            return;
        }
        next_.set(never);
        batch_ = std::make_shared<Batch>();
        batch_->spans = queue_.size();
        queued_bytes_ = 0;
        // Written out, since each object around the spans would be one more copy of them all.
        const auto head =
            fmt::format(R"({{"resourceSpans":[{{"resource":{},"scopeSpans":[{{"scope":)"
                        R"({{"name":"mcpvisor","version":"{}"}},"spans":[)",
                        resource_, MCPVISOR_VERSION);
        const auto spans = join(std::exchange(queue_, {}), ",");
        batch_->request = concatenate(std::array<std::string_view, 3>{head, spans, "]}]}]}\n"});
        send();
    }

    void send() {
        ++batch_->tries;
        io::Scope(loop_).offload(
            [batch = batch_, sink = sink_] {
                batch->outcome = sink(batch->request, batch->is_cancelled);
            },
            [this, batch = batch_] {
                if (!batch->is_cancelled) {
                    sent();
                }
            });
    }

    void sent() {
        const Attempt outcome = batch_->outcome;
        if (outcome.may_pass && batch_->tries < most_tries && !is_flushing_) {
            // With jitter, or all the supervisors of a machine would come back at once.
            const Duration backoff = Duration(500ms) * (1U << batch_->tries);
            const Duration jitter = backoff / 500 * (std::random_device{}() % 250);
            retry_.set_after(
                std::min<Duration>(outcome.retry_after.value_or(backoff - jitter), 1min));
            return;
        }
        const bool has_failed = !outcome.failure.empty();
        dropped_ +=
            has_failed ? std::min(outcome.rejected.value_or(batch_->spans), batch_->spans) : 0;
        if (batch_->request.size() >= full_batch) {
            loop_.trim_soon();  // a burst or a backlog has grown the heap
        }
        batch_.reset();
        if (has_failed) {
            note_trouble(outcome.failure);
        } else if (queued_bytes_ < full_batch) {
            is_failing_ = false;
        }
        if (queued_bytes_ >= full_batch || !next_.is_set()) {
            send_next();
        }
    }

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
