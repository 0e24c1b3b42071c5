#include "mcpvisor/supervisor/launcher.hpp"

#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/supervisor/launch.hpp"

namespace mcpvisor::supervisor {

std::unique_ptr<io::Upstream> Launcher::launch(io::Scope scope, io::Upstream::Observer& observer) {
    if (remote_ != nullptr) {
        return remote_->connect(scope, observer);
    }
    sources_.prepare_launch();
    return trees_.launch(
        scope, {command_for(definition_), kill_policy_for(definition_), hand_over_for(definition_)},
        observer);
}

bool Launcher::gives_up_on(const Error& error) const {
    const auto& settings = definition_.settings;
    const bool is_command_at_fault =
        error.status() == ExitStatus::not_found || error.status() == ExitStatus::cannot_execute;
    const bool may_be_mended =
        contains(definition_.command, "/") &&
        (settings.dev || (settings.watch && sources_.is_watched() &&
                          (!settings.build.empty() ||
                           sources_.covers(path::resolve(definition_.cwd, definition_.command)))));
    return is_command_at_fault && !has_run_ && !may_be_mended && on_unrunnable &&
           on_unrunnable(error);
}

}  // namespace mcpvisor::supervisor
