#include "undoing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/command/lexer.hpp"
#include "mcpvisor/config/wrapper.hpp"

namespace mcpvisor::adopt {
namespace {

/// Of a file that may be broken. Nothing if it can't be read at all.
std::optional<bool> mentions(const std::string& file, std::string_view text) {
    try {
        return contains(config::read_config(file, io::real_disk()).text(), text);
    } catch (const Error&) {
        return io::read_file(file, 1) == "" ? std::optional(false) : std::nullopt;
    }
}

/// In a file that is not known to be adopted, a prefix is the user's or the team's. Only the copy's
/// path shows it to be ours, as in a project that has been copied.
bool may_hold_our_prefix(const FoundFile& found) {
    if (found.was_adopted) {
        return mentions(found.file, config::our_name).value_or(true);
    }
    return found.problem.empty() ? std::ranges::any_of(found.entries, &ClientEntry::names_copy)
                                 : mentions(found.file, end_of_copys_path).value_or(false);
}

}  // namespace

Undoing::Undoing(const config::Context& context, const Prompt& prompt)
    : context_(context), prompt_(prompt) {
    for (const auto& found : find_files(context)) {
        try {
            plan(found);
        } catch (const Error& error) {
            give_up(found.file, error, mentions(found.file, end_of_copys_path).value_or(true));
        }
    }
    for (const auto& settings : HookChange::all_settings(context.environment)) {
        try {
            hooks_.emplace_back(settings, undo_, context, prompt.is_dry_run);
        } catch (const Error& error) {
            give_up(settings, error, true);
        }
    }
}

void Undoing::plan(const FoundFile& found) {
    if (found.is_gone) {
        gone_.push_back(found.file);
        return;
    }
    if (!prompt_.is_dry_run) {
        Rewrite::remove_draft_of(found.file);
    }
    if (!may_hold_our_prefix(found)) {
        note_what_stays(found.file, found.entries);
        return;
    }
    std::list<FileChange> planned;
    auto& change = planned.emplace_back(AdoptionRequest{undo_, found.file}, context_, trials_);
    if (!prompt_.is_dry_run) {
        change.prepare();
    }
    note_what_stays(found.file, change.adoption().entries);
    if (change.adoption().is_stuck) {
        stuck_.push_back(io::real_disk().real_path(found.file));
    }
    changes_.splice(changes_.end(), planned);
}

void Undoing::note_what_stays(const std::string& file, const std::vector<ClientEntry>& entries) {
    for (const auto& entry : entries) {
        needs_copy_ = needs_copy_ || entry.names_copy;
        if (entry.runs_mcpvisor || entry.names_copy) {
            const auto fix =
                entry.is_adopted()
                    ? fmt::format("{} adopt --undo {} {} takes that out", own_command(context_),
                                  command::quote(entry.name), command::quote(file))
                    : "edit that by hand";
            staying_.push_back(
                fmt::format("{} in {} still runs mcpvisor; {}", entry.title(), file, fix));
        }
    }
}

void Undoing::give_up(const std::string& file, const Error& error, bool may_need_copy) {
    prompt_.warn(error.what());
    stuck_.push_back(io::real_disk().real_path(file));
    needs_copy_ = needs_copy_ || may_need_copy;
}

Strings Undoing::steps() const {
    Strings steps;
    for (const auto& change : changes_) {
        if (change.changes()) {
            steps.push_back(
                fmt::format("undo {}: {}", change.file(), join(change.adoption().changed, ", ")));
        }
    }
    for (const auto& hook : hooks_) {
        if (hook.changes()) {
            steps.push_back("take Claude Code's hook out of " + hook.settings_file());
        }
        steps.push_back(fmt::format("remove {}, unless Claude Code is running", hook.script()));
    }
    return steps;
}

std::string Undoing::diff() const {
    std::string text;
    for (const auto& change : changes_) {
        text += change.diff();
    }
    for (const auto& hook : hooks_) {
        text += hook.diff();
    }
    return text;
}

void Undoing::commit() {
    for (const auto& change : changes_) {
        try {
            change.commit(false, prompt_);
        } catch (const Error& error) {
            give_up(change.file(), error,
                    mentions(change.file(), end_of_copys_path).value_or(true));
        }
    }
    for (const auto& hook : hooks_) {
        try {
            hook.commit(prompt_);
        } catch (const Error& error) {
            give_up(hook.settings_file(), error, true);
        }
    }
}

}  // namespace mcpvisor::adopt
