#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "mcpvisor/policy/profile_store.hpp"

namespace mcpvisor::testing {

/// Keeps them as they would be written.
class FakeProfiles final : public policy::ProfileStore {
public:
    struct File {
        Digest identity;
        std::string observation;
        std::string profile;  ///< empty if it has none
        Instant written;
    };
    /// What all of one user's windows have in common.
    struct Cache {
        std::vector<File> files;  ///< newest first
        unsigned turns = 0;       ///< that are held
        const FakeProfiles* last_holder = nullptr;
        Instant turn_taken{};
        Instant turn_renewed{};
        bool is_being_listed = false;
        std::string why_unwritable;
    };

    explicit FakeProfiles(const Instant& now) : now_(now) {}

    Strings profiles() const {
        Strings texts;
        for (const File& file : cache->files) {
            if (!file.profile.empty()) {
                texts.push_back(file.profile);
            }
        }
        return texts;
    }

    policy::Inputs inputs() override { return launch; }
    policy::Package package(const std::vector<ProcessView>& /*tree*/) override { return {}; }
    void load(const Visit& visit) override {
        for (const File& file : cache->files) {
            if (auto observation = policy::Observation::parse(file.observation)) {
                visit(std::move(*observation), file.identity, now_ - file.written);
            }
        }
    }
    std::optional<routing::Profile> read(Digest identity) override {
        const auto found = std::ranges::find(cache->files, identity, &File::identity);
        return found == cache->files.end() || found->profile.empty()
                   ? std::nullopt
                   : std::optional(routing::Profile::parse(found->profile));
    }
    std::string save(const policy::Observation& observation,
                     const routing::Profile* profile) override {
        if (cache->why_unwritable.empty()) {
            remove(observation.identity());
            cache->files.insert(cache->files.begin(),
                                {observation.identity(), observation.serialize(),
                                 profile != nullptr ? profile->serialize() : "", now_});
        }
        return cache->why_unwritable;
    }
    void remove(Digest identity) override {
        std::erase_if(cache->files, [&](const File& file) { return file.identity == identity; });
    }
    std::unique_ptr<Turn> take_turn() override {
        return cache->turns == 0 ? std::make_unique<CountedTurn>(*this) : nullptr;
    }
    bool is_being_listed() override { return cache->is_being_listed; }
    void end_listing() override { cache->is_being_listed = false; }

    std::shared_ptr<Cache> cache = std::make_shared<Cache>();
    policy::Inputs launch;

private:
    class CountedTurn final : public Turn {
    public:
        explicit CountedTurn(const FakeProfiles& holder) : cache_(holder.cache), now_(holder.now_) {
            ++cache_->turns;
            cache_->last_holder = &holder;
            cache_->turn_taken = cache_->turn_renewed = now_;
        }
        ~CountedTurn() override { --cache_->turns; }
        bool renew() override {
            cache_->turn_renewed = now_;
            return true;
        }

    private:
        std::shared_ptr<Cache> cache_;
        const Instant& now_;
    };

    const Instant& now_;
};

}  // namespace mcpvisor::testing
