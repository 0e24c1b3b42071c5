#pragma once

#include <bitset>
#include <cstdint>

#include "mcpvisor/lifecycle/machine.hpp"

namespace mcpvisor::policy {

/// The ways in which a package's server is tried, from one answer to the next. Each is tried once,
/// with no pause. If all fail, the server is at fault, and each later try takes the next way in
/// turn.
class Attempts {
public:
    enum class Way : std::uint8_t {
        trial,       ///< a release that has yet to answer
        remembered,  ///< the last that did
        written,     ///< through its launcher
    };
    /// What is on disk.
    struct Stock {
        bool has_next = false;
        bool has_good = false;
    };

    Way choose(Stock stock) {
        stock_ = stock;
        if (!is_open(Way::trial) && !is_open(Way::remembered) && !is_open(Way::written)) {
            failed_.reset();
        }
        way_ = is_open(Way::remembered) ? Way::remembered : Way::written;
        way_ = is_open(Way::trial) ? Way::trial : way_;
        return way_;
    }

    /// `is_mendable`: a fresh install may do what the launcher's own can't.
    lifecycle::Fallback fallback(Duration patience, bool is_mendable) const {
        using enum lifecycle::Fallback::When;
        if (is_spent_) {
            return {};
        }
        if (way_ == Way::trial && stock_.has_good) {
            return {on_any_failure, patience};
        }
        if (way_ != Way::written) {
            return {if_it_dies};
        }
        return {is_mendable && !has_mended_ ? if_it_dies : none};
    }

    /// Returns true if it is time for that fresh install.
    bool note_failure(bool falls_back) {
        const bool mends = falls_back && way_ == Way::written;
        is_spent_ |= !falls_back;
        has_mended_ |= mends;
        // What that brings is tried next, and the launcher has the last word.
        failed_[index(mends ? Way::trial : way_)] = !mends;
        return mends;
    }

    Stock stock() const { return stock_; }
    bool has_failed() const { return failed_.any() || is_spent_; }

private:
    static constexpr std::size_t index(Way way) { return static_cast<std::size_t>(way); }

    bool is_open(Way way) const {
        const bool exists = way == Way::trial ? stock_.has_next : stock_.has_good;
        return (exists || way == Way::written) && !failed_[index(way)];
    }

    std::bitset<3> failed_;
    Stock stock_;
    Way way_ = Way::written;
    bool is_spent_ = false;
    bool has_mended_ = false;
};

}  // namespace mcpvisor::policy
