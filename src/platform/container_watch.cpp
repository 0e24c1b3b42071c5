#include "container_watch.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::platform::keeper {
namespace {

/// A supervisor that is leaving stays this long to be told that the engine is silent.
constexpr Duration time_to_warn = 3s;
constexpr Duration time_to_create = 2s;

std::optional<Containers> take_containers(Environment& environment) {
    const auto given = environment.extract(containers_variable);
    return Containers::parse(given ? given.mapped() : "", environment);
}

}  // namespace

ContainerWatch::ContainerWatch(Command& command, Stdio servers, TreeRecord& record,
                               Lifeline& lifeline)
    : record_(record),
      lifeline_(lifeline),
      containers_(take_containers(command.environment)),
      is_labelled_(containers_.has_value()),
      claim_(containers_ ? containers_->claim() : Containers::claim_of(command.argv)),
      search_(servers, claim_) {
    if (containers_) {
        record_.write(*containers_);
    }
}

bool ContainerWatch::must_wait() {
    const bool is_claimed = record_.is_claimed_by_another(claim_);
    if (is_claimed && !std::exchange(has_waited_, true)) {
        lifeline_.report(Report::Kind::awaiting_container);
    }
    return is_claimed;
}

void ContainerWatch::look(const std::function<Processes()>& tree, bool has_answered) {
    if (!is_labelled_ && !search_.is_over()) {
        search(tree(), has_answered);
    }
    if (!has_answered) {
        return;
    }
    if (!search_.unresolved().empty()) {
        lifeline_.report(Report::Kind::unknown_container, 0, search_.unresolved());
    }
    search_.end();
}

bool ContainerWatch::is_being_created(const Processes& tree, Instant now) {
    search(tree, false);
    note_ending();
    created_by_ = std::min(created_by_, now + time_to_create);
    return !search_.unresolved().empty() && now < created_by_;
}

void ContainerWatch::search(const Processes& tree, bool has_answered) {
    if (auto found = search_.look(tree, has_answered); found && !is_labelled_) {
        record_.write(*found);
        containers_ = std::move(found);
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
            report(Containers::Outcome::unanswered);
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
