#include "mcpvisor/watch/plan.hpp"

#include <algorithm>
#include <utility>

#include "layout.hpp"

namespace mcpvisor::watch {
namespace {

/// Inference resolves links, but a build may retarget one and remove what it led to. So an entry
/// that the command names through a link is known, and watched, by that name.
void keep_links(Inference& inference, const config::Definition& definition, const Disk& disk) {
    Strings words = definition.args;
    words.push_back(definition.command);
    for (auto& entry : inference.entries) {
        const auto word = std::ranges::find_if(words, [&](const std::string& text) {
            return disk.real_path(path::resolve(definition.cwd, text)) == entry;
        });
        const auto named = word == words.end() ? entry : path::resolve(definition.cwd, *word);
        if (named == entry) {
            continue;
        }
        const std::string folder(path::parent(named));
        for (auto& rule : inference.rules) {
            if (rule.base == entry) {
                rule.base = named;
            } else if (rule.base == disk.real_path(folder)) {
                rule.base = folder;
            }
        }
        if (!Selection(inference.rules, {}, definition.cwd).covers(named)) {
            inference.rules.push_back({named, "", Role::code});
        }
        entry = named;
    }
}

/// The build runs in `folder`, whatever is known of the entry.
void add_repairs(const std::string& folder, const Disk& disk, std::vector<Rule>& rules) {
    const ProjectFiles files(disk, {});
    for (const auto* language : languages::all) {
        const auto project = find_project(folder, *language, files);
        for (const auto& file :
             project.empty() ? Strings{} : manifests_of(project, language, files)) {
            add(rules, {file, "", Role::repair});
        }
    }
}

}  // namespace

std::optional<Plan> plan_for(const config::Definition& definition, Inference inference,
                             const Disk& disk) {
    const auto& settings = definition.settings;
    if (settings.watch && settings.watch->empty() && settings.also_watch.empty()) {
        return std::nullopt;
    }
    keep_links(inference, definition, disk);
    auto& entries = inference.entries;
    auto& rules = inference.rules;
    if (settings.watch) {
        std::erase_if(rules, [&](Rule& rule) {
            const bool may_repair = rule.role == Role::manifest && !settings.build.empty();
            rule.role = may_repair ? Role::repair : rule.role;
            return rule.role < Role::source;
        });
    }
    if (settings.build.empty()) {
        std::erase_if(rules, [](const Rule& rule) { return rule.role == Role::repair; });
    } else {
        add_repairs(definition.cwd, disk, rules);
    }
    for (const auto& list : {settings.watch.value_or(Strings{}), settings.also_watch}) {
        for (const auto& pattern : list) {
            rules.push_back(parse_rule(pattern, definition.cwd, disk));
        }
    }
    Selection selection(rules, settings.ignore, definition.cwd);
    if (rules.empty()) {
        return std::nullopt;
    }
    // Inference can't vouch for a program that has yet to be built, but the user just has.
    const auto program = path::resolve(definition.cwd, definition.command);
    if (path::has_folder(definition.command) && disk.kind(program) == Disk::Kind::missing &&
        (selection.covers(program) || !settings.build.empty())) {
        entries.push_back(program);
    }
    return Plan{std::move(selection),
                {.cwd = definition.cwd,
                 .entries = std::move(entries),
                 .debounce = settings.debounce,
                 .builds = !settings.build.empty(),
                 .build_patience = 3s,
                 .outputs = std::move(inference.outputs),
                 .is_entry_wrapped = inference.is_entry_wrapped,
                 .compilations = std::move(inference.compilations)},
                std::string(variable(definition.environment(), "PYTHONPYCACHEPREFIX")),
                settings.poll,
                std::move(inference.import_folders)};
}

}  // namespace mcpvisor::watch
