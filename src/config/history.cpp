#include "history.hpp"

namespace mcpvisor::config {

History::History(const std::string& file, const Strings& backups, const Context& context,
                 const Disk& disk) {
    for (const auto& backup : backups) {
        try {
            versions_.emplace_back(file, read_source(backup, disk), context, disk);
        } catch (const Error&) {
            continue;
        }
    }
}

std::optional<Spelling> History::spelling(const Launch& launch) const {
    for (const ClientFile& version : versions_) {
        const Launch* earlier = version.counterpart(launch);
        if (earlier != nullptr && earlier->entry.standing == Standing::direct) {
            const auto former = spelling_of(*earlier, version.source().text());
            const bool is_edited = earlier->written.words != launch.server_words();
            return is_edited ? Spelling{.no_args = former.no_args} : former;
        }
    }
    return std::nullopt;
}

const Launch* History::handwritten(const Launch& launch) const {
    const Launch* oldest = nullptr;
    for (const ClientFile& version : versions_) {
        if (const Launch* earlier = version.counterpart(launch)) {
            if (earlier->prefix == 0 || has_plain_prefix(*earlier)) {
                return nullptr;
            }
            oldest = earlier;
        }
    }
    return oldest;
}

}  // namespace mcpvisor::config
