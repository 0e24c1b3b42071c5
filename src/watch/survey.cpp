#include "mcpvisor/watch/survey.hpp"

#include <algorithm>
#include <utility>

#include "belongings.hpp"

namespace mcpvisor::watch {
namespace {

constexpr std::size_t most_found = 4096;

}  // namespace

void Survey::replan(const Plan& plan, Instant since) {
    selection_ = plan.selection.with(found_);
    import_folders_ = plan.import_folders;
    since_ = std::exchange(is_replanned_, true) ? std::min(since_, since) : since;
}

/// A part that the code has at hand by its name too may be a store, and is judged as a prompt is.
bool Survey::is_store(Finding& file) const {
    const auto name = path::name(file.path);
    const bool is_written = names_.stores.contains(name);
    if (file.role == Role::prompt) {
        return is_written;
    }
    if (file.role == Role::part &&
        (is_written || (name.ends_with(".json") && names_.mentioned.contains(name)))) {
        file.role = Role::prompt;
    }
    return false;
}

std::vector<Finding> Survey::scan(const Strings& paths, FileSystem& file_system, const Disk& disk) {
    const bool is_replanned = std::exchange(is_replanned_, false);
    const command::ProjectFiles files(disk, {});
    std::vector<Finding> findings;
    for (Strings next = paths; !next.empty();) {
        Belongings belongings(*selection_, import_folders_, files, names_);
        if (is_replanned && next == paths) {
            belongings.place_modules();
        }
        const auto read = [&](const Finding& file, std::string_view text) {
            if (file.role != Role::given && file.role != Role::manifest) {
                belongings.read(file.path, text, file.role == Role::source);
            }
        };
        std::ranges::move(snapshot_.scan(std::exchange(next, {}), *selection_, file_system, read),
                          std::back_inserter(findings));
        const auto more = std::move(belongings).rules();
        if (!more.empty() && found_.size() + more.size() <= most_found) {
            selection_ = selection_->with(more);
            std::ranges::copy(more, std::back_inserter(found_));
            std::ranges::transform(more, std::back_inserter(next), &Rule::base);
        }
    }
    std::erase_if(findings, [&](Finding& file) {
        if (is_store(file)) {
            return true;
        }
        if (!file.before && !(scanned_with_ && scanned_with_->covers(file.path))) {
            return !is_replanned || file.touched < since_;
        }
        return !file.after && !selection_->covers(file.path);
    });
    scanned_with_ = selection_;
    return findings;
}

}  // namespace mcpvisor::watch
