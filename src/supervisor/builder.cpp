#include "mcpvisor/supervisor/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/launch.hpp"
#include "mcpvisor/telemetry/transcript.hpp"

namespace mcpvisor::supervisor {

/// One run of the command.
class Builder::Build final : io::Upstream::Observer, Pinned {
public:
    explicit Build(Builder& builder)
        : began(builder.scope_.now()),
          output(builder.journal_.redactor,
                 [this](std::string_view line) { journal_.log_output("build", line); }),
          journal_(builder.journal_),
          stop_timeout_(builder.definition_.settings.stop_timeout),
          too_long_(builder.scope_, [this] { cancel("took too long; it must exit, not watch"); }),
          kill_(builder.scope_, [this] { tree_->kill(); }),
          done_(builder.scope_, [this, &builder] { builder.ended(failure_.value_or("")); }) {
        const auto& definition = builder.definition_;
        try {
            auto command = platform::shell_command(definition.settings.build, definition.cwd,
                                                   definition.environment());
            shell_ = command.program;
            tree_ = builder.trees_.launch(builder.scope_,
                                          {std::move(command), kill_policy_for(definition)}, *this);
            tree_->close_input();
            too_long_.set_after(std::max<Duration>(10min, definition.settings.start_timeout));
        } catch (const Error& error) {
            failure_ = error.what();
            done_.schedule();
        }
    }

    void cancel(std::string why) {
        if (tree_ && !failure_) {
            failure_ = std::move(why);
            tree_->terminate();
            kill_.set_after(stop_timeout_);
        }
    }

    Instant began;
    telemetry::Transcript output;
    bool is_superseded = false;
    bool is_abandoned = false;

private:
    void on_started(Pid /*pid*/) override {}
    void on_spawn_failed(std::error_code error) override {
        failure_ = fmt::format("can't run {}: {}", shell_, error.message());
    }
    void on_output(std::string_view bytes) override {
        output.add(bytes, telemetry::Transcript::Source::output);
    }
    void on_output_closed() override {}
    void on_errors(std::string_view bytes) override { output.add(bytes); }
    void on_input_drained() override {}
    void on_exit(ProcessExit exit) override {
        cancel(exit.succeeded() ? "" : exit.describe());  // whatever it left running
    }
    void on_event(Event event) override {
        event.text.insert(0, "build: ");
        journal_.report(std::move(event));
    }
    void on_gone() override {
        output.finish();
        done_.schedule();
    }

    Journal& journal_;
    Duration stop_timeout_;
    std::string shell_;
    std::optional<std::string> failure_;  ///< "exited with status 2"; empty after a success
    std::unique_ptr<io::Upstream> tree_;
    io::Timer too_long_;
    io::Timer kill_;
    io::Task done_;
};

Builder::Builder(io::Scope scope, platform::ProcessTrees& trees,
                 const config::Definition& definition, Journal& journal)
    : scope_(scope), trees_(trees), definition_(definition), journal_(journal) {}

Builder::~Builder() = default;

void Builder::start(const watch::Changes& cause, OnEnd on_end) {
    on_end_ = std::move(on_end);
    if (build_) {
        is_queued_ = true;
    } else {
        run(cause);
    }
}

void Builder::cancel() {
    if (build_) {
        build_->cancel("was cancelled");
    }
}

void Builder::supersede() {
    if (build_) {
        build_->is_superseded = true;
        cancel();
    }
}

void Builder::abandon(io::Callback on_gone) {
    is_queued_ = false;
    if (build_) {
        build_->is_abandoned = true;
        on_end_ = [on_gone = std::move(on_gone)](const std::string&) { on_gone(); };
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
    build_ = std::make_unique<Build>(*this);
}

void Builder::ended(const std::string& failure) {
    const Build& build = *build_;
    scope_.loop().dispose(std::move(build_));
    const OnEnd on_end = on_end_;  // which may start the next
    if (build.is_abandoned) {
        std::exchange(is_queued_, false) ? run({}) : on_end({});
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
        on_end({});
        return;
    }
    journal_.report(
        notice(build.is_superseded ? Severity::info : Severity::warning, Reason::build,
               fmt::format("the build {} after {}; {}", failure, format_duration(took),
                           build.is_superseded ? "starting over" : "waiting for a change")));
    on_end(fmt::format("the build {}\n{}", failure, build.output.last_lines()));
}

}  // namespace mcpvisor::supervisor
