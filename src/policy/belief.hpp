#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history.hpp"
#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/routing/list_changes.hpp"

namespace mcpvisor::policy {

/// The profile that a sleeper answers from, and how far it is trusted. With `lazy` that is whatever
/// the store now has for this launch; otherwise it is the last process's.
class Belief {
public:
    using Asker = History::Asker;

    Belief(const config::Settings& settings, routing::ListChanges& lists, Host& host)
        : settings_(settings), lists_(lists), host_(host) {}

    /// Of a launch now.
    Inputs inputs() const;
    /// A file that has changed since a process was launched with these is taken for the server's
    /// own, such as a log. It is then no input, or each start would call for the next.
    void note_written_files(const Inputs& at_launch);
    /// Any other than those.
    bool have_files_changed(const Inputs& at_launch) const;
    void drop_written_files(Inputs& inputs) const;

    /// Null if there is none for this launch. It goes by a look at the store that is recent.
    const routing::Profile* find(const Asker& asker, Instant now);
    /// The next `find` looks at the store again.
    void refresh() { history_.reset(); }
    /// The clients that `find` has a profile for.
    std::vector<routing::Audience> audiences(Instant now);
    /// As of the last look.
    const History& history(Instant now);

    /// What was last found or taken; null if that was nothing.
    const routing::Profile* profile() const { return profile_ ? &*profile_ : nullptr; }
    bool heeds_roots() const { return profile_ && profile_->heeds_roots; }
    /// Those that it was found for.
    std::optional<Digest> roots() const { return roots_; }
    const History::Match& match() const { return match_; }

    /// The server's own process has given this. `inputs` are given only if the store lacks it.
    void take(routing::Profile profile, std::optional<Digest> roots, std::optional<Inputs> inputs);
    void forget();

private:
    Inputs unwritten_inputs() const;
    bool is_own_for(const Asker& asker) const;

    const config::Settings& settings_;
    routing::ListChanges& lists_;
    Host& host_;
    std::optional<routing::Profile> profile_;
    std::optional<Digest> roots_;
    History::Match match_;
    std::vector<Input> written_files_;
    std::optional<Inputs> own_inputs_;  ///< of a profile that is only in memory
    std::optional<History> history_;
    Instant looked_at_{};
    Digest looked_with_{};  ///< the content of the files
};

}  // namespace mcpvisor::policy
