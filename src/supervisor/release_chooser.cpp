#include "mcpvisor/supervisor/release_chooser.hpp"

#include <fmt/core.h>

#include <chrono>
#include <tuple>
#include <utility>

#include "lookup.hpp"
#include "release_store.hpp"

namespace mcpvisor::supervisor {
namespace {

using policy::Need;
using policy::ReleaseRecord;

WallTime time_of_day() {
    return std::chrono::system_clock::now();
}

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

policy::Attempts::Stock ReleaseChooser::stock_of(const ReleaseRecord& record) const {
    const auto is_intact = [&](const auto& one) {
        return one && store_->package().is_intact(*one);
    };
    return {.has_next = is_intact(record.next), .has_good = is_intact(record.good)};
}

void ReleaseChooser::start_over() {
    lookup_.reset();
    attempts_ = {};
    failed_trial_.reset();
    last_said_.clear();
    has_considered_ = is_restart_ = needs_mending_ = false;
}

void ReleaseChooser::note_restart() {
    start_over();
    is_restart_ = true;
}

bool ReleaseChooser::may_launch(Occasion occasion) {
    if (!std::exchange(has_considered_, true)) {
        consider_lookup();
    }
    is_unhurried_ = is_restart_ || occasion == Occasion::check;
    const Duration wait = lookup_ ? policy::wait_for(lookup_->need(), occasion,
                                                     services_.definition.settings.start_timeout)
                                  : 0s;
    const bool waits = services_.scope.now() < looking_since_ + wait;
    end_of_wait_.set(waits ? looking_since_ + wait : never);
    if (!waits && wait > 0s && record_.good && !attempts_.is_under_way()) {
        say(Severity::info,
            fmt::format("stays with {}, as {}", record_.good->version, lookup_->delay()));
    }
    return !waits;
}

void ReleaseChooser::consider_lookup() {
    store_ = open_store();
    if (!store_) {
        return;
    }
    if (std::exchange(needs_mending_, false)) {
        look_up(Need::mend);
    } else if (!lookup_ && !attempts_.is_under_way()) {
        record_ = store_->load();
        const auto need = policy::need_for(
            {.stock = stock_of(record_),
             .is_restart = is_restart_,
             .is_due = record_.is_due(time_of_day(), services_.definition.settings.recheck),
             .was_cut_short = record_.is_looking && !Lookup::is_under_way(*store_),
             .is_pinned = !store_->package().pin().empty(),
             .hands_over = store_->package().hands_over()});
        if (need) {
            look_up(*need);
        }
    }
}

void ReleaseChooser::look_up(Need need) {
    looking_since_ = services_.scope.now();
    lookup_.reset();  // with its lease
    lookup_ = std::make_unique<Lookup>(services_.scope, services_.trees, services_.definition,
                                       services_.journal, *store_, need, [this] { take_lookup(); });
}

void ReleaseChooser::take_lookup() {
    services_.scope.loop().dispose(std::move(lookup_));
    if (const auto record = store_ ? store_->load() : ReleaseRecord{};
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
    if (store_ && looking_since_ > launched_at_) {
        store_ = open_store();  // things may have changed during the wait
    }
    has_considered_ = wants_tools_ = is_restart_ = false;
    launched_at_ = services_.scope.now();
    if (!store_) {
        return std::nullopt;
    }
    record_ = store_->load();
    record_.listings.clear();
    auto stock = stock_of(record_);
    stock.has_next &=
        is_unhurried_ || !stock.has_good || !record_.was_trial_abandoned(time_of_day());
    way_ = attempts_.choose(stock);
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
    if (way_ == Way::trial && record_.trial_began == WallTime{}) {
        store_->amend([](ReleaseRecord& record) { record.trial_began = time_of_day(); });
    }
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
    return attempts_.fallback(is_unhurried_ ? ReleaseRecord::longest_patience : record_.patience(),
                              way_ == Way::written && is_mendable());
}

bool ReleaseChooser::is_mendable() const {
    const auto& [good, next] = std::tie(record_.good, record_.next);
    // As it is now: npx may have upgraded the good release away.
    const auto [has_next, has_good] = stock_of(record_);
    const bool is_fresh_already = has_next && next && (!good || good->version == next->version);
    return !is_fresh_already &&
           ((good && !has_good) || store_->package().blames_install(services_.last_words()));
}

void ReleaseChooser::note_failure(const lifecycle::Ending& ending, std::string_view cause) {
    if (!store_) {
        return;
    }
    needs_mending_ = attempts_.note_failure(ending);
    if (way_ == Way::trial && running_) {
        failed_trial_ = {*running_, std::string(cause)};
        store_->amend([](ReleaseRecord& record) { record.trial_began = {}; });
    }
    if (!ending.falls_back) {
        return;
    }
    const auto good = record_.good ? record_.good->version : "it";
    std::string plan = "launching it as written";
    if (needs_mending_) {
        plan = fmt::format("installing {} afresh", good);
    } else if (way_ != Way::remembered && attempts_.stock().has_good) {
        plan = "going back to " + good;
    }
    say(Severity::warning,
        fmt::format("{} {}; {}", running_ ? running_->version : "as written, it", cause, plan));
}

void ReleaseChooser::note_answer() {
    attempts_ = {};
    if (!store_) {
        return;
    }
    const auto seen = way_ == Way::written
                          ? store_->package().recognise(services_.servers_variables())
                          : std::nullopt;
    running_ = seen ? seen->release : running_;
    const bool is_news =
        way_ == Way::written ? seen.has_value() : way_ == Way::trial || record_.start_time == 0s;
    const auto record = is_news || failed_trial_
                            ? store_->amend([&](ReleaseRecord& latest) { learn(latest, seen); })
                            : store_->load();
    failed_trial_.reset();
    wants_tools_ = running_ && !record.has_listed(store_->entry(), running_->version);
    store_->tidy(services_.scope);
}

void ReleaseChooser::learn(ReleaseRecord& record,
                           const std::optional<command::Installed>& seen) const {
    const Duration took = std::max<Duration>(services_.scope.now() - launched_at_, 1ms);
    if (seen) {
        record.note_seen(*seen, stock_of(record).has_good, time_of_day());
    } else if (way_ == Way::trial && running_) {
        record.promote(*running_, took);
    } else if (way_ == Way::remembered && record.start_time == 0s) {
        record.start_time = took;
    }
    if (failed_trial_ && failed_trial_->release != running_) {
        record.reject(failed_trial_->release, failed_trial_->cause);
    }
}

void ReleaseChooser::note_tools(const policy::ToolDigests& tools) {
    if (!std::exchange(wants_tools_, false) || !running_ || !store_) {
        return;
    }
    std::string upgrade;
    store_->amend([&](ReleaseRecord& record) {
        upgrade = record.note_listing({store_->entry(), running_->version, tools});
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
        record.trouble = newest->version + " has yet to answer in its place";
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
