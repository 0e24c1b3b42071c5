#pragma once

#include <string>
#include <vector>

#include "mcpvisor/config/definition.hpp"
#include "mcpvisor/policy/profile_store.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/supervisor/lookout.hpp"
#include "mcpvisor/supervisor/turns.hpp"

namespace mcpvisor::supervisor {

/// One command's observations and profiles in the user's cache folder. mcpvisor(7) has the format.
class ProfileCache final : public policy::ProfileStore {
public:
    /// All of them outlive it, and may change.
    ProfileCache(const config::Definition& definition, const Watcher& watcher,
                 const Lookout& lookout, const secrets::Redactor& redactor,
                 const Environment& own_environment)
        : definition_(definition),
          watcher_(watcher),
          lookout_(lookout),
          redactor_(redactor),
          own_environment_(own_environment) {}

    policy::Inputs inputs() override;
    policy::Package package(const std::vector<ProcessView>& tree) override;
    void load(const Visit& visit) override;
    std::optional<routing::Profile> read(Digest identity) override;
    std::string save(const policy::Observation& observation,
                     const routing::Profile* profile) override;
    void remove(Digest identity) override;
    std::unique_ptr<Turn> take_turn() override { return turns_.to_check(); }
    bool is_being_listed() override { return turns_.is_another_listing(); }
    void end_listing() override { turns_.end_listing(); }

    /// What `Lookout::sighting` gave for the latest profile of this folder, or else of any.
    std::string sighting() const;
    Turns& turns() { return turns_; }

private:
    /// Of the remembered release that its launcher's command runs, if there is one.
    std::optional<Digest> good_release() const;
    /// With the identity, observation and age of each of its files.
    void each_stored(const std::function<void(Digest, std::string_view, Duration)>& visit) const;
    /// Empty if there is no place for it.
    std::string folder() const;
    /// How its files' names begin.
    std::string prefix() const;
    std::string file_of(Digest identity) const;

    const config::Definition& definition_;
    const Watcher& watcher_;
    const Lookout& lookout_;
    const secrets::Redactor& redactor_;
    const Environment& own_environment_;
    Turns turns_{definition_, own_environment_};
};

}  // namespace mcpvisor::supervisor
