#include "mcpvisor/supervisor/release_chooser.hpp"

#include <fmt/core.h>

#include <chrono>
#include <tuple>
#include <utility>

#include "launch_inputs.hpp"
#include "lookup.hpp"
#include "release_store.hpp"

namespace mcpvisor::supervisor {
namespace {

/// Its client's calls are held meanwhile.
constexpr Duration longest_wait_in_restart = 15s;

}  // namespace

ReleaseChooser::ReleaseChooser(Services services)
    : services_(std::move(services)), end_of_wait_(services_.scope, services_.on_change) {}

ReleaseChooser::~ReleaseChooser() = default;

std::unique_ptr<ReleaseStore> ReleaseChooser::open_store() const {
    auto store = services_.launcher.remote() == nullptr
                     ? ReleaseStore::open(services_.definition, services_.own_environment)
                     : std::nullopt;
    return store ? std::make_unique<ReleaseStore>(std::move(*store)) : nullptr;
}

policy::Attempts::Stock ReleaseChooser::stock_of(const policy::ReleaseRecord& record) const {
    const auto is_intact = [&](const auto& one) {
        return one && store_->package().is_intact(*one);
    };
    return {.has_next = is_intact(record.next), .has_good = is_intact(record.good)};
}

void ReleaseChooser::note_restart() {
    attempts_ = {};
    need_ = Need::restart;
    has_considered_ = false;
    last_said_.clear();
}

bool ReleaseChooser::may_launch(Occasion occasion) {
    if (!std::exchange(has_considered_, true)) {
        consider_lookup();
    }
    const Instant due = lookup_ ? looking_since_ + patience_for(occasion) : Instant{};
    const bool waits = services_.scope.now() < due;
    end_of_wait_.set(waits ? due : never);
    if (lookup_ && !waits && due > looking_since_ && record_.good) {
        say(Severity::info,
            fmt::format("stays with {}, as {}", record_.good->version, lookup_->delay()));
    }
    return !waits;
}

void ReleaseChooser::consider_lookup() {
    store_ = open_store();
    if (!store_) {
        lookup_.reset();
        return;
    }
    const auto& package = store_->package();
    record_ = store_->load();
    const auto [has_next, has_good] = stock_of(record_);
    if (!has_next && !has_good && need_ != Need::mend) {
        // A launch as written asks the registry by itself.
        if (package.hands_over() || attempts_.has_failed()) {
            return;
        }
        need_ = Need::first_install;
    } else if (need_ != Need::mend) {
        const bool is_due =
            need_ == Need::restart ||
            record_.is_due(std::chrono::system_clock::now(), services_.definition.settings.recheck);
        if (!package.pin().empty() || !is_due || attempts_.has_failed()) {
            return;
        }
    }
    if (lookup_ && need_ == Need::recheck) {
        return;
    }
    looking_since_ = services_.scope.now();
    if (lookup_ && lookup_->is_installing()) {
        return;
    }
    using enum Lookup::Purpose;
    const auto purpose = need_ == Need::restart ? restart : recheck;
    lookup_.reset();
    lookup_ = std::make_unique<Lookup>(
        services_.scope, services_.trees, services_.definition, services_.journal, *store_,
        need_ == Need::mend ? mend : purpose, [this] { take_lookup(); });
}

Duration ReleaseChooser::patience_for(Occasion occasion) const {
    if (need_ == Need::mend || need_ == Need::first_install || occasion == Occasion::check) {
        return services_.definition.settings.start_timeout;
    }
    if (need_ == Need::restart) {
        return longest_wait_in_restart;
    }
    return occasion == Occasion::start ? Lookup::slow : Duration{};
}

void ReleaseChooser::take_lookup() {
    services_.scope.loop().dispose(std::move(lookup_));
    if (const auto record = store_ ? store_->load() : policy::ReleaseRecord{};
        running_ && !record.trouble.empty()) {
        say(Severity::warning,
            fmt::format("stays with {}, as {}", running_->version, record.trouble));
    } else if (running_ && record.next && record.next->version != running_->version) {
        say(Severity::info, fmt::format("will try {} in place of {} at its next start",
                                        record.next->version, running_->version));
    }
    if (store_) {
        store_->tidy(services_.scope);
    }
    services_.on_change();
}

std::optional<platform::Command> ReleaseChooser::choose() {
    // Things may have changed during a wait.
    if (store_ && (need_ != Need::recheck || looking_since_ > launched_at_)) {
        store_ = open_store();
    }
    has_considered_ = wants_tools_ = false;
    need_ = Need::recheck;
    launched_at_ = services_.scope.now();
    if (!store_) {
        return std::nullopt;
    }
    record_ = store_->load();
    record_.listings.clear();
    way_ = attempts_.choose(stock_of(record_));
    const auto& release = way_ == Way::trial ? record_.next : record_.good;
    if (way_ == Way::written || !release) {
        return std::nullopt;
    }
    // The lock comes first, or its files could go between the look and the launch.
    lock_ = io::try_share(store_->package().lock_of(*release));
    const auto command =
        lock_ ? store_->package().direct({*release, record_.settings}) : std::nullopt;
    if (!command) {
        lock_ = {};
        way_ = attempts_.choose({});
        return std::nullopt;
    }
    running_ = release;
    if (way_ == Way::remembered && !record_.trouble.empty() && !failed_trial_ && !lookup_) {
        say(Severity::warning,
            fmt::format("stays with {}, as {}", release->version, record_.trouble));
    }
    return command_for(*command);
}

void ReleaseChooser::note_gone() {
    running_.reset();
    lock_ = {};
}

lifecycle::Fallback ReleaseChooser::fallback() const {
    if (!store_) {
        return {};
    }
    return attempts_.fallback(record_.patience(), way_ == Way::written && is_mendable());
}

bool ReleaseChooser::is_mendable() const {
    const auto& [good, next] = std::tie(record_.good, record_.next);
    const auto [has_next, has_good] = attempts_.stock();
    const bool is_fresh_already = has_next && next && (!good || good->version == next->version);
    return !is_fresh_already &&
           ((good && !has_good) || store_->package().blames_install(services_.last_words()));
}

void ReleaseChooser::note_failure(std::string_view cause, bool falls_back) {
    if (!store_) {
        return;
    }
    if (attempts_.note_failure(falls_back)) {
        need_ = Need::mend;
        say(Severity::warning, fmt::format("{}; installing {} afresh", cause,
                                           record_.good ? record_.good->version : "it"));
    }
    if (way_ == Way::trial && running_) {
        failed_trial_ = {*running_, std::string(cause)};
    }
    if (!falls_back || !running_) {
        return;
    }
    const bool has_older = way_ == Way::trial && attempts_.stock().has_good && record_.good;
    say(Severity::warning, fmt::format("{} {}; {}", running_->version, cause,
                                       has_older ? "going back to " + record_.good->version
                                                 : "launching it as written"));
}

void ReleaseChooser::note_answer() {
    attempts_ = {};
    const auto failed = std::exchange(failed_trial_, {});
    if (!store_) {
        return;
    }
    auto seen = way_ == Way::written ? store_->package().recognise(services_.servers_variables())
                                     : std::nullopt;
    running_ = seen ? seen->release : running_;
    if (!running_) {
        return;
    }
    const Duration took = services_.scope.now() - launched_at_;
    const auto learn = [&](policy::ReleaseRecord& record) {
        if (seen) {
            record.note_seen(std::move(*seen), took, std::chrono::system_clock::now());
        } else if (way_ == Way::trial) {
            record.promote(*running_, took);
        } else {
            record.reject(failed->release, failed->cause);
        }
    };
    const auto record = way_ != Way::remembered || failed ? store_->amend(learn) : store_->load();
    wants_tools_ =
        record.good == running_ &&
        !record.has_listed(LaunchInputs::command(services_.definition), running_->version);
    store_->tidy(services_.scope);
}

void ReleaseChooser::note_tools(const policy::ToolDigests& tools) {
    if (!std::exchange(wants_tools_, false) || !running_) {
        return;
    }
    std::string upgrade;
    store_->amend([&](policy::ReleaseRecord& record) {
        upgrade = record.note_listing(
            {LaunchInputs::command(services_.definition), running_->version, tools});
    });
    if (!upgrade.empty()) {
        services_.report(notice(Severity::info, Reason::upgrade, std::move(upgrade)));
    }
}

std::optional<ReleaseChooser::Status> ReleaseChooser::status() const {
    const auto fresh = running_ ? nullptr : open_store();
    const ReleaseStore* const store = running_ ? store_.get() : fresh.get();
    if (store == nullptr) {
        return std::nullopt;
    }
    auto record = store->load();
    const auto& release = running_ ? running_ : record.good;
    if (!release) {
        return std::nullopt;
    }
    const auto& newest = record.next ? record.next : record.good;
    if (record.trouble.empty() && newest && newest->version != release->version) {
        record.trouble = newest->version + " waits for its next start";
    }
    return Status{store->package().name(), release->version, record.checked, record.trouble,
                  !store->package().pin().empty()};
}

void ReleaseChooser::say(Severity severity, std::string text) {
    if (std::exchange(last_said_, text) != text) {
        services_.report(notice(severity, Reason::release, std::move(text)));
    }
}

}  // namespace mcpvisor::supervisor
