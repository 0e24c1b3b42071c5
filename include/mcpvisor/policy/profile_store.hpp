#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/base/process.hpp"
#include "mcpvisor/policy/observation.hpp"

namespace mcpvisor::policy {

/// What the starts of one command have shown, in any of the user's windows. Nothing here throws;
/// what can't be stored or read is only a lost saving.
class ProfileStore {
public:
    /// A right that one window has at a time. It lapses unless it is renewed.
    class Turn : Pinned {
    public:
        static constexpr Duration life = 4s;

        virtual ~Turn() = default;
        /// Returns false if another has asked for it.
        virtual bool renew() = 0;
    };

    /// Those of a launch now, less its watched files and its client.
    virtual Inputs inputs() = 0;
    /// What processes with these command lines run.
    virtual Package package(const std::vector<ProcessView>& tree) = 0;

    /// In no order. One whose package has changed since has an input of code that no launch has.
    using Visit = std::function<void(Observation observation, Digest identity, Duration age)>;
    virtual void load(const Visit& visit) = 0;
    virtual std::optional<routing::Profile> read(Digest identity) = 0;
    /// `profile` may be null. Returns why it couldn't, or nothing.
    virtual std::string save(const Observation& observation, const routing::Profile* profile) = 0;
    virtual void remove(Digest identity) = 0;

    /// To run the user's one check. Null while another has it.
    virtual std::unique_ptr<Turn> take_turn() = 0;
    /// Whether the command is being listed for a client that has left.
    virtual bool is_being_listed() = 0;
    /// Asks whoever does that to stop.
    virtual void end_listing() = 0;

protected:
    ~ProfileStore() = default;
};

}  // namespace mcpvisor::policy
