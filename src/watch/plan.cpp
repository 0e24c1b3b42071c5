#include "mcpvisor/watch/plan.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"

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
            inference.rules.push_back({.base = named, .inferred = true});
        }
        entry = named;
    }
}

}  // namespace

std::optional<Plan> plan_for(const config::Definition& definition, Inference inference,
                             const Disk& disk) {
    const auto& settings = definition.settings;
    if (settings.watch && settings.watch->empty()) {
        return std::nullopt;
    }
    keep_links(inference, definition, disk);
    auto& entries = inference.entries;
    auto& rules = inference.rules;
    if (settings.watch) {
        rules.clear();
        for (const auto& pattern : *settings.watch) {
            rules.push_back(parse_rule(pattern, definition.cwd, disk));
        }
    }
    Selection selection(std::move(rules), settings.ignore, definition.cwd);
    if (selection.rules().empty()) {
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
                 .build_patience = 3s},
                std::string(variable(definition.environment(), "PYTHONPYCACHEPREFIX")),
                settings.poll};
}

}  // namespace mcpvisor::watch
