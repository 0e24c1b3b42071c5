#include "mcpvisor/supervisor/sources.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::supervisor {

Sources::Sources(Services services, Handlers handlers)
    : services_(services),
      handlers_(std::move(handlers)),
      build_output_(services.redactor, handlers_.build_output) {}

Sources::Plan Sources::plan(const config::Definition& definition) {
    const auto inference = watch::infer(definition, io::real_disk());
    return {watch::plan_for(definition, inference, io::real_disk()), inference.advice};
}

void Sources::watch(Plan whole) {
    auto& plan = whole.watch;
    std::string text = "watching " + (plan ? plan->selection.describe() : "nothing");
    if (!plan && !services_.definition.settings.watch) {
        text += "; name its files with --watch to have it reloaded";
    }
    handlers_.report(notice(Severity::info, Reason::watch, std::move(text)));
    for (const auto& advice : whole.advice) {
        handlers_.report(notice(Severity::warning, Reason::watch, advice.describe()));
    }
    stop();
    if (!plan) {
        return;
    }
    for (const auto& rule : plan->selection.rules()) {
        if (!rule.inferred && io::real_disk().kind(rule.base) == Disk::Kind::missing) {
            handlers_.report(
                notice(Severity::warning, Reason::watch,
                       fmt::format("{} doesn't exist, and will be watched once it does; "
                                   "if that is a typo, correct --watch",
                                   path::relative(rule.base, plan->options.cwd))));
        }
    }
    plan->options.after = last_verdict_.seen;
    plan->was_left_unbuilt =
        plan->options.builds && io::real_disk().kind(build_mark()) == Disk::Kind::file;
    watcher_.emplace(
        services_.scope, services_.file_events, std::move(*plan),
        Watcher::Handlers{.verdict = [this](const auto& changes) { take_verdict(changes); },
                          .report = handlers_.report,
                          .build = [this](const auto& cause) { build(cause); },
                          .supersede_build = [this] { supersede_build(); }});
}

void Sources::stop() {
    const watch::Epoch seen = verdict().seen;
    watcher_.reset();
    last_verdict_ = {.seen = seen, .judged = seen};
    build_is_queued_ = false;
    build_is_outdated_ = is_building();
    cancel_build();
}

void Sources::catch_up() {
    if (watcher_) {
        watcher_->catch_up();
    }
}

void Sources::hurry() {
    if (watcher_) {
        watcher_->hurry();
    }
}

void Sources::retry() {
    if (watcher_) {
        watcher_->retry();
    }
}

void Sources::rebuild() {
    if (watcher_) {
        watcher_->rebuild();
    }
}

void Sources::cancel_build() {
    if (build_) {
        build_->cancel("was cancelled");
    }
}

void Sources::supersede_build() {
    build_is_superseded_ = true;
    cancel_build();
}

void Sources::prepare_launch() {
    if (watcher_) {
        watcher_->prepare_launch();
    }
}

void Sources::take_verdict(const watch::Changes& changes) {
    const auto& obstacle = verdict().obstacle;
    if (obstacle.kind == watch::Obstacle::Kind::build_under_way &&
        obstacle.text != last_verdict_.obstacle.text) {
        handlers_.report(
            notice(Severity::info, Reason::watch, obstacle.text + "; waiting for its build"));
    }
    last_verdict_ = verdict();
    handlers_.verdict(changes);
}

/// A file that is there from the start of a build until one succeeds; or empty.
std::string Sources::build_mark() const {
    const auto& folder = services_.trees.runtime_folder;
    const auto build =
        digest_of(services_.definition.settings.build, digest_of(services_.definition.cwd));
    return folder.empty()
               ? ""
               : fmt::format("{}/unbuilt-{:016x}", folder, static_cast<std::uint64_t>(build));
}

void Sources::build(const watch::Changes& cause) {
    if (build_) {  // that of an earlier definition is still on its way out
        build_is_queued_ = true;
        return;
    }
    Strings names;
    std::ranges::transform(cause, std::back_inserter(names), &watch::Change::path);
    handlers_.report(
        notice(Severity::info, Reason::build,
               names.empty() ? "building" : list_some(names, 2) + " changed, building"));
    build_is_superseded_ = false;
    const io::Fd mark(
        open(build_mark().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    build_began_ = services_.scope.now();
    build_ = std::make_unique<Build>(services_.scope, services_.trees, services_.definition,
                                     build_output_, handlers_.report,
                                     [this](const std::string& failure) { build_ended(failure); });
}

void Sources::build_ended(const std::string& failure) {
    io::Loop& loop = services_.scope.loop();
    loop.dispose(std::move(build_));
    if (std::exchange(build_is_outdated_, false)) {
        std::exchange(build_is_queued_, false) ? build({}) : handlers_.verdict({});
        return;
    }
    handlers_.built(loop.now() - build_began_, !failure.empty());
    const auto took = format_duration(loop.now() - build_began_);
    if (failure.empty()) {
        io::remove_file(build_mark());
        handlers_.report(notice(Severity::detail, Reason::build, "built in " + took));
        watcher_->built({});
        return;
    }
    handlers_.report(
        notice(build_is_superseded_ ? Severity::info : Severity::warning, Reason::build,
               fmt::format("the build {} after {}; {}", failure, took,
                           build_is_superseded_ ? "starting over" : "waiting for a change")));
    watcher_->built(fmt::format("the build {}\n{}", failure, build_output_.last_lines()));
}

}  // namespace mcpvisor::supervisor
