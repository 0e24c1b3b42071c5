#include "mcpvisor/watch/unbuilt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

/// One that fails writes nothing, and then its caller has waited in vain.
constexpr Duration patience_with_compiler = 10s;
/// An editor or a hook may build on each save, with no process to show for it until then.
constexpr Duration patience_without_compiler = 2s;

}  // namespace

void Unbuilt::aim(const std::vector<Compilation>& compilations, WallTime wall, Instant now) {
    projects_.clear();
    for (const auto& one : compilations) {
        projects_.push_back({one.project,
                             one.entry,
                             {one.sources, {}, path::top},
                             {one.outputs, {}, path::top},
                             one.newer_source,
                             now - std::clamp<Duration>(wall - one.saved, 0s, 1h)});
    }
}

void Unbuilt::note(const std::vector<Finding>& findings, Instant now) {
    for (auto& project : projects_) {
        std::optional<Instant> built;
        std::optional<Instant> saved;
        for (const auto& file : findings) {
            const Instant written = std::min(file.written.value_or(now), now);
            if (file.after && project.outputs.covers(file.path)) {
                built = std::max(built, {written});
            } else if (file.after && file.after != file.before && written > saved &&
                       (project.sources.covers(file.path) ||
                        (file.role == Role::source &&
                         path::is_within(file.path, project.folder)))) {
                project.newer_source = file.path;
                project.saved = written;
                saved = written;
            }
        }
        if (built && built >= saved) {
            project.newer_source.clear();
        }
    }
}

Instant Unbuilt::awaited_until() const {
    Instant until{};
    for (const auto& project : projects_) {
        const auto wait = has_compiler_ ? patience_with_compiler : patience_without_compiler;
        until = project.newer_source.empty() ? until : std::max(until, project.saved + wait);
    }
    return until;
}

std::string Unbuilt::describe(const std::string& cwd) const {
    const auto stale = std::ranges::find_if(
        projects_, [](const Project& project) { return !project.newer_source.empty(); });
    return stale == projects_.end() ? ""
                                    : fmt::format("{} is newer than its build, {}",
                                                  path::relative(stale->newer_source, cwd),
                                                  path::relative(stale->entry, cwd));
}

}  // namespace mcpvisor::watch
