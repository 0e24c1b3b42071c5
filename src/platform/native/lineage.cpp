#include <unistd.h>

#include <algorithm>
#include <utility>

#include "back_end.hpp"
#include "reaper.hpp"
#include "system.hpp"

namespace mcpvisor::platform {
namespace {

/// The keeper is a subreaper: whatever the server starts, and however that detaches itself, stays
/// the keeper's descendant. So is the supervisor, to which a killed keeper's tree falls.
class Descent final : public Lineage {
public:
    explicit Descent(Marks marks) : marks_(std::move(marks)) {}

    void note_server(pid_t /*server*/) override {}
    int look_interval_ms() const override { return -1; }
    bool look(const KillPolicy& /*policy*/, bool has_children) override { return has_children; }

    std::optional<Processes> survivors(const KillPolicy& policy) override {
        auto children = children_of(getpid());
        auto division = policy.divide(children, getpid());
        // One that falls to us during a walk is missed by it, and what is spared may depend on it.
        auto later = children_of(getpid());
        for (int walks = 1; later != children && walks < most_walks; ++walks) {
            children = later;
            division = policy.divide(children, getpid());
            later = children_of(getpid());
        }
        // A child that we couldn't see, or that came meanwhile, is no proof of anything.
        const auto is_spared = [&](pid_t pid) {
            return std::ranges::count(division.spared, pid, &ProcessInfo::pid) > 0;
        };
        const bool is_gone =
            division.victims.empty() && !children.empty() && std::ranges::all_of(later, is_spared);
        return is_gone ? std::nullopt : std::optional(std::move(division.victims));
    }

    Processes members(const KillPolicy& policy) override {
        return policy.divide(children_of(marks_.keeper.pid), marks_.keeper.pid).victims;
    }

    void note_spared(const KillPolicy& policy, Reaper& reaper) override { orphans(policy, reaper); }

    /// They are our children now, among other keepers and what those have spared.
    Processes orphans(const KillPolicy& policy, Reaper& reaper) override {
        const std::pair keepers_start(marks_.keeper.started, marks_.keeper.pid);
        auto children = children_of(getpid());
        std::erase_if(children, [&](pid_t pid) { return reaper.is_expected(pid); });
        std::erase_if(children, [&](pid_t pid) {
            const auto marker = variable_of(pid, tree_marker);
            const auto process = inspect_process(pid);
            const bool is_younger = process && std::pair(process->started, pid) > keepers_start;
            return marker.empty() ? !is_younger : marker != marks_.marker;
        });
        auto [victims, spared] = policy.divide(children, getpid(), reaper.spared);
        reaper.spared = std::move(spared);
        return std::move(victims);
    }

private:
    static constexpr int most_walks = 8;

    Marks marks_;
};

}  // namespace

std::unique_ptr<Lineage> Lineage::of(Marks marks) {
    return std::make_unique<Descent>(std::move(marks));
}

}  // namespace mcpvisor::platform
