#include "mcpvisor/adopt/adopt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "file_change.hpp"
#include "hook_change.hpp"
#include "listing.hpp"
#include "remarks.hpp"
#include "survey.hpp"

namespace mcpvisor::adopt {
namespace {

bool has_only_faults(const std::vector<ClientEntry>& entries) {
    return std::ranges::none_of(entries, &ClientEntry::is_adopted) &&
           std::ranges::count(entries, EntryState::faulty, &ClientEntry::state) > 0;
}

}  // namespace

ExitStatus adopt_file(const std::string& file, const Choices& choices,
                      const config::Context& context, const Prompt& prompt) {
    AdoptionRequest request{choices, file};
    request.is_tracked = is_tracked_by_git(file, context.environment);
    app::ProgramTrials trials(context.environment);
    FileChange change(request, context, trials);
    const auto& entries = change.adoption().entries;
    prompt.print(change.diff() + list_entries(entries));
    change.show_warnings(prompt);
    if (change.changes()) {
        advise(choices, change.is_eager(), context, prompt);
    } else {
        prompt.print(fmt::format("Nothing to change in {}{}.\n", printable(file),
                                 entries.empty() ? ", which has no servers" : ""));
    }
    if (!prompt.is_dry_run) {
        change.prepare();
    }
    if (change.changes() ? prompt.seek_consent() : !prompt.is_dry_run) {
        if (const auto backup = change.commit(true, prompt)) {
            prompt.print(fmt::format("Changed {}. The old file is at {}\n{}", printable(file),
                                     printable(*backup), next_steps(choices, context)));
        }
    }
    if (prompt.report != nullptr) {
        prompt.report(change.as_json(prompt.reveals) + "\n");
    }
    return !change.changes() && !choices.undo && has_only_faults(entries) ? ExitStatus::usage
                                                                          : ExitStatus::done;
}

ExitStatus adopt_by_hook(const Choices& choices, const config::Context& context,
                         const Prompt& prompt) {
    const HookChange hook(HookChange::users_settings(context.environment), choices, context,
                          prompt.is_dry_run);
    const bool changes = hook.changes();
    prompt.print(hook.diff() + hook.summary());
    if (changes) {
        advise(choices, hook.is_eager(), context, prompt);
    }
    if (changes ? prompt.seek_consent() : !prompt.is_dry_run) {
        hook.commit(prompt);
        const auto reach = survey_reach(context);
        for (const auto& name : choices.undo ? Strings{} : choices.only) {
            if (!includes(reach.hooked, name)) {
                prompt.warn(fmt::format("warning: no server '{}' is found under the hook", name));
            }
        }
        prompt.print(choices.undo ? "" : reach.text());
        prompt.print(changes ? next_steps(choices, context) : "");
    }
    return ExitStatus::done;
}

}  // namespace mcpvisor::adopt
