#include "lookup.hpp"

#include <fmt/core.h>

#include <chrono>
#include <tuple>
#include <utility>

#include "mcpvisor/base/units.hpp"
#include "mcpvisor/command/npx_folder.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/supervisor/launch.hpp"

namespace mcpvisor::supervisor {
namespace {

using policy::Need;
using policy::ReleaseRecord;

constexpr Duration lease_life = 4s;
constexpr Duration time_between_ticks = 100ms;
constexpr Duration longest_question = 1min;
constexpr Duration longest_install = 10min;
constexpr std::size_t most_kept = mib;

WallTime wall_time() {
    return std::chrono::system_clock::now();
}

void keep(std::string& text, std::string_view bytes) {
    text += bytes.substr(0, most_kept - text.size());
}

/// The first thing that a launcher says of its failure; or empty.
std::string first_error(std::string_view errors) {
    for (const auto line : split(errors, "\n")) {
        if (contains(lowercase(line), "error") || contains(line, "ERR!") || contains(line, "×")) {
            return fmt::format(" ({})", shorten(trim(line), 200));
        }
    }
    return {};
}

}  // namespace

Lookup::Lookup(io::Scope scope, platform::ProcessTrees& trees, const config::Definition& definition,
               Journal& journal, ReleaseStore store, Need need, io::Callback on_done)
    : scope_(scope),
      trees_(trees),
      definition_(definition),
      journal_(journal),
      store_(std::move(store)),
      on_done_(std::move(on_done)),
      tick_(scope, [this] { tick(); }),
      slow_(scope, [this] { note_slow(); }),
      transcript_(journal.redactor,
                  [this](std::string_view line) { journal_.log_output("server", line); }),
      began_(wall_time()),
      need_(need) {
    tick_.set_after(0s);
}

std::string Lookup::delay() const {
    return version_.empty() ? "the registry has not answered" : version_ + " is not installed yet";
}

bool Lookup::is_under_way(const ReleaseStore& store) {
    return io::Lease::is_taken(store.lease_file(), lease_life);
}

void Lookup::note_slow() {
    store_.amend([&](ReleaseRecord& record) { record.note_trouble(delay(), wall_time()); });
    if (need_ >= Need::first_install) {
        journal_.report(notice(Severity::info, Reason::release, "waits, as " + delay()));
    }
}

void Lookup::tick() {
    tick_.set_after(time_between_ticks);
    if (stage_ != Stage::waiting) {
        if (lease_) {
            lease_->renew();
        }
        return;
    }
    try {
        std::ignore = io::make_folders(std::string(path::parent(store_.lease_file())));
        auto lease = io::Lease::try_take(store_.lease_file(), lease_life);
        if (!lease) {
            return;
        }
        lease_.emplace(std::move(*lease));
    } catch (const std::exception&) {
        conclude({});  // and nothing could be stored there either
        return;
    }
    begin();
}

void Lookup::begin() {
    const auto& package = store_.package();
    const auto record = store_.load();
    const bool is_done_elsewhere = need_ == Need::first_install
                                       ? record.checked > began_
                                       : !record.is_due(wall_time(), definition_.settings.recheck);
    if (need_ != Need::restart && need_ != Need::mend && is_done_elsewhere) {
        conclude({});
        return;
    }
    store_.amend([](ReleaseRecord& latest) { latest.is_looking = true; });
    stage_ = Stage::asking;
    slow_.set_after(policy::slow_lookup);
    const auto known = need_ == Need::mend && record.good ? record.good->version : package.pin();
    const auto question = known.empty() ? package.ask() : std::nullopt;
    if (!question) {
        fetch(known);
        return;
    }
    run(*question, longest_question, [this] {
        const auto version = store_.package().answer_in(output_, errors_);
        if (version.empty()) {
            throw Error("npm named no version");
        }
        fetch(version);
    });
}

void Lookup::fetch(const std::string& version) {
    auto record = store_.load();
    for (const auto& release : {record.good, record.next}) {
        if (need_ != Need::mend && release && release->version == version &&
            store_.package().is_intact(*release)) {
            conclude(
                [&](ReleaseRecord& latest) { latest.note_fetched({*release, {}}, wall_time()); });
            return;
        }
    }
    if (need_ != Need::mend && record.good && !record.good->is_own &&
        command::keeps_files_in(record.good->folder, io::real_disk())) {
        // In a folder of ours, its data would part from that of every launch as written.
        conclude([](ReleaseRecord& latest) {
            latest.note_checked(wall_time());
            if (latest.good) {
                latest.good->stamp = {};
            }
        });
        return;
    }
    stage_ = Stage::installing;
    version_ = version;
    if (need_ == Need::mend && record.good && record.good->is_own) {
        record = store_.amend([](ReleaseRecord& latest) { ++latest.serial; });
    }
    run(store_.package().fetch({version, record.serial, need_ < Need::first_install}),
        longest_install, [this] { take_fetched(); });
}

void Lookup::take_fetched() {
    auto installed = store_.package().fetched(output_);
    if (!installed) {
        throw Error(fmt::format("{} can't be run as it is installed",
                                version_.empty() ? "the newest release" : version_));
    }
    conclude([&](ReleaseRecord& record) {
        // That wasn't the question of which is the newest.
        const bool was_asked = need_ != Need::mend || !record.good;
        record.note_fetched(std::move(*installed), was_asked ? wall_time() : WallTime{});
    });
}

void Lookup::run(const command::Command& command, Duration time, Then then) {
    output_.clear();
    errors_.clear();
    const auto done = [this, then = std::move(then)](const std::string& failure) {
        transcript_.finish();
        try {
            if (failure.empty()) {
                then();
                return;
            }
            if (!is_installing()) {
                store_.package().answer_in(output_, errors_);  // which may know better
            }
            const auto what = version_.empty() ? "asking the registry" : "installing " + version_;
            fail(fmt::format("{} {}{}", what, failure, first_error(errors_)));
        } catch (const Error& error) {
            fail(error.what());
        }
    };
    scope_.loop().dispose(std::move(errand_));
    errand_ = std::make_unique<Errand>(
        scope_, trees_, platform::TreePlan{command_for(command), kill_policy_for(definition_)},
        Errand::Limits{time, "took over " + format_duration(time),
                       definition_.settings.stop_timeout},
        Errand::Handlers{.output = [this](auto bytes) { keep(output_, bytes); },
                         .errors =
                             [this](auto bytes) {
                                 keep(errors_, bytes);
                                 transcript_.add(is_installing() ? bytes : "");
                             },
                         .event = [this](Event event) { journal_.report(std::move(event)); },
                         .done = done});
}

void Lookup::fail(const std::string& cause) {
    const bool is_spoilt = is_installing() && store_.package().blames_install(errors_);
    conclude([&](ReleaseRecord& record) {
        record.note_trouble(journal_.redactor.show(cause), wall_time());
        record.serial += is_spoilt ? 1 : 0;
    });
}

void Lookup::conclude(const std::function<void(ReleaseRecord&)>& change) {
    if (change) {
        store_.amend(change);
    }
    tick_.set(never);
    slow_.set(never);
    lease_.reset();
    on_done_();
}

}  // namespace mcpvisor::supervisor
