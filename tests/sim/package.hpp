#pragma once

#include <functional>
#include <utility>

#include "mcpvisor/policy/attempts.hpp"
#include "mcpvisor/policy/releases.hpp"
#include "world.hpp"

namespace mcpvisor::sim {

/// Makes the server a registry's package, whose releases come and go, and whose registry may keep a
/// launch waiting. The releases are alike to their clients.
class Package final : public policy::Releases {
public:
    Package(World& world, std::function<void()> on_change)
        : world_(world), on_change_(std::move(on_change)) {}

    void note_launch() {
        attempts_.choose({.has_next = world_.fault(3), .has_good = !world_.fault(4)});
        is_mendable_ = world_.fault(4);
        is_asked_next_ = world_.fault(3);
    }

    bool may_launch(Occasion occasion) override {
        if (std::exchange(is_asked_next_, false) && world_.is_stormy) {
            answers_at_ = world_.now + world_.up_to(3s);
            world_.at(answers_at_, on_change_);
        }
        return occasion == Occasion::wake || world_.now >= answers_at_;
    }
    void note_restart() override {
        attempts_ = {};
        fallbacks_ = 0;
    }
    lifecycle::Fallback fallback() const override { return attempts_.fallback(20s, is_mendable_); }

    void note_answer() override {
        attempts_ = {};
        fallbacks_ = 0;
    }

    void note_failure(const lifecycle::Ending& ending, std::string_view /*cause*/) override {
        attempts_.note_failure(ending);
        fallbacks_ = ending.falls_back ? fallbacks_ + 1 : 0;
        require(fallbacks_ <= 3, "one of each", "starts follow one another with no pause");
    }

private:
    World& world_;
    std::function<void()> on_change_;
    policy::Attempts attempts_;
    Instant answers_at_{};
    unsigned fallbacks_ = 0;
    bool is_mendable_ = false;
    bool is_asked_next_ = true;
};

}  // namespace mcpvisor::sim
