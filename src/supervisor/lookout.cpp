#include "mcpvisor/supervisor/lookout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/platform/files.hpp"

namespace mcpvisor::supervisor {
namespace {

/// Only the scan can tell whether a build is due, or a profile will do.
bool can_launch_at_once(const config::Settings& settings, const watch::Plan& plan) {
    const auto is_whole = [](const std::string& entry) {
        return io::status_of(entry) && !platform::is_open_for_writing(entry).value_or(false);
    };
    return settings.build.empty() && !settings.lazy &&
           std::ranges::all_of(plan.options.entries, is_whole);
}

}  // namespace

void Lookout::check(const config::Definition& definition) {
    watch::plan_for(definition, {}, io::real_disk());
}

void Lookout::begin(std::string_view seen) {
    sighting_ = seen.empty() ? watch::Sighting{}
                             : watch::Sighting::parse(
                                   seen, config::command_of(definition_, io::real_disk()));
    tree_ = {};
    description_.clear();
    told_.clear();
    const auto& settings = definition_.settings;
    is_on_ = !settings.watch || !settings.watch->empty() || !settings.also_watch.empty();
    plan({});
}

void Lookout::end() {
    is_on_ = false;
    watcher_.watch({});
}

bool Lookout::look(const watch::Look& look, Instant launched_at) {
    if (!is_on_) {
        return false;
    }
    Digest tree = digest_of(look.has_answered ? "" : "failed");
    for (const auto& process : look.tree) {
        tree = digest_of(join(process.words, "\n"), digest_of(process.cwd, tree));
    }
    // Most reloads show nothing new, and inference would only slow them.
    const bool is_new_tree = std::exchange(tree_, tree) != tree;
    const bool has_new_manifest = watcher_.take_manifest_news();
    const bool is_mended = std::exchange(has_failed_, !look.has_answered) && look.has_answered;
    bool is_replanned = false;
    if (is_new_tree || has_new_manifest ||
        std::ranges::any_of(sighting_.code, &command::Target::is_wrapped)) {
        const auto before = std::exchange(
            sighting_, sight(config::command_of(definition_, io::real_disk()), look, sighting_));
        const bool is_empty = before.code.empty() && sighting_.code.empty() &&
                              sighting_.warnings.empty() && !inference_.awaits_look;
        if (is_mended) {
            inference_.import_folders.clear();  // what it lacked may be a module to watch
        }
        is_replanned = !is_empty &&
                       (is_new_tree || has_new_manifest || sighting_.builds != before.builds) &&
                       plan(launched_at);
    }
    watcher_.note_started();
    return is_replanned;
}

void Lookout::warn_of(const watch::Look& look) {
    const Disk& disk = io::real_disk();
    const watch::Sighting seen{.warnings =
                                   sight(config::command_of(definition_, disk), look, {}).warnings};
    for (const auto& advice : watch::infer(definition_, disk, seen).advice) {
        warn_once(advice.fix, advice.describe());
    }
}

bool Lookout::plan(std::optional<Instant> launched_at) {
    const Disk& disk = io::real_disk();
    const auto before = std::exchange(inference_, watch::infer(definition_, disk, sighting_));
    const bool is_new = !launched_at || !inference_.has_plan_of(before);
    auto plan = is_new ? watch::plan_for(definition_, inference_, disk) : std::nullopt;

    auto description = plan ? plan->selection.describe() : "nothing";
    const bool is_undecided = !launched_at && inference_.awaits_look && description == "nothing";
    if ((is_new || description_.empty()) && !is_undecided &&
        std::exchange(description_, description) != description) {
        const bool has_none = description == "nothing" && !definition_.settings.watch;
        report_(notice(
            Severity::info, Reason::watch,
            fmt::format("watching {}{}", description,
                        has_none ? "; name its files with --watch to have it reloaded" : "")));
    }
    for (const auto& advice : inference_.advice) {
        warn_once(advice.fix, advice.describe());
    }
    for (const auto& rule : plan ? plan->selection.rules() : std::vector<watch::Rule>{}) {
        if (rule.role == watch::Role::given && disk.kind(rule.base) == Disk::Kind::missing) {
            warn_once(rule.base, fmt::format("{} doesn't exist, and will be watched once it does; "
                                             "if that is a typo, correct --watch",
                                             path::relative(rule.base, definition_.cwd)));
        }
    }
    if (plan) {
        plan->options.planned = std::chrono::system_clock::now();
    }
    const bool has_plan = plan.has_value();
    if (launched_at && plan) {
        watcher_.widen(std::move(*plan), *launched_at);
    } else if (!launched_at) {
        start_watcher(std::move(plan));
    }
    return has_plan;
}

void Lookout::start_watcher(std::optional<watch::Plan> plan) {
    const bool is_first = !std::exchange(has_begun_, true);
    if (is_first && plan && can_launch_at_once(definition_.settings, *plan)) {
        watcher_.watch_beside_launch(std::move(*plan));
    } else {
        watcher_.watch(std::move(plan));
    }
}

void Lookout::warn_once(const std::string& subject, std::string text) {
    constexpr std::size_t most_warnings = 32;
    if (told_.size() < most_warnings && told_.insert(subject).second) {
        report_(notice(Severity::warning, Reason::watch, std::move(text)));
    }
}

std::string Lookout::sighting() const {
    return sighting_.code.empty() && !sighting_.is_blind
               ? ""
               : sighting_.serialize(io::real_disk().real_path(definition_.cwd));
}

}  // namespace mcpvisor::supervisor
