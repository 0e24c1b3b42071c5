#include "mcpvisor/supervisor/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "errand.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::supervisor {

/// One run of the command.
class Builder::Build {
public:
    Build(Builder& builder, const config::Definition& definition, Journal& journal)
        : began(builder.scope_.now()),
          output(journal.redactor,
                 [&journal](std::string_view line) { journal.log_output("build", line); }),
          errand(builder.scope_, builder.trees_,
                 {platform::shell_command(definition.settings.build, definition.cwd,
                                          definition.environment()),
                  kill_policy_for(definition)},
                 {std::max<Duration>(10min, definition.settings.start_timeout),
                  "took too long; it must exit, not watch", definition.settings.stop_timeout},
                 {.output = [this](auto bytes) { output.add(bytes, Source::output); },
                  .errors = [this](auto bytes) { output.add(bytes); },
                  .event =
                      [&journal](Event event) {
                          event.text.insert(0, "build: ");
                          journal.report(std::move(event));
                      },
                  .done =
                      [this, &builder](const std::string& failure) {
                          output.finish();
                          builder.ended(failure);
                      }}) {}

    Instant began;
    telemetry::Transcript output;
    Errand errand;
    bool is_superseded = false;
    bool is_abandoned = false;

private:
    using Source = telemetry::Transcript::Source;
};

Builder::Builder(io::Scope scope, platform::ProcessTrees& trees,
                 const config::Definition& definition, Journal& journal)
    : scope_(scope),
      trees_(trees),
      definition_(definition),
      journal_(journal),
      timer_(scope, [this] { advance(); }) {}

Builder::~Builder() = default;

void Builder::start(const watch::Changes& cause, Instant since, OnEnd on_end) {
    on_end_ = std::move(on_end);
    wish_ = {cause, std::chrono::system_clock::now() - (scope_.now() - since)};
    waited_for_other_command_ = false;
    timer_.set_after(0s);
}

std::string Builder::record_path() const {
    return BuildLock(trees_.runtime_folder, definition_.cwd).path();
}

void Builder::advance() {
    if (build_) {
        lock_->renew();
        timer_.set_after(1s);
        return;
    }
    if (!wish_) {
        return;
    }
    const Digest command = digest_of(definition_.settings.build);
    const bool is_ours = lock_.emplace(trees_.runtime_folder, definition_.cwd).try_take();
    const auto latest = BuildLock::latest(lock_->path());
    if (!is_ours) {
        if (!std::exchange(wish_->has_waited, true)) {
            journal_.report(
                notice(Severity::info, Reason::build, "waiting for another build in its folder"));
        }
        waited_for_other_command_ |=
            latest && latest->ended == WallTime::max() && latest->command != command;
        timer_.set_after(10ms);
        return;
    }
    const Wish wish = *std::exchange(wish_, {});
    if (latest && latest->command == command && latest->has_succeeded &&
        latest->began > wish.since) {
        lock_.reset();
        OnEnd{on_end_}({}, waited_for_other_command_);
        return;
    }
    lock_->begin(command);
    timer_.set_after(1s);
    run(wish.cause);
}

void Builder::cancel() {
    if (build_) {
        build_->errand.cancel("was cancelled");
    } else if (std::exchange(wish_, {})) {
        OnEnd{on_end_}("the build was cancelled", false);
    }
}

void Builder::supersede() {
    if (build_) {
        build_->is_superseded = true;
        cancel();
    } else if (wish_) {
        wish_->since = std::chrono::system_clock::now();
    }
}

void Builder::abandon(io::Callback on_gone) {
    wish_.reset();
    if (build_) {
        build_->is_abandoned = true;
        on_end_ = [on_gone = std::move(on_gone)](const std::string&, bool) { on_gone(); };
        cancel();
    }
}

/// A file that is there from the start of a build until one succeeds; or empty.
std::string Builder::mark() const {
    const auto& folder = trees_.runtime_folder;
    const auto build = digest_of(definition_.settings.build, digest_of(definition_.cwd));
    const auto name = fmt::format("unbuilt-{:016x}", static_cast<std::uint64_t>(build));
    return folder.empty() ? "" : path::join(folder, name);
}

bool Builder::was_left_unbuilt() const {
    return io::real_disk().kind(mark()) == Disk::Kind::file;
}

void Builder::run(const watch::Changes& cause) {
    ensure(!build_);  // one build at a time
    Strings names;
    std::ranges::transform(cause, std::back_inserter(names), &watch::Change::path);
    journal_.report(
        notice(Severity::info, Reason::build,
               names.empty() ? "building" : list_some(names, 2) + " changed, building"));
    std::ignore = io::append_to_private_file(mark(), "", io::Links::follow);
    build_ = std::make_unique<Build>(*this, definition_, journal_);
}

void Builder::ended(const std::string& failure) {
    const Build& build = *build_;
    scope_.loop().dispose(std::move(build_));
    const OnEnd on_end = on_end_;  // which may start the next
    lock_->end(failure.empty());
    if (build.is_abandoned) {
        wish_ ? advance() : on_end({}, false);
        return;
    }
    const Duration took = scope_.now() - build.began;
    if (auto& tracer = journal_.observers().tracer) {
        tracer->built(journal_.name(), took, !failure.empty());
    }
    if (failure.empty()) {
        io::remove_file(mark());
        journal_.report(
            notice(Severity::detail, Reason::build, "built in " + format_duration(took)));
        on_end({}, waited_for_other_command_);
        return;
    }
    journal_.report(
        notice(build.is_superseded ? Severity::info : Severity::warning, Reason::build,
               fmt::format("the build {} after {}; {}", failure, format_duration(took),
                           build.is_superseded ? "starting over" : "waiting for a change")));
    on_end(fmt::format("the build {}\n{}", failure, build.output.last_lines()),
           waited_for_other_command_);
}

}  // namespace mcpvisor::supervisor
