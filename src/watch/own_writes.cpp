#include "mcpvisor/watch/own_writes.hpp"

#include <algorithm>
#include <utility>

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_own_files = 16'384;

}  // namespace

void OwnWrites::note_started(Instant now) {
    if (auto* const open = std::ranges::find(start_ends_, never); open != start_ends_.end()) {
        *open = now;
    }
}

OwnWrites::Writer OwnWrites::judge(Finding& file, Activity server, Instant when) {
    Record record = files_.contains(file.path) ? files_.extract(file.path).mapped() : Record{};
    bool is_own = server == Activity::working && file.role == Role::prompt;
    if (server == Activity::starting) {
        const auto start = std::ranges::lower_bound(start_ends_, when) - start_ends_.begin();
        record.starts += start == record.starts && start < std::ssize(start_ends_) ? 1 : 0;
        is_own = record.starts > (file.role == Role::staged ? 1 : 0);
    }
    const bool was_held_back = record.is_held_back;
    record.is_held_back = is_own && (was_held_back || file.before != file.after);
    if (!is_own && was_held_back && file.role == Role::prompt && file.before == file.after) {
        file.before = Digest{};
    }
    if ((record.starts > 0 || record.is_held_back) && files_.size() < most_own_files) {
        files_.emplace(file.path, record);
    }
    if (!is_own) {
        return Writer::person;
    }
    return record.is_held_back && !was_held_back ? Writer::server_for_first_time : Writer::server;
}

}  // namespace mcpvisor::watch
