#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <list>

#include "file_change.hpp"
#include "hook_change.hpp"
#include "listing.hpp"
#include "mcpvisor/io/environment.hpp"
#include "remarks.hpp"
#include "survey.hpp"

namespace mcpvisor::adopt {
namespace {

/// Every config at once. One file's trouble is no reason to leave the others.
class Round {
public:
    Round(const Choices& choices, const config::Context& context, const Prompt& prompt)
        : choices_(choices), context_(context), prompt_(prompt) {}

    ExitStatus run() && {
        const bool is_hooked = !choices_.only.empty() &&
                               includes(reach_of(files_, context_).hooked, choices_.only.front());
        for (auto& found : files_) {
            attempt([&] { plan(found, is_hooked); });
        }
        for (const auto& settings : hooked_settings(is_hooked)) {
            attempt([&] { hooks_.emplace_back(settings, choices_, context_, prompt_.is_dry_run); });
        }
        if (!choices_.only.empty() && changes_.empty() && hooks_.empty() &&
            status_ == ExitStatus::done) {
            refuse_name();
        }
        std::string diff;
        for (const auto& hook : hooks_) {
            diff += hook.diff();
        }
        for (const auto& change : changes_) {
            diff += change.diff();
        }
        // One server's is short, and says more than the summary.
        prompt_.print(choices_.only.empty() ? "" : std::exchange(diff, {}));
        prompt_.print(summary());
        for (const auto& change : changes_) {
            change.show_warnings(prompt_);
        }
        if (changes()) {
            advise(choices_, std::ranges::any_of(changes_, &FileChange::is_eager), context_,
                   prompt_);
        }
        // A copy that the files name may need making, though they don't change.
        if (changes() ? prompt_.seek_consent(diff) : !prompt_.is_dry_run) {
            commit();
        }
        return status_;
    }

private:
    void attempt(const auto& action) {
        try {
            action();
        } catch (const Error& error) {
            prompt_.warn(error.what());
            status_ = ExitStatus::failed;
        }
    }

    Strings hooked_settings(bool is_hooked) const {
        if (is_hooked) {
            return {HookChange::users_settings(context_.environment)};
        }
        return choices_.undo && choices_.only.empty()
                   ? HookChange::all_settings(context_.environment)
                   : Strings{};
    }

    /// A file that git tracks, or another project's, changes only if it was adopted by name.
    bool is_for_all(const FoundFile& found) const {
        if (choices_.undo && found.was_adopted) {
            return !found.is_gone;
        }
        return (found.is_here || (found.was_adopted && found.has_adopted_entry())) &&
               !is_tracked_by_git(found.file, context_.environment);
    }

    bool is_for_name(const FoundFile& found, bool is_hooked) const {
        const auto entry =
            std::ranges::find(found.entries, choices_.only.front(), &ClientEntry::name);
        if (entry == found.entries.end()) {
            return false;
        }
        if (entry->is_adopted()) {
            return found.is_here || found.was_adopted;
        }
        return !(is_hooked && found.client == config::claude_code) && is_for_all(found);
    }

    void plan(FoundFile& found, bool is_hooked) {
        if (choices_.only.empty() ? !is_for_all(found) : !is_for_name(found, is_hooked)) {
            return;
        }
        AdoptionRequest request{choices_, found.file};
        request.is_tracked =
            !choices_.only.empty() && is_tracked_by_git(found.file, context_.environment);
        std::list<FileChange> planned;
        auto& change = planned.emplace_back(request, context_, trials_);
        if (!prompt_.is_dry_run) {
            change.prepare();
        }
        found.entries = change.adoption().entries;
        changes_.splice(changes_.end(), planned);
    }

