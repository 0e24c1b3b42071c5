#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "mcpvisor/base/time.hpp"
#include "mcpvisor/mcp/message.hpp"

// What `mcpvisor usage` counts, and the sheet that holds one day of it. Every supervisor adds to
// the same sheet with no lock, and may be killed at any point. mcpvisor(1) gives the format, which
// later releases must go on reading.
namespace mcpvisor::policy {

/// Today and those before it, in UTC.
inline constexpr std::chrono::days usage_period{30};

struct ListSize {
    std::uint64_t tools = 0;
    std::uint64_t bytes = 0;  ///< none if it isn't known
};

/// What has been counted of a server, or is to be added to that.
struct Tally {
    std::uint64_t sessions = 0;
    std::uint64_t awake = 0;  ///< the sessions in which it had a process
    std::uint64_t calls = 0;
    std::uint64_t starts = 0;
    WallTime last_call{};
    ListSize list{};

    /// A session may have begun before the period, and woken its server within it.
    std::uint64_t saved_starts() const { return sessions - std::min(awake, sessions); }
};

/// By the server's name.
using Tallies = std::map<std::string, Tally>;

/// One server's row, on whichever sheet.
class UsageRow {
public:
    using Sheet = std::span<std::atomic<std::uint64_t>>;
    static constexpr std::size_t width = 32;  ///< in words
    static constexpr std::size_t sheet_size = 256 * width;

    explicit UsageRow(std::string_view name);

    /// Finds it, or takes the first that is free. Returns false if the sheet is full.
    bool claim(Sheet sheet);
    /// Returns false if it is no longer where it was claimed.
    bool add(Sheet sheet, const Tally& more) const;

private:
    std::string name_;
    std::uint64_t key_;
    std::size_t place_ = 0;
};

/// Give the oldest first. Returns false if any of it is damaged; the rest is added.
bool add_sheet(Tallies& tallies, std::string_view bytes);

/// Whether a request uses a tool, a resource or a prompt. Clients send all others by themselves.
bool is_use(const mcp::Message& request);

/// Measures the list of tools that a client is given, page by page.
class ListGauge {
public:
    void note_request(const mcp::Message& request);
    /// The size of the whole list, if this is its last page.
    ListSize note_answer(std::string_view answer);

private:
    ListSize so_far_;
    bool lacks_start_ = false;
};

}  // namespace mcpvisor::policy
