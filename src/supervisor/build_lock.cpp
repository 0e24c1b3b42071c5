#include "mcpvisor/supervisor/build_lock.hpp"

#include <fmt/core.h>

#include <tuple>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::supervisor {
namespace {

/// A window that is suspended holds up the others for no longer than this.
constexpr Duration life_of_build_lock = 5s;
constexpr Duration life_of_record = 24h;
constexpr const char* record_prefix = "build-";

std::string lock_beside(const std::string& record) {
    return record + ".lock";
}

}  // namespace

BuildLock::BuildLock(const std::string& runtime_folder, const std::string& folder)
    : path_(runtime_folder.empty()
                ? ""
                : path::join(
                      runtime_folder,
                      record_prefix + to_string(digest_of(io::real_disk().real_path(folder))))) {}

std::optional<BuildLock::Record> BuildLock::latest(const std::string& path) {
    // In this order, so that a build that ends meanwhile has its end in the record.
    const bool is_running = io::Lease::is_taken(lock_beside(path), life_of_build_lock);
    const auto text = io::read_file(path, 128).value_or("");
    const auto words = split(text, " ");
    if (words.size() != 4) {
        return std::nullopt;
    }
    const auto time = [](std::string_view word) {
        return WallTime(Duration(parse_integer<Duration::rep>(word).value_or(0)));
    };
    const bool has_ended = words[2] != "0";
    return Record{parse_digest(words[0]).value_or(Digest{}), time(words[1]),
                  !has_ended && is_running ? WallTime::max() : time(words[2]), words[3] == "ok"};
}

bool BuildLock::try_take() try {
    if (path_.empty()) {
        return true;
    }
    if (auto lease = io::Lease::try_take(lock_beside(path_), life_of_build_lock)) {
        lease_.emplace(std::move(*lease));
    }
    return lease_.has_value();
} catch (const Error&) {
    return true;  // a build without the lock is better than none
}

void BuildLock::begin(Digest command) {
    const std::string folder(path::parent(path_));
    for (const auto& name : lease_ ? io::list_folder(folder) : Strings{}) {
        const auto file = path::join(folder, name);
        if (name.starts_with(record_prefix) &&
            io::link_status_of(file).modified < std::chrono::system_clock::now() - life_of_record) {
            io::remove_file(file);
        }
    }
    record_ = {command, std::chrono::system_clock::now()};
    write();
}

void BuildLock::renew() const {
    if (lease_) {
        lease_->renew();
    }
}

void BuildLock::end(bool has_succeeded) {
    record_.ended = std::chrono::system_clock::now();
    record_.has_succeeded = has_succeeded;
    write();
    lease_.reset();
}

void BuildLock::write() const {
    if (lease_) {
        std::ignore =
            io::replace_private_file(path_, fmt::format("{} {} {} {}", to_string(record_.command),
                                                        record_.began.time_since_epoch().count(),
                                                        record_.ended.time_since_epoch().count(),
                                                        record_.has_succeeded ? "ok" : "failed"));
    }
}

}  // namespace mcpvisor::supervisor
