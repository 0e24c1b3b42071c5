#include "container_watch.hpp"

#include <utility>

namespace mcpvisor::platform::keeper {
namespace {

/// A supervisor that is leaving stays this long to be told that the engine is silent.
constexpr Duration time_to_warn = 3s;

}  // namespace

ContainerWatch::ContainerWatch(Command& command, Stdio servers, TreeRecord& record,
                               Lifeline& lifeline)
    : record_(record), lifeline_(lifeline) {
    const auto given = command.environment.extract(containers_variable);
    containers_ = Containers::parse(given ? given.mapped() : "", command.environment);
    if (containers_) {
        claim_ = containers_->claim();
        record_.write(*containers_);
    } else {
        claim_ = Containers::claim_of(command.argv);
        search_.emplace(servers, claim_);
    }
}

bool ContainerWatch::must_wait() {
    const bool is_claimed = record_.is_claimed_by_another(claim_);
    if (is_claimed && !std::exchange(has_waited_, true)) {
        lifeline_.report(Report::Kind::awaiting_container);
    }
    return is_claimed;
}

void ContainerWatch::look(const std::vector<ProcessInfo>& tree, bool has_answered) {
    if (!search_ || search_->is_over()) {
        return;
    }
    if (auto found = search_->look(tree, has_answered)) {
        record_.write(*found);
        containers_ = std::move(found);
    } else if (!search_->unresolved().empty()) {
        lifeline_.report(Report::Kind::unknown_container, 0, search_->unresolved());
    }
}

void ContainerWatch::note_ending() {
    if (containers_) {
        record_.claim(containers_->claim());
    }
}

void ContainerWatch::stop(const std::function<bool()>& is_awaited) {
    if (!containers_) {
        return;
    }
    note_ending();
    const Instant warn_at = std::chrono::steady_clock::now() + time_to_warn;
    const auto on_wait = [&](bool has_answered) {
        lifeline_.report(Report::Kind::stopping_containers);
        if (is_awaited()) {
            return;
        }
        record_.release();
        if (has_answered) {
            lifeline_.release();
        } else if (std::chrono::steady_clock::now() >= warn_at) {
            report(Containers::Outcome::failed);
            lifeline_.release();
        }
    };
    if (lifeline_.is_broken()) {
        record_.release();
    }
    lifeline_.report(Report::Kind::stopping_containers);
    report(containers_->stop(on_wait));
    record_.forget_containers();
}

void ContainerWatch::report(Containers::Outcome outcome) const {
    if (containers_ && outcome != Containers::Outcome::none_left) {
        lifeline_.report(Report::Kind::stopped_containers, static_cast<int>(outcome),
                         containers_->describe(outcome));
    }
}

}  // namespace mcpvisor::platform::keeper
