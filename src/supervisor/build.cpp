#include "mcpvisor/supervisor/build.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/supervisor/launch.hpp"

namespace mcpvisor::supervisor {

Build::Build(io::Scope scope, platform::ProcessTrees& trees, const config::Definition& definition,
             telemetry::Transcript& output, std::function<void(Event)> report,
             std::function<void(std::string)> on_done)
    : output_(output),
      report_(std::move(report)),
      stop_timeout_(definition.settings.stop_timeout),
      too_long_(scope, [this] { cancel("took too long; it must exit, not watch"); }),
      kill_(scope, [this] { tree_->kill(); }),
      done_(scope, [this, on_done = std::move(on_done)] { on_done(failure_.value_or("")); }) {
    output_.reset();
    try {
        io::Upstream::Observer& observer = *this;
        tree_ = trees.launch(scope,
                             {{"/bin/sh",
                               {"sh", "-c", definition.settings.build},
                               definition.cwd,
                               definition.environment()},
                              kill_policy_for(definition)},
                             observer);
        tree_->close_input();
        too_long_.set_after(std::max<Duration>(10min, definition.settings.start_timeout));
    } catch (const Error& error) {
        failure_ = error.what();
        done_.schedule();
    }
}

void Build::cancel(std::string why) {
    if (tree_ && !failure_) {
        failure_ = std::move(why);
        tree_->terminate();
        kill_.set_after(stop_timeout_);
    }
}

void Build::on_spawn_failed(int code) {
    failure_ = "can't run /bin/sh: " + describe_errno(code);
}

void Build::on_output(std::string_view bytes) {
    output_.add(bytes, telemetry::Transcript::Source::output);
}

void Build::on_event(Event event) {
    event.text.insert(0, "build: ");
    report_(std::move(event));
}

void Build::on_exit(ProcessExit exit) {
    cancel(exit.succeeded() ? "" : exit.describe());  // whatever it left running
}

void Build::on_gone() {
    output_.finish();
    done_.schedule();
}

}  // namespace mcpvisor::supervisor
