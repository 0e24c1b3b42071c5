#include "mcpvisor/command/npx_folder.hpp"

#include <algorithm>
#include <array>

#include "mcpvisor/base/id.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/project_files.hpp"

namespace mcpvisor::command {
namespace {

constexpr std::size_t most_files_looked_at = 5000;

/// The first absolute path, up to the end of its line or its quotes; or empty.
std::string first_path_in(std::string_view text) {
    for (auto piece : split(text, "\n'\"")) {
        for (const auto word : split(piece, " ")) {
            const std::size_t scheme = word.starts_with("file:") ? 5 : 0;
            if (path::is_absolute(word.substr(scheme))) {
                return path::clean(piece.substr(word.data() - piece.data() + scheme));
            }
        }
    }
    return {};
}

}  // namespace

bool is_npx_folder(std::string_view folder) {
    return path::name(path::parent(folder)) == "_npx" && parse_digest(path::name(folder));
}

bool keeps_files_in(const std::string& folder, const Disk& disk) {
    const auto installed = disk.modified(path::join(folder, npm_lock_file));
    const auto manifest = read_manifest(folder, "package.json", {disk, {}});
    Strings places;
    for (const auto& package : document::Field(manifest)["dependencies"].children()) {
        places.push_back(path::join(path::join(folder, "node_modules"), package.name()));
    }
    for (std::size_t at = 0; installed && at < std::min(places.size(), most_files_looked_at);
         ++at) {
        const auto place = places[at];
        if (disk.kind(place) == Disk::Kind::file && disk.modified(place) > installed) {
            return true;
        }
        for (const auto& name : disk.list(place)) {
            if (name != "node_modules" && name != "__pycache__") {
                places.push_back(path::join(place, name));
            }
        }
    }
    return false;
}

std::string half_installed_folder(std::string_view complaint) {
    // npm's own errors have no colon after "code", unlike those of a server. Node names whoever
    // misses a module first, which is the user's own script if the package only runs that.
    constexpr std::array signs{"code ENOTEMPTY",     "code ENOENT",         "code EJSONPARSE",
                               "Cannot find module", "Cannot find package", "MODULE_NOT_FOUND"};
    const auto* const sign =
        std::ranges::find_if(signs, [&](const char* one) { return contains(complaint, one); });
    const auto file =
        sign == signs.end() ? "" : first_path_in(complaint.substr(complaint.find(*sign)));
    for (std::string_view place = file; !place.empty() && !path::is_root(place);
         place = path::parent(place)) {
        if (is_npx_folder(place)) {
            return std::string(place);
        }
    }
    return {};
}

}  // namespace mcpvisor::command
