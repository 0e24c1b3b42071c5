#pragma once

#include <list>
#include <string>
#include <vector>

#include "file_change.hpp"
#include "hook_change.hpp"
#include "survey.hpp"

namespace mcpvisor::adopt {

/// The part of `uninstall` that changes clients' files, and what those need afterwards. It warns
/// of a file's trouble, and goes on.
class Undoing : Pinned {
public:
    Undoing(const config::Context& context, const Prompt& prompt);

    Strings steps() const;
    std::string diff() const;
    void commit();

    /// The real paths of the files that can't be undone.
    const Strings& stuck() const { return stuck_; }
    /// Those that were adopted, and are no longer there.
    const Strings& gone() const { return gone_; }
    /// A line for each entry that goes on running mcpvisor.
    const Strings& staying() const { return staying_; }
    bool needs_copy() const { return needs_copy_; }

private:
    void plan(const FoundFile& found);
    void note_what_stays(const std::string& file, const std::vector<ClientEntry>& entries);
    void give_up(const std::string& file, const Error& error, bool may_need_copy);

    const config::Context& context_;
    const Prompt& prompt_;
    const Choices undo_{.undo = true};
    app::ProgramTrials trials_{context_.environment};
    std::list<FileChange> changes_;
    std::list<HookChange> hooks_;
    Strings stuck_;
    Strings gone_;
    Strings staying_;
    bool needs_copy_ = false;
};

}  // namespace mcpvisor::adopt
