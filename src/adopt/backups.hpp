#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/units.hpp"
#include "mcpvisor/base/wildcards.hpp"
#include "mcpvisor/io/draft.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::adopt {

/// Earlier contents of one file, for this user alone. Later releases must read them, so the layout
/// in mcpvisor-adopt(1) is fixed: plain copies at STATE/backups/REAL-PATH/NUMBER.bak.
class Backups {
public:
    Backups(const std::string& state_folder, const std::string& file)
        : root_(root_in(state_folder)) {
        const auto real = io::real_disk().real_path(file);
        folder_ = path::join(root_, path::relative(real, path::root(real)));
    }

    static std::string root_in(const std::string& state_folder) {
        return path::join(state_folder, "backups");
    }

    /// The files that have any.
    static Strings files_in(const std::string& state_folder) {
        Strings files;
        collect(root_in(state_folder), std::string(path::root(state_folder)), files);
        return files;
    }

    /// Returns the path of the copy, once it is safely on disk. Throws if it can't be made.
    std::string add(std::string_view content) const {
        auto earlier = io::list_folder(folder_);
        std::erase_if(earlier, [](const auto& name) { return number_of(name) == 0; });
        std::ranges::sort(earlier, std::greater{}, number_of);
        if (!earlier.empty() && io::read_file(path_of(earlier[0]), content.size() + 1) == content) {
            return path_of(earlier[0]);
        }
        auto file = path_of(fmt::format("{}.bak", earlier.empty() ? 1 : number_of(earlier[0]) + 1));
        write(file, content);
        // The oldest stays: it is the file as it was before we first touched it.
        for (auto at = most_backups - 2; at + 1 < earlier.size(); ++at) {
            io::remove_file(path_of(earlier[at]));
        }
        return file;
    }

    /// The paths of the two versions that an undo goes by.
    std::string unadopted() const { return path_of("unadopted"); }
    std::string left() const { return path_of("left"); }

    /// Replaces them. If that fails it throws, and at least one is missing.
    void remember(std::string_view without_us, std::string_view as_left) const {
        io::remove_file(left());
        write(unadopted(), without_us);
        write(left(), as_left);
    }

    /// Whether the file was last left without any edit of ours.
    bool is_undone() const {
        const auto as_left = io::read_file(left(), largest_file);
        return as_left && as_left == io::read_file(unadopted(), largest_file);
    }

    /// Removes those of every file that is not `kept`, and the folders that this leaves empty.
    static void clear(const std::string& state_folder, const Strings& kept) {
        const auto root = root_in(state_folder);
        clear(root, std::string(path::root(root)), kept);
        if (files_in(state_folder).empty()) {
            std::ranges::for_each(find_paths(root, ".gitignore*", io::real_disk()),
                                  io::remove_file);
        }
        io::remove_folder(root);
    }

private:
    static constexpr std::size_t most_backups = 10;
    static constexpr std::size_t largest_file = 1024 * mib;

    /// `folder` stands for the file or folder `original`.
    static void collect(const std::string& folder, const std::string& original, Strings& files) {
        for (const auto& name : io::list_folder(folder)) {
            if (io::link_status_of(path::join(folder, name)).kind == Disk::Kind::folder) {
                collect(path::join(folder, name), path::join(original, name), files);
            } else if (number_of(name) > 0 && !includes(files, original)) {
                files.push_back(original);
            }
        }
    }

    static void clear(const std::string& folder, const std::string& original, const Strings& kept) {
        for (const auto& name : includes(kept, original) ? Strings{} : io::list_folder(folder)) {
            const auto inner = path::join(folder, name);
            if (io::link_status_of(inner).kind == Disk::Kind::folder) {
                clear(inner, path::join(original, name), kept);
                io::remove_folder(inner);
            } else if (number_of(name) > 0 || name == "left" || name == "unadopted" ||
                       name.ends_with(".mcpvisor-tmp")) {
                io::remove_file(inner);
            }
        }
    }

    /// 0 for a file that is no numbered copy.
    static std::uint64_t number_of(std::string_view name) {
        return path::extension(name) == ".bak"
                   ? parse_integer<std::uint64_t>(path::stem(name)).value_or(0)
                   : 0;
    }

    static void require(std::error_code error, const std::string& file) {
        if (error) {
            io::throw_failure("write the backup " + file, error);
        }
    }

    static void write_durably(const std::string& file, std::string_view content,
                              io::Draft::Name name) {
        io::Draft draft(file, name);
        draft.write(content);
        draft.sync();
        require(draft.commit(), file);
    }

    std::string path_of(std::string_view name) const { return path::join(folder_, name); }

    void write(const std::string& file, std::string_view content) const {
        require(io::make_folders(folder_), file);
        // The copies hold secrets, and some people keep their whole home in git.
        if (const auto ignore = path::join(root_, ".gitignore");
            io::read_file(ignore, 1).value_or("").empty()) {
            write_durably(ignore, "*\n", io::Draft::Name::unique);  // no one file's lock covers it
        }
        write_durably(file, content, io::Draft::Name::fixed);
    }

    std::string root_;
    std::string folder_;
};

}  // namespace mcpvisor::adopt