    [[noreturn]] void refuse_name() const {
        const auto& name = choices_.only.front();
        Strings known;
        for (const auto& row : reach_of(files_, context_).unsupervised) {
            if (row.name == name) {
                throw Error(fmt::format("{} is in {}: {}", name, row.file, row.reason),
                            row.fix.empty() ? "" : "first run " + row.fix, ExitStatus::usage);
            }
        }
        for (const auto& found : files_) {
            std::ranges::transform(found.entries, std::back_inserter(known), &ClientEntry::name);
        }
        const auto meant = closest(name, known);
        throw Error(fmt::format("no config has a server '{}'", name),
                    meant ? fmt::format("did you mean '{}'?", *meant) : "name its file too",
                    ExitStatus::no_such_server);
    }

    bool changes() const {
        return std::ranges::any_of(hooks_, &HookChange::changes) ||
               std::ranges::any_of(changes_, &FileChange::changes);
    }

    std::string summary() const {
        std::string lines;
        std::size_t servers = 0;
        for (const auto& change : changes_) {
            const auto& changed = change.adoption().changed;
            servers += changed.size();
            if (change.changes()) {
                lines += printable(fmt::format("  {}: {}", change.file(), join(changed, ", ")));
                lines += '\n';
            }
        }
        const auto amount =
            fmt::format("{} in {}", counted(servers, "server"),
                        counted(std::ranges::count_if(changes_, &FileChange::changes), "file"));
        std::string text(files_.empty() ? no_config_found : "Nothing to change.\n");
        if (changes()) {
            text = lines.empty() ? "" : fmt::format("This {} {}:\n{}", deed(), amount, lines);
            for (const auto& hook : hooks_) {
                text += hook.changes() ? hook.summary() : "";
            }
        }
        if (choices_.undo) {
            return text + what_stays();
        }
        return choices_.only.empty() ? text + what_reloads() + reach_of(files_, context_).text()
                                     : text;
    }

    std::string what_reloads() const {
        Strings names;
        for (const auto& change : changes_) {
            for (const auto& entry : change.adoption().entries) {
                if (includes(change.adoption().changed, entry.title()) &&
                    !what_is_watched(entry).empty()) {
                    names.push_back(entry.name);
                }
            }
        }
        return names.empty()
                   ? ""
                   : printable("Reloaded after an edit of their code: " + join(names, ", ")) + '\n';
    }

    std::string_view deed() const {
        if (choices_.undo) {
            return "takes mcpvisor away from";
        }
        return choices_.only.empty() ? "has mcpvisor supervise" : "changes";
    }

    /// The prefixes that an undo leaves.
    std::string what_stays() const {
        std::string text;
        for (const auto& found : files_) {
            text += found.is_gone ? remark_on_gone(found.file) : "";
            for (const auto& entry : found.entries) {
                if (entry.is_adopted() && (found.is_here || found.was_adopted)) {
                    text += printable(fmt::format(
                        "{} in {} stays supervised: {}", entry.title(), found.file,
                        entry.reason.empty() ? "name that file to undo it" : entry.reason));
                    text += '\n';
                }
            }
        }
        return choices_.only.empty() ? text : "";
    }

    void commit() {
        std::size_t count = 0;
        for (const auto& change : changes_) {
            attempt([&] { count += change.commit(false, prompt_) ? 1 : 0; });
        }
        if (count > 0) {
            prompt_.print(
                fmt::format("Changed {}, with backups in {}\n", counted(count, "file"),
                            printable(Backups::root_in(io::state_folder(context_.environment)))));
        }
        const bool changes_hook = std::ranges::any_of(hooks_, &HookChange::changes);
        for (const auto& hook : hooks_) {
            attempt([&] { hook.commit(prompt_); });
        }
        if (count > 0 || changes_hook) {
            prompt_.print(next_steps(choices_, context_));
        }
    }

    const Choices& choices_;
    const config::Context& context_;
    const Prompt& prompt_;
    app::ProgramTrials trials_{context_.environment};
    std::vector<FoundFile> files_ = find_files(context_);  ///< with their entries as planned
    std::list<FileChange> changes_;
    std::list<HookChange> hooks_;
    ExitStatus status_ = ExitStatus::done;
};

}  // namespace

ExitStatus adopt_all(const Choices& choices, const config::Context& context, const Prompt& prompt) {
    return Round(choices, context, prompt).run();
}

}  // namespace mcpvisor::adopt
