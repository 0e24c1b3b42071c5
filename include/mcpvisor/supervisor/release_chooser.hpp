#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mcpvisor/io/fd.hpp"
#include "mcpvisor/policy/lookup_rules.hpp"
#include "mcpvisor/policy/release_record.hpp"
#include "mcpvisor/supervisor/journal.hpp"
#include "mcpvisor/supervisor/launch.hpp"

namespace mcpvisor::supervisor {

class Lookup;
class ReleaseStore;

/// Has one instance's npx or uvx server launched without its launcher, from the last release that
/// answered or a newer one on trial, and remembers what a launch as written turns out to run.
class ReleaseChooser final : public policy::Releases, Pinned {
public:
    /// What it needs of its instance.
    struct Services {
        io::Scope scope;
        const config::Definition& definition;
        Journal& journal;
        const Launcher& launcher;
        platform::ProcessTrees& trees;
        const Environment& own_environment;
        std::function<Environment()> servers_variables;
        std::function<std::string()> last_words;
        std::function<void(Event)> report;
        /// Called from the loop, when `may_launch` may have another answer.
        io::Callback on_change;
    };

    struct Status {
        std::string package;
        std::string version;  ///< that runs or, with no process, last did
        WallTime checked;     ///< zero if it never was
        std::string trouble;
        bool is_pinned;
    };

    explicit ReleaseChooser(Services services);
    ~ReleaseChooser() override;

    /// For a launch now. Nothing means the command as written.
    std::optional<platform::Command> choose();
    /// Its definition has changed, or it is stopped: what was under way is dropped.
    void start_over();
    /// Its tree is gone.
    void note_gone();
    /// Nothing unless a release is remembered. It reads the store.
    std::optional<Status> status() const;

    bool may_launch(Occasion occasion) override;
    void note_restart() override;
    lifecycle::Fallback fallback() const override;
    void note_answer() override;
    void note_failure(const lifecycle::Ending& ending, std::string_view cause) override;
    bool wants_tools() const override { return wants_tools_; }
    void note_tools(const policy::ToolDigests& tools) override;

private:
    using Way = policy::Attempts::Way;
    struct Failed {
        command::Release release;
        std::string cause;
    };

    std::unique_ptr<ReleaseStore> open_store() const;
    policy::Attempts::Stock stock_of(const policy::ReleaseRecord& record) const;
    void consider_lookup();
    void look_up(policy::Need need);
    void learn(policy::ReleaseRecord& record, const std::optional<command::Installed>& seen) const;
    void take_lookup();
    bool is_mendable() const;
    void say(Severity severity, std::string text);

    Services services_;
    std::unique_ptr<ReleaseStore> store_;  ///< as of the latest launch; null for any other command
    policy::ReleaseRecord record_;         ///< the same, without its listings
    policy::Attempts attempts_;
    std::optional<command::Release> running_;
    std::optional<Failed> failed_trial_;
    io::Fd lock_;
    Instant launched_at_{};
    std::unique_ptr<Lookup> lookup_;
    Instant looking_since_{};
    io::Timer end_of_wait_;
    std::string last_said_;
    Way way_ = Way::written;  ///< of the latest launch
    bool is_restart_ = false;
    bool needs_mending_ = false;
    bool is_unhurried_ = false;  ///< the launch is for a restart or a check
    bool has_considered_ = false;
    bool wants_tools_ = false;
};

}  // namespace mcpvisor::supervisor
