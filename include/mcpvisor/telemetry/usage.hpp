#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/io/shared_words.hpp"
#include "mcpvisor/policy/usage_sheet.hpp"

// The files behind `mcpvisor usage`: one sheet for each day.
namespace mcpvisor::telemetry {

/// Adds to one server's row on the day's sheet. Trouble with the file costs only counts.
class UsageCounter {
public:
    explicit UsageCounter(std::string_view name) : row_(name) {}

    /// Until then it counts nothing.
    void keep_in(const std::string& state_folder);
    bool is_on() const { return !folder_.empty(); }

    /// It also looks whether the file has been removed.
    void add(const policy::Tally& more, WallTime now);
    /// But for the day's first, this touches only memory.
    void add_call(WallTime now) { store({.calls = 1, .last_call = now}, now); }

private:
    void store(const policy::Tally& more, WallTime now);
    void open(WallTime now);

    policy::UsageRow row_;
    std::string folder_;
    std::optional<io::SharedWords> sheet_;
    // The sheet, or the lack of one, holds between these.
    WallTime from_{};
    WallTime until_{};
};

struct UsageReport {
    policy::Tallies servers;
    std::string first_day;  ///< with any count, as in 2027-01-04
    Strings unread;         ///< files that are damaged, or of a later release
};

/// Adds up the period's sheets, and removes older ones.
UsageReport read_usage(const Strings& state_folders, WallTime now);

}  // namespace mcpvisor::telemetry
