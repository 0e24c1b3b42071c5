#pragma once

#include <vector>

#include "mcpvisor/policy/host.hpp"

namespace mcpvisor::testing {

/// Keeps them as they would be written.
struct FakeProfiles final : policy::ProfileStore {
    std::vector<std::string> texts;

    std::vector<routing::Profile> load() override {
        std::vector<routing::Profile> profiles;
        profiles.reserve(texts.size());
        for (const auto& text : texts) {
            profiles.push_back(routing::Profile::parse(text));
        }
        return profiles;
    }
    std::string why_none() override { return "it has none"; }
    std::string save(const routing::Profile& profile) override {
        std::erase_if(texts, [&](const auto& text) {
            return routing::Profile::parse(text).audience == profile.audience;
        });
        texts.push_back(profile.serialize());
        return {};
    }
    void clear() override { texts.clear(); }
};

}  // namespace mcpvisor::testing
