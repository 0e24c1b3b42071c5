#pragma once

#include <cstdint>
#include <optional>

#include "mcpvisor/lifecycle/machine.hpp"

namespace mcpvisor::policy {

/// The launches that make up one try at a package's server: a new release, the last good one, the
/// command as written, and a last one whose failure is fit to be told.
class Attempts {
public:
    enum class Way : std::uint8_t { trial, remembered, written };
    /// What is on disk.
    struct Stock {
        bool has_next = false;
        bool has_good = false;
    };

    Way choose(Stock stock) {
        stock_ = stock;
        step_ = is_under_way_ ? step_ : Step::trial;
        if (step_ == Step::last) {
            if (is_mending_ && stock.has_next) {
                return Way::trial;
            }
            return stock.has_good ? Way::remembered : Way::written;
        }
        if (step_ == Step::trial && !stock.has_next) {
            step_ = Step::remembered;
        }
        if (step_ == Step::remembered && !stock.has_good) {
            step_ = Step::written;
        }
        return static_cast<Way>(step_);
    }

    /// `is_mendable`: a fresh install may do what the launcher's own can't.
    lifecycle::Fallback fallback(Duration patience, bool is_mendable) const {
        const auto if_good = [&](Duration time) {
            return stock_.has_good ? std::optional(time) : std::nullopt;
        };
        switch (step_) {
        case Step::trial: return {true, stock_.has_good, if_good(patience)};
        case Step::remembered: return {.on_death = true};
        // A launcher whose registry is down would hide why the good release has failed.
        case Step::written: return {is_mendable && !has_mended_, false, if_good(patience + 5s)};
        case Step::last: break;
        }
        return {};
    }

    /// Returns true if it is time for that fresh install.
    bool note_failure(const lifecycle::Ending& ending) {
        is_mending_ =
            ending.falls_back && step_ == Step::written && ending.reason != Reason::start_timeout;
        has_mended_ |= is_mending_;
        step_ = step_ == Step::last ? step_ : static_cast<Step>(static_cast<int>(step_) + 1);
        is_under_way_ = ending.falls_back;
        return is_mending_;
    }

    /// Whether the next launch is a fallback.
    bool is_under_way() const { return is_under_way_; }
    Stock stock() const { return stock_; }

private:
    /// The first three are in the order of `Way`.
    enum class Step : std::uint8_t { trial, remembered, written, last };

    Stock stock_;
    Step step_ = Step::trial;
    bool is_under_way_ = false;
    bool is_mending_ = false;
    bool has_mended_ = false;  ///< since the last answer
};

}  // namespace mcpvisor::policy
