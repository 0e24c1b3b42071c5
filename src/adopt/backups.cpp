#include "backups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/files.hpp"
#include "rewrite.hpp"

namespace mcpvisor::adopt {
namespace {

constexpr std::size_t most_backups = 10;

std::uint64_t backup_number(std::string_view file) {
    return path::extension(file) == ".bak"
               ? parse_integer<std::uint64_t>(path::stem(file)).value_or(0)
               : 0;
}

}  // namespace

Backups::Backups(const std::string& state_folder, const std::string& file)
    : root_(path::join(state_folder, "backups")) {
    const auto real = io::real_disk().real_path(file);
    folder_ = path::join(root_, path::relative(real, path::root(real)));
}

Strings Backups::list() const {
    Strings files;
    for (const auto& name : io::list_folder(folder_)) {
        if (backup_number(name) > 0) {
            files.push_back(path::join(folder_, name));
        }
    }
    std::ranges::sort(files, std::greater{}, backup_number);
    return files;
}

std::string Backups::add(std::string_view content) const {
    const auto earlier = list();
    if (!earlier.empty() && io::read_file(earlier.front(), content.size() + 1) == content) {
        return earlier.front();
    }
    const auto number = earlier.empty() ? 1 : backup_number(earlier.front()) + 1;
    auto file = path::join(folder_, fmt::format("{}.bak", number));
    write(file, content);
    // The oldest stays: it is the file as it was before we first touched it.
    for (auto at = most_backups - 2; at + 1 < earlier.size(); ++at) {
        io::remove_file(earlier[at]);
    }
    return file;
}

void Backups::remember(std::string_view without_us, std::string_view as_left) const {
    io::remove_file(left());
    write(unadopted(), without_us);
    write(left(), as_left);
}

void Backups::write(const std::string& file, std::string_view content) const {
    if (const auto error = io::make_folders(folder_)) {
        io::throw_failure("write the backup " + file, error);
    }
    // The copies hold secrets, and some people keep their whole home in git.
    if (const auto ignore = path::join(root_, ".gitignore");
        io::read_file(ignore, 1).value_or("").empty()) {
        write_durably(ignore, "*\n");
    }
    write_durably(file, content);
}

}  // namespace mcpvisor::adopt
