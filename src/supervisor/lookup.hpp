#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "errand.hpp"
#include "mcpvisor/io/lock.hpp"
#include "mcpvisor/policy/lookup_rules.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/telemetry/transcript.hpp"
#include "release_store.hpp"

namespace mcpvisor::supervisor {

/// Asks a package's registry, has the launcher install what is new beside what works, and notes the
/// outcome in the record. One of the user's windows does so at a time.
class Lookup : Pinned {
public:
    /// `on_done` is called from the loop.
    Lookup(io::Scope scope, platform::ProcessTrees& trees, const config::Definition& definition,
           Journal& journal, ReleaseStore store, policy::Need need, io::Callback on_done);

    /// Whether any window has one under way.
    static bool is_under_way(const ReleaseStore& store);

    policy::Need need() const { return need_; }
    /// What keeps it, as in "the registry has not answered".
    std::string delay() const;

private:
    using Then = std::function<void()>;

    bool is_installing() const { return stage_ == Stage::installing; }
    void tick();
    void note_slow();
    void begin();
    void fetch(const std::string& version);
    void take_fetched();
    void run(const command::Command& command, Duration time, Then then);
    void fail(const std::string& cause);
    void conclude(const std::function<void(policy::ReleaseRecord&)>& change);

    io::Scope scope_;
    platform::ProcessTrees& trees_;
    const config::Definition& definition_;
    Journal& journal_;
    ReleaseStore store_;
    io::Callback on_done_;
    io::Timer tick_;
    io::Timer slow_;
    std::optional<io::Lease> lease_;
    std::string version_;  ///< that is being installed, if we know it
    std::string output_;
    std::string errors_;
    telemetry::Transcript transcript_;
    std::unique_ptr<Errand> errand_;
    WallTime began_;
    policy::Need need_;
    enum class Stage : std::uint8_t { waiting, asking, installing } stage_ = Stage::waiting;
};

}  // namespace mcpvisor::supervisor
